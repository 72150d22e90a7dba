"""What `tune` does only on a rig: it states its cost, and measures its winner afresh."""

import itertools
import re
from types import SimpleNamespace

import pytest

from mageec_energy import dataset
from mageec_energy.campaign import tune as tuning
from mageec_energy.campaign.goal import Goal
from mageec_energy.campaign.session import Settings
from tests.wired.programs import SCALED, write

RIVAL = "-O3 -funroll-loops"


@pytest.fixture
def tune(rig, tmp_path, monkeypatch):
    """Tunes one program, with a search that must choose between -O3 and RIVAL."""
    knowledge = SimpleNamespace(prior_for=lambda features: None)

    def run(before_final=lambda: None, goal=None, **settings):
        class Duel:
            def __init__(self, space, prior, history, seed):
                self.history = history

            def run(self):
                self.history.trial(RIVAL)
                before_final()

        monkeypatch.setattr(tuning, "Search", Duel)
        settings = Settings(output=tmp_path / "tuned.h5", **{"repeats": 3, **settings})
        program = write(tmp_path, SCALED)
        budget = 3 if goal else 2  # a goal about size builds -Os too
        (tuned,) = tuning.tune([program], settings, budget=budget, goal=goal, knowledge=knowledge)
        return tuned, dataset.load(settings.output).runs

    return run


def test_the_cost_comes_first_and_covers_the_erases(rig, tune):
    said = []
    tune(announce=lambda line: said.append((line, rig.target.erases[0])))
    line, erases_so_far = said[2]
    assert erases_so_far == 0
    assert 4 <= rig.target.erases[0] <= int(re.search(r"about (\d+) erases", line)[1]) == 6

    tune(announce=said.append)
    assert "2 builds, up to about 4 erases" in said[-1]


def test_the_winner_and_the_baseline_are_reported_from_fresh_readings(rig, tune):
    tuned, runs = tune(lambda: setattr(rig.target, "current_gain", 1.005))
    early, fresh = (
        part.groupby("flags", observed=True)["energy_j"].mean()
        for _, part in runs.groupby(runs["repeat"] >= 3)
    )
    assert list(fresh / early) == pytest.approx([1.005] * 2, rel=0.001)
    assert [tuned.baseline_energy_j, tuned.energy_j] == pytest.approx(list(fresh), rel=1e-9)
    assert (tuned.flags, tuned.within_noise) == (RIVAL, False)


def test_a_gain_that_fresh_readings_cannot_tell_is_within_noise(rig, tune):
    gains, wire = itertools.cycle([0.5, 1.0, 1.5]), rig.target.wire

    def unsteady(high):
        wire(high)
        if high:
            rig.target.current_gain = next(gains)

    tuned, _ = tune(lambda: setattr(rig.target, "wire", unsteady))
    assert (tuned.flags, tuned.within_noise) == (RIVAL, True)


@pytest.mark.parametrize(
    ("options", "within_noise"),
    [({}, True), ({"goal": Goal("size")}, False), ({"emulate": True}, False)],
)
def test_one_reading_shows_a_gain_only_where_it_is_exact(tune, options, within_noise):
    tuned, _ = tune(repeats=1, **options)
    assert tuned.within_noise == within_noise
