"""Campaigns as they really grow: by several commands, with gaps, and from imports."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import GammaRegressor
from sklearn.preprocessing import StandardScaler

from mageec_energy.dataset.similarity import Similarity
from mageec_energy.errors import InputError
from mageec_energy.learn.analyses import analyse_flags
from mageec_energy.learn.prediction.default import EstimatePredictor
from mageec_energy.learn.prediction.evaluate import evaluate
from mageec_energy.learn.prediction.examples import examples
from mageec_energy.learn.prediction.predict import predict
from mageec_energy.learn.wording import origin
from mageec_energy.report.campaign import trade_offs
from tests.learn.campaigns import campaign, planted

SAVE = "-O3 -fsave"


def test_a_baseline_that_tune_built_first_is_still_the_baseline():
    runs, features = planted(10)
    data = campaign(
        [row | {"origin": "search" if row["flags"] == "-O3" else "design"} for row in runs],
        features,
    )
    assert data.ratios[SAVE].tolist() == pytest.approx([0.9] * 10)
    assert analyse_flags(data).set_index("flag")["change"]["-fsave"] == pytest.approx(-0.1)


@pytest.mark.parametrize("status", [None, "bad_reading"])
def test_a_set_that_a_program_never_tried_does_not_count_as_harm(status):
    runs, features = planted(12)
    gaps = [row for row in runs if row["program"] >= "p09" and row["flags"] != "-O3"]
    runs = [row for row in runs if row not in gaps]
    if status:
        runs += [row | {"status": status, "energy_j": None, "time_s": None} for row in gaps]
    result = evaluate(campaign(runs, features), ["estimate"])
    assert len(result.choices) == 9
    assert result.scores.loc["-O2", ["ratio", "harmed"]].tolist() == pytest.approx([1.2, 1])
    assert result.scores["harmed"]["oracle"] == 0


def test_a_patchy_set_is_left_out_and_a_failure_stays():
    runs, features = planted(12)
    runs = [row for row in runs if row["flags"] != "-O3 -fidle" or row["program"] < "p07"]
    failed = next(row for row in runs if row["flags"] == SAVE)
    failed |= {"status": "fault", "energy_j": None, "time_s": None}
    ratios = examples(campaign(runs, features))[1]
    assert ratios.isna().sum().to_dict() == {"-O3": 0, "-O2": 0, "-O3 -fbet": 0, SAVE: 1}
    assert len(ratios) == 12


@pytest.mark.parametrize("estimator", [StandardScaler(), GammaRegressor()])
def test_an_unsuitable_estimator_gets_a_message(estimator):
    with pytest.raises(InputError, match="mine cannot learn from this campaign"):
        evaluate(campaign(*planted(10)), {"mine": estimator})


@pytest.mark.parametrize("source", ["model", "probe"])
def test_modelled_energy_is_not_offered_as_evidence_that_it_follows_time(source):
    findings = trade_offs(campaign(*planted(3), source)).findings
    assert ("by construction" in findings[-1]) == (source == "model")


def test_a_program_without_features_is_not_everyones_nearest():
    known = pd.DataFrame({"depth": [1, 5, 9, np.nan]})
    assert Similarity(known).distances(pd.DataFrame({"depth": [6]})).argmin() == 1


def test_abstains_when_all_programs_are_of_one_family():
    ratios = pd.DataFrame({"-O3": 1, "-O3 -fbold": [1.1, 0.7, 0.7] * 4})
    X = pd.DataFrame({"ft1": [7] * 12})
    outlook = EstimatePredictor().fit(X, ratios, pd.Series(["mine"] * 12)).outlook(X[:1])
    assert [outlook.choose(abstain)[0] for abstain in (False, True)] == [1, 0]


def test_three_programs_on_a_board_of_any_name_give_a_modest_forecast(tmp_path):
    runs = [
        {"program": name, "flags": flags, "time_s": time_s}
        for name in "abc"
        for flags, time_s in {"-O3": 1.0, "-O3 -funroll-loops": 0.8}.items()
    ]
    runs += [{"program": name, "flags": "-O3 -fweb", "status": "fault"} for name in "abc"]
    data = campaign(runs, pd.DataFrame({"ft1": 7}, list("abc")), source="imported")
    data.setup["board"] = "nrf52840"
    (tmp_path / "one.c").write_text("int one(void) { return 1; }")
    (prediction,) = predict([str(tmp_path / "one.c")], data, board="nrf52840", top=5)
    assert (prediction.flags, prediction.knows_board) == ("-O3 -funroll-loops", True)
    assert (prediction.candidates[1:], prediction.similar) == (["-O3"], [])
    assert prediction.chance_of_harm == pytest.approx(0.5 / 4)
    data.setup["board"] = "unknown"
    assert origin(data, "lab.h5") == "lab.h5: 3 programs. Times are imported."
