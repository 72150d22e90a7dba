import itertools
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from mageec_energy.dataset import load
from mageec_energy.emulator.model import Counts
from mageec_energy.errors import InputError
from mageec_energy.features.dynamic import Trace
from mageec_energy.features.names import MILEPOST_FEATURES
from mageec_energy.learn.analyses import (
    analyse_behaviour,
    analyse_features,
    analyse_flags,
    analyse_pca,
)
from mageec_energy.learn.effects import flag_effects, planned_ratios
from mageec_energy.learn.feature_study import study_features
from mageec_energy.learn.pca import principal_components
from mageec_energy.learn.traces import cut_traces
from mageec_energy.learn.usefulness import NO_FEATURES, compare_features
from tests.learn.campaigns import campaign, planted, saved
from tests.learn.published import published_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("standardise", [False, True])
def test_pca_agrees_with_scikit_learn(standardise):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 6)) @ rng.normal(size=(6, 6))
    ours = principal_components(pd.DataFrame(values).assign(name="x"), standardise=standardise)
    theirs = PCA().fit(scale(values) if standardise else values)
    assert ours.explained.to_numpy() == pytest.approx(theirs.explained_variance_ratio_)
    assert ours.loadings.to_numpy() == pytest.approx(theirs.components_.T)


def test_pca_of_the_ctuning_programs():
    table = published_table("milepost-ctuning-hot-functions.csv").filter(MILEPOST_FEATURES)
    raw, scaled = (principal_components(table, standardise=flag) for flag in (False, True))
    assert (raw.held_by(5), scaled.held_by(5)) == pytest.approx((0.9969, 0.7669), abs=5e-5)
    assert (raw.needed_for(0.99), scaled.needed_for(0.99)) == (3, 23)
    assert raw.constant == ["ft18", "ft38", "ft56"]


def test_pca_passes_over_constant_features_and_missing_cells():
    found = analyse_pca(campaign(*planted())).standardised
    assert found.constant == ["ft4"]
    assert found.scores.notna().all(axis=None)
    with pytest.raises(InputError, match="No feature varies"):
        principal_components(pd.DataFrame({"a": [0.1] * 5}), standardise=True)


def test_a_flag_tried_alone_has_its_exact_effect_and_the_t_interval():
    runs, features = planted()
    effects = analyse_flags(campaign(runs, features.drop(columns="family"))).set_index("flag")
    assert effects.loc["-fsave", ["change", "helped", "harmed"]].tolist() == pytest.approx(
        [-0.1, 30, 0]
    )
    interval = stats.ttest_1samp(np.log(0.45 + features["ft2"] / 10), 0).confidence_interval()
    assert effects.loc["-fbet", ["low", "high"]].tolist() == pytest.approx(np.expm1(interval))


def test_rows_of_a_search_do_not_move_main_effects():
    runs, features = planted()
    lucky = [
        {**row, "flags": flags, "energy_j": row["energy_j"] / 2}
        for row in runs
        if row["flags"] == "-O3" and row["program"] < "p20"
        for flags in ("-O3 -flucky", f"-O3 -fidle -f{row['program']}")
    ]
    marked = [{**row, "flags": f"{row['flags']} -fall", "origin": "search"} for row in runs]
    searched = runs + lucky + marked
    before, after = (analyse_flags(campaign(rows, features)) for rows in (runs, searched))
    pd.testing.assert_frame_equal(before, after)


def test_regression_intervals_cover_planted_effects_with_more_flags_than_sets():
    rng = np.random.default_rng(0)
    truth = np.append([0.3, -0.15], rng.normal(0, 0.004, 148))
    uses, o2 = rng.random((100, 150)) < 0.15, np.arange(100) % 2
    names = [
        " ".join([("-O3", "-O2")[level], *(f"-fx{n}" for n in np.flatnonzero(row))])
        for level, row in zip(o2, uses, strict=True)
    ]
    logs = uses @ truth + 0.2 * o2 + rng.normal(size=(12, 1)) + rng.normal(0, 0.02, (12, 100))
    logs[rng.random(logs.shape) < 0.03] = np.nan
    effects = flag_effects(pd.DataFrame(np.exp(logs), columns=names)).set_index("flag")
    effects = effects.loc[[f"-fx{n}" for n in range(150)]]
    assert (effects["method"] == "regression").all()
    assert np.log1p(effects["change"][:2]).tolist() == pytest.approx(truth[:2], abs=0.015)
    assert ((effects["low"] < np.expm1(truth)) & (np.expm1(truth) < effects["high"])).mean() > 0.92
    assert (effects["high"] - effects["low"]).median() < 0.04
    assert effects["sure"][:2].all()
    assert effects["sure"][2:].mean() < 0.02


def test_an_idle_flag_is_not_blamed_for_the_long_sets_it_is_in():
    rng = np.random.default_rng(0)
    uses = rng.random((100, 200)) < np.resize([0.02, 0.04, 0.08, 0.16, 0.32], (100, 1))
    names = [" ".join(["-O3", *(f"-fx{n}" for n in np.flatnonzero(row))]) for row in uses]
    costs = np.exp(uses[:, :100] @ rng.uniform(0, 0.02, 100))
    effects = flag_effects(pd.DataFrame([costs], columns=names)).set_index("flag")
    idle = effects.filter([f"-fx{n}" for n in range(100, 200)], axis=0)
    assert abs(idle["change"].mean()) < 0.003
    assert not idle["sure"].any()


def test_flags_that_always_went_together_share_their_effect():
    switches = list(itertools.product((0, 1), repeat=4))
    words = ("-fa -fb", "-fc", "-fd", "-fe")
    costs = {" ".join(["-O3 -fz", *itertools.compress(words, on)]): [1 + on[0]] for on in switches}
    effects = flag_effects(pd.DataFrame(costs)).set_index("flag")["change"]
    assert effects.to_dict() == pytest.approx({"-fa -fb": 1, "-fc": 0, "-fd": 0, "-fe": 0})


def test_finds_constant_redundant_and_predictive_features():
    runs, features = planted()
    result = analyse_features(campaign(runs, features))
    study = result.features
    assert study["verdict"].to_dict() == {
        "ft1": "unproven",
        "ft2": "predictive",
        "ft3": "redundant",
        "ft4": "constant",
        "ft5": "unproven",
    }
    assert (study["like"]["ft3"], study["target"]["ft2"]) == ("ft1", "-O3 -fbet")
    rho = stats.spearmanr(features["ft1"], features["ft2"]).statistic
    assert study["correlation"]["ft1"] == pytest.approx(rho)
    assert result.usefulness["low"][NO_FEATURES] > 0


def test_noise_is_not_called_predictive():
    rng = np.random.default_rng(0)
    features, ratios = (pd.DataFrame(rng.lognormal(size=(40, 60))) for _ in range(2))
    assert set(study_features(features, ratios)["verdict"]) == {"unproven"}


def test_made_features_never_see_a_held_out_family():
    data, seen = campaign(*planted()), []
    families = data.features.set_index("program")["family"]

    def make(train):
        seen.append(set(families[train]))
        return pd.DataFrame({"x": 0.0}, families.index)

    compare_features({"made": make}, data.ratios, data.folds % 2, families)
    assert len(seen) == 2
    assert not seen[0] & seen[1]


def test_cluster_shares_help_where_behaviour_decides_the_flag(monkeypatch):
    runs, features = planted()
    traces = {
        name: [[0, 1] * 6] * round(10 * bet) + [[0] * 6 + [1] * 6] * round(100 - 10 * bet)
        for name, bet in features["ft2"].items()
    }
    monkeypatch.setattr("mageec_energy.learn.traces.campaign_traces", lambda *given: (traces, []))
    result = analyse_behaviour(campaign(runs, features.drop(columns="ft2")), ks=(1, 2))
    assert list(result.shares) == ["cluster_0", "cluster_1"]
    assert result.usefulness["high"]["those and cluster shares"] < 0


def test_traces_end_at_each_jump():
    addresses = np.array([100, 102, 104, 100, 102, 104, 106, 200], np.uint32)
    window = Trace(addresses, np.arange(8, dtype=np.uint8), Counts(*[0] * 7))
    runs = cut_traces(window, 9, np.random.default_rng(0))
    assert [run.tolist() for run in runs] == [[0, 1, 2], [3, 4, 5, 6], [7]]


@pytest.mark.parametrize("analysis", ["pca", "features", "flags"])
def test_commands_say_that_figures_are_modelled(cli, tmp_path, analysis):
    path = saved(campaign(*planted(12)), tmp_path / "c.h5")
    text = cli("analyse", analysis, path, "--full")
    assert "modelled, not measured" in text.stdout.splitlines()[0]
    assert ("-fsave" if analysis == "flags" else "ft5") in text.stdout
    result = cli("analyse", analysis, path, "--json", "--plot", "plot.svg")
    assert json.loads(result.stdout)["source"] == "model"
    assert b"modelled, not measured" in (tmp_path / "plot.svg").read_bytes()


@pytest.mark.parametrize(
    ("words", "programs", "message"),
    [
        (["pca"], 2, "at least 3 programs"),
        (["features"], 2, "at least 3 programs"),
        (["behaviour"], 2, "--source PATH"),
        (["flags", "--plot", "c.h5"], 2, ".png, .svg or .pdf"),
    ],
)
def test_commands_name_what_is_lacking(cli, tmp_path, words, programs, message):
    result = cli("analyse", *words, saved(campaign(*planted(programs)), tmp_path / "c.h5"))
    assert (result.returncode, message in result.stderr) == (1, True)


def test_a_campaign_of_levels_without_features_gets_advice():
    data = campaign([row for row in planted()[0] if " " not in row["flags"]])
    with pytest.raises(InputError, match="one-at-a-time"):
        analyse_flags(data)
    with pytest.raises(InputError, match="no features here"):
        analyse_pca(data)


def test_analyses_need_no_compiler(tmp_path):
    path = saved(campaign(*planted(5)), tmp_path / "c.h5")
    command = [sys.executable, "-m", "mageec_energy", "analyse", "flags", path]
    result = subprocess.run(command, env={"PATH": ""}, capture_output=True, text=True, check=True)
    assert "-fsave" in result.stdout


def test_behaviour_parts_a_multiplying_loop_from_a_copying_one(cli, tmp_path):
    bodies = {"power": "x = x * x * 3 + i;", "copy": "out[i & 7] = in[i & 7];"}
    for name, body in bodies.items():
        (tmp_path / f"{name}.c").write_text(
            "volatile unsigned in[8], out[8];\n"
            "int benchmark(void) { unsigned x = in[0];\n"
            f"for (int i = 0; i < 500; i++) {body}\nreturn x; }}\n"
        )
    assert (
        cli("measure", "--board", "stm32f0", "--flags", "-O2", "power.c", "copy.c").returncode == 0
    )
    words = ["analyse", "behaviour", "campaign.h5", "-k", 2, "--source", "power.c"]
    found = json.loads(cli(*words, "--source", "copy.c", "--json", "--plot", "b.svg").stdout)
    mixes = {row["program"]: found["clusters"][row["cluster"]] for row in found["programs"]}
    assert mixes["power"]["multiply"] > 0.1 > mixes["power"]["store"]
    assert mixes["copy"]["store"] > 0.1 > mixes["copy"]["multiply"]
    assert found["changed"] == []

    with (tmp_path / "power.c").open("a") as file:
        file.write("int more;\n")
    text = cli(*words).stdout
    assert "1 program (copy)" in text
    assert "as they are now: 1 program (power)" in text


def test_flags_that_do_nothing_to_c_on_this_core_have_no_sure_effect():
    data = load()
    effects = flag_effects(planned_ratios(data), data.features.set_index("program")["family"])
    sure = " ".join(effects["flag"][effects["sure"]])
    assert "-funroll-loops" in sure
    assert not re.search("devirtualize|tree-lrs|compare-elim|simd|-fsched-", sure)
