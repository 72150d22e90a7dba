import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict

from mageec_energy.dataset import Dataset
from mageec_energy.dataset.flag_matrix import FlagMatrix
from mageec_energy.errors import InputError
from mageec_energy.flags.syntax import parse_flags
from mageec_energy.store.schema import Contents
from tests.dataset.synthetic import campaign, planted

EFFECTS = {"-fgood": 0.9, "-fbad": 1.1, "-fno-vital": 1.2, "--param=depth=8": 0.95}
TRUTH = {"good": "on", "bad": "off", "vital": "on", "depth=8": "on"}
WORDS = [*EFFECTS, *(f"-finert{n}" for n in range(60))]


def decided(data):
    row = data.labels.iloc[0].filter(like="label_")
    return {name.removeprefix("label_"): value for name, value in row.items() if value != "any"}


def random_sets(count, seed, words=WORDS, share=0.3):
    rng = random.Random(seed)
    return [" ".join(["-O3", *(w for w in words if rng.random() < share)]) for _ in range(count)]


def test_single_changes_label_exactly_the_flags_that_matter():
    data = campaign(planted(["-O3", *(f"-O3 {word}" for word in WORDS)], EFFECTS))
    assert decided(data) == TRUTH
    best = data.labels.iloc[0]
    assert best["best_flags"] == "-O3 -fgood"
    assert (best["best_energy_j"], best["baseline_energy_j"]) == pytest.approx((0.9e-4, 1e-4))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("source", "repeats"), [("probe", 3), ("imported", 1)])
def test_noisy_random_sets_find_the_planted_flags_and_no_others(seed, source, repeats):
    readings = planted(random_sets(150, seed), EFFECTS, 0.01, repeats, seed)
    assert decided(campaign(readings, source)) == TRUTH


@pytest.mark.parametrize("seed", range(10))
def test_few_sets_of_pure_noise_decide_nothing(seed):
    assert decided(campaign(planted(random_sets(35, seed), {}, 0.05, 1, seed), "imported")) == {}


def test_flags_in_the_best_set_get_no_label_from_being_there():
    data = campaign(planted(["-O3", "-O3 -fgood -finert1 -finert2"], EFFECTS))
    assert decided(data) == {}


def test_flags_that_always_go_together_are_not_told_apart():
    sets = [flags.replace("-fgood", "-fgood -ftwin") for flags in random_sets(150, 0)]
    assert decided(campaign(planted(sets, EFFECTS))).keys() == TRUTH.keys() - {"good"}


def test_every_flag_spelt_out_either_way():
    choices = [("-fgood", "-fno-good"), ("-fbad", "-fno-bad"), ("-finert", "-fno-inert")]
    sets = [" ".join(["-O2", *words]) for words in itertools.product(*choices)]
    assert decided(campaign(planted(sets, EFFECTS))) == {"good": "on", "bad": "off"}


def test_the_best_sets_own_evidence_outranks_the_baselines():
    energies = {"-O3": 10, "-O3 -fa": 11, "-O3 -fb": 8, "-O3 -fa -fb": 7}
    data = campaign({("p", flags): [float(energy)] for flags, energy in energies.items()})
    assert decided(data) == {"a": "on", "b": "on"}


@pytest.mark.parametrize("seed", range(10))
def test_a_near_tie_goes_to_the_shorter_set(seed):
    sets = ["-O3", "-O3 -fgood", "-O3 -fgood -finert1", "-O3 -fgood -finert2"]
    data = campaign(planted(sets, EFFECTS, 0.005, 5, seed), "probe")
    assert data.labels["best_flags"][0] == "-O3 -fgood"
    assert decided(data) == {"good": "on"}


def test_a_build_that_failed_once_is_never_best():
    data = campaign({("p", "-O3"): [2.0, 2.0], ("p", "-O3 -fx"): [1.0, None], ("q", "-O3"): [None]})
    assert data.labels[["program", "best_flags"]].values.tolist() == [["p", "-O3"]]
    assert np.isnan(data.ratios.loc["p", "-O3 -fx"])


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["-O2", "-O3"]),
            *[st.sampled_from(["", f"-f{n}", f"-fno-{n}"]) for n in "abc"],
        ),
        unique=True,
        min_size=1,
    )
)
def test_pairs_are_those_that_a_plain_comparison_finds(choices):
    sets = [" ".join(words) for words in choices]
    matrix, expected = FlagMatrix(sets), set()
    for (a, (level, first)), (b, (other, second)) in itertools.permutations(
        enumerate(map(parse_flags, sets)), 2
    ):
        differing = [name for name in "abc" if first.get(name) != second.get(name)]
        if level == other and len(differing) == 1:
            name = differing[0]
            if name not in second or first.get(name) == "on":
                expected.add((a, b, (name, first[name])))
    found = zip(*matrix.pairs_among(np.arange(len(sets))), strict=True)
    assert {(a, b, matrix.settings[setting]) for a, b, setting in found} == expected


def test_tables_feed_scikit_learn_with_families_held_out():
    readings, programs = {}, {}
    for n in range(24):
        effect = {"-fx": 0.9 if n % 2 else 1.1}
        readings |= planted(["-O3", "-O3 -fx", "-O3 -fy"], effect, program=f"p{n:02}")
        programs[f"p{n:02}"] = {"family": f"f{n // 2}", "ft1": n % 2, "ft2": 7}
    data = campaign(readings, programs=programs)
    X, y, groups = data.to_sklearn()
    assert (list(X), list(y), y["label_x"].tolist()) == (["ft1", "ft2"], ["label_x"], [-1, 1] * 12)
    y = data.to_sklearn("x")[1]
    guesses = cross_val_predict(
        RandomForestClassifier(5, random_state=0), X, y, groups=groups, cv=GroupKFold(3)
    )
    assert guesses.tolist() == ["off", "on"] * 12
    assert data.ratios.loc["p01"].tolist() == pytest.approx([1, 0.9, 1])
    assert data.folds.groupby(groups).nunique().max() == 1
    assert data.folds.nunique() == 10
    with pytest.raises(InputError, match="Unknown target"):
        data.to_sklearn("z")


def test_one_spoilt_reading_does_not_hide_a_real_gain():
    sets = ["-O3", *(f"-O3 {word}" for word in WORDS)]
    readings = planted(sets, EFFECTS, noise=0.003, repeats=3)
    readings["p", "-O3 -finert7"][0] *= 2
    data = campaign(readings, "probe")
    assert (data.labels["best_flags"][0], decided(data)["good"]) == ("-O3 -fgood", "on")


def test_only_the_best_sets_value_of_an_option_is_on():
    effects = {"-fregion=one": 0.95, "-fregion=all": 0.9, "-fregion=mixed": 1.1}
    data = campaign(planted(["-O3", *(f"-O3 {word}" for word in effects)], effects))
    assert decided(data) == {"region=all": "on", "region=mixed": "off"}


def test_a_searchs_builds_decide_labels_by_pairs_alone():
    data = campaign(planted(["-O3", "-O3 -fgood", *random_sets(150, seed=0)], EFFECTS))
    assert decided(data) == TRUTH
    runs = data.contents.tables["runs"]
    searched = runs.assign(origin=runs["source"].cat.rename_categories({"model": "search"}))
    contents = Contents(data.setup, data.contents.tables | {"runs": searched})
    assert decided(Dataset(contents)) == {"good": "on"}


@pytest.mark.parametrize(("others", "labels"), [(8, {"bad": "off"}), (9, {})])
def test_a_pair_among_many_other_flags_is_no_evidence(others, labels):
    crowd = " ".join(["-O3", *WORDS[-others:]])
    readings = planted(["-O3", crowd, f"{crowd} -fbad"], EFFECTS)
    assert decided(campaign(readings)) == labels
