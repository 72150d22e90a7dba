"""The search on made-up landscapes, whose best sets are known."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mageec_energy.flags.space import LEVELS, FlagSpace, Option
from mageec_energy.search.encoding import Encoding
from mageec_energy.search.history import History, Trial
from mageec_energy.search.knowledge import Knowledge
from mageec_energy.search.search import Search
from mageec_energy.search.shrink import shrink
from tests.dataset.synthetic import campaign, planted

NAMES = [f"x{n}" for n in range(40)]
SPACE = FlagSpace(
    {name: Option(name, ("off", "on"), dict.fromkeys(LEVELS, "off")) for name in NAMES}
    | {"param:n": Option("param:n", ("1", "4", "16"), dict.fromkeys(LEVELS, "4"))}
)
EFFECTS = {
    "-fx1": 0.9,
    "-fx2": 0.95,
    "--param=n=16": 0.93,
    "-fx3": 1.2,
    "-O1": 1.3,
    "-O2": 1.1,
    "-Os": 1.2,
}
BEST = "-O3 --param=n=16 -fx1 -fx2"
NOTHING = Knowledge(campaign(planted(["-O3"], {})), "energy_j").prior_for({})


def build(flags):
    active = [word for word in flags.split() if word in EFFECTS]
    return Trial(flags, sum(math.log(EFFECTS[word]) for word in active), f"image {active}")


def searched(budget, seed=0, prior=NOTHING, build=build):
    history = History(build, budget)
    return Search(SPACE, prior, history, seed).run(), history


@pytest.mark.parametrize("seed", range(3))
def test_finds_the_best_set_and_no_spare_flag(seed):
    best, history = searched(120, seed)
    assert best.flags == BEST
    assert history.builds <= 120


@pytest.mark.parametrize("budget", [1, 2, 3, 7])
def test_keeps_to_any_budget_and_starts_with_the_baseline(budget):
    best, history = searched(budget)
    assert (next(iter(history.trials)), len(history.trials) <= budget) == ("-O3", True)
    assert best.cost <= 0


def test_a_seed_fixes_the_path():
    paths = [list(searched(20, seed)[1].trials) for seed in (1, 1, 2)]
    assert paths[0] == paths[1] != paths[2]


def test_knowledge_of_other_programs_saves_builds_and_hides_held_out_families():
    sets = ["-O3", "-O3 --param=n=16", *(f"-O3 -f{name}" for name in NAMES), "-O3 -fgone"]
    readings = planted(sets, EFFECTS, program="like") | planted(sets, {"-fx9": 0.5}, program="own")
    prior = Knowledge(campaign(readings), "energy_j", without_families=["own"]).prior_for({})
    assert prior.effects["gain"]["x9", "on"] == 0
    assert prior.effects["gain"]["x1", "on"] == pytest.approx(-math.log(EFFECTS["-fx1"]))
    assert prior.winners == {"-O3 -fx1": 1}

    def builds_to_best(prior):
        paths = [searched(60, seed, prior)[1].trials.values() for seed in range(4)]
        return sum([t.cost < build(BEST).cost + 1e-9 for t in path].index(True) for path in paths)

    assert builds_to_best(prior) < builds_to_best(NOTHING)


def test_goes_to_another_level_when_the_baseline_does_not_build():
    best, _ = searched(
        60, build=lambda flags: build(flags) if "-Os" in flags else Trial(flags, math.inf)
    )
    assert best.flags.startswith("-Os ")
    assert best.cost < build("-Os").cost


def test_gives_up_early_when_nothing_builds():
    best, history = searched(60, build=lambda flags: Trial(flags, math.inf))
    assert (best.cost, history.builds) == (math.inf, len(LEVELS))


@given(st.sets(st.sampled_from(NAMES)))
def test_shrinking_keeps_just_the_flags_that_earn_their_place(names):
    start = build(SPACE.render("-O3", dict.fromkeys(names, "on")))
    history = History(build, known=[start])
    shrink(history)
    _, *kept = history.best.flags.split()
    assert set(kept) <= {"-fx1", "-fx2"}
    assert history.best.cost <= start.cost
    for word in kept:
        assert history.best.flags.replace(f" {word}", "") in history.trials


@given(st.sampled_from(LEVELS), st.sets(st.sampled_from(NAMES)), st.sampled_from(["1", "4", "16"]))
def test_encoding_round_trips_and_drops_what_the_compiler_lacks(level, names, value):
    flags = SPACE.render(level, dict.fromkeys(names, "on") | {"param:n": value})
    encoding = Encoding(SPACE)
    assert encoding.encode(f"{flags} -fplugin=evil") is None
    assert encoding.decode(encoding.nearest(f"{flags} -fplugin=evil")) == flags
