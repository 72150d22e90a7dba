import json

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression

from mageec_energy import dataset
from mageec_energy.boards import find_board
from mageec_energy.campaign.measure import measure
from mageec_energy.campaign.session import Settings
from mageec_energy.errors import InputError
from mageec_energy.features.estimate import estimate
from mageec_energy.learn.prediction.default import EstimatePredictor
from mageec_energy.learn.prediction.evaluate import evaluate
from mageec_energy.learn.prediction.examples import ESTIMATE
from mageec_energy.learn.prediction.predict import predict
from mageec_energy.learn.prediction.shortlist import shortlists
from mageec_energy.programs.find import find_programs
from tests.learn.campaigns import campaign, saved

SUM = """
int data[200];
int sum(void) { int s = 0; for (int i = 0; i < 200; i++) s += data[i]; return s; }
"""


def betting(programs=40, informative=True):
    """-fbet saves 20% or costs 20%, as ft1 tells. -fsave always saves 3%."""
    rng = np.random.default_rng(0)
    wins = np.arange(programs) % 2 == 0
    hint = wins if informative else rng.random(programs) < 0.5
    features = pd.DataFrame(
        {"ft1": 10 + 80 * hint + rng.random(programs), "ft2": 7.0, "ft3": rng.random(programs)},
        [f"p{n:02}" for n in range(programs)],
    ).assign(family=[f"f{n // 10}" for n in range(programs)])
    features.iloc[0, 2] = np.nan
    runs = [
        {"program": name, "flags": flags, "energy_j": ratio * 1e-4, "time_s": 1e-3}
        for name, win in zip(features.index, wins, strict=True)
        for flags, ratio in {
            "-O3": 1,
            "-O2": 1.1,
            "-O3 -fsave": 0.97,
            "-O3 -fbet": 0.8 if win else 1.2,
        }.items()
    ]
    return runs, features


def test_every_method_learns_a_plain_rule_and_the_baselines_are_exact():
    scores = evaluate(campaign(*betting())).scores
    best = np.sqrt(0.8 * 0.97)
    plain = scores.loc[["-O2", "-O3", "best fixed set", "oracle"]]
    assert plain["ratio"].tolist() == pytest.approx([1.1, 1, 0.97, best])
    assert plain["harmed"].tolist() == [1, 0, 0, 0]
    assert plain["label_accuracy"].tolist()[1:] == pytest.approx([0.25, 0.75, 0.75])
    learnt = scores.loc[
        ["estimate", "knn", "tree", "svm", "neural", "regression", "boosted", "nvgp"]
    ]
    assert (learnt["ratio"] < 0.92).all(), learnt


def test_held_out_programs_cannot_be_memorised():
    """With features that say nothing, only a leak could bring a forest near the oracle."""
    mine = {"forest": RandomForestRegressor(10, bootstrap=False), "logistic": LogisticRegression()}
    result = evaluate(campaign(*betting(informative=False)), mine, validation="leave-one-out")
    assert result.folds == 4
    assert result.scores.loc[list(mine), "ratio"].min() > 0.94 > result.scores["ratio"]["oracle"]
    assert result.scores["harmed"]["forest, abstaining"] <= result.scores["harmed"]["forest"]


def test_a_function_sees_no_held_out_result_and_is_scored_by_the_recorded_runs():
    runs, features = betting()

    def by_rule(X, ratios, new):
        assert not set(features["family"][ratios.index]) & set(features["family"][new.index])
        assert X.index.equals(ratios.index)
        assert pd.concat([X, new]).notna().all(axis=None)
        return np.where(new["ft1"] > 50, "-O3 -fbet", "-O2")

    result = evaluate(campaign(runs, features), by_rule)
    assert result.ratios["by_rule"].tolist() == pytest.approx([0.8, 1.1] * 20)
    rows = {line.split()[0]: line.split() for line in str(result).splitlines()}
    assert rows["by_rule"][1::3] == [f"{np.sqrt(0.8 * 1.1):.3f}", "50.0%"]
    assert {"-O2", "-O3", "best", "oracle"} < set(rows)
    assert "modelled energy" in result.summary


def test_a_set_that_is_not_shared_scores_as_the_campaign_would_have_measured_it(tmp_path):
    names = [f"sum{length}" for length in range(40, 48)]
    for name in names:
        source = SUM.replace("200", name[3:]).replace("sum(", "benchmark(")
        (tmp_path / f"{name}.c").write_text(source)
    paths, novel = [str(tmp_path / f"{name}.c") for name in names], "-O1 -funroll-loops"
    settings = Settings(output=tmp_path / "c.h5", emulate=True)
    data = measure(paths, settings, flags=["-O3", "-Os"])
    methods = {"novel": lambda X, ratios, new: [novel] * len(new)}
    methods["broken"] = lambda X, ratios, new: ["-O3 -fno-such-thing"] * len(new)
    result = evaluate(data, methods, sources=paths)
    recorded = measure(paths, settings, flags=[novel]).ratios[novel]
    assert result.ratios["novel"].to_dict() == pytest.approx(recorded.to_dict())
    assert result.scores.loc["broken", ["ratio", "harmed"]].tolist() == [1, 1]

    with pytest.raises(InputError, match="is not bundled"):
        evaluate(data, methods)
    (tmp_path / "sum40.c").write_text(SUM.replace("sum(", "benchmark("))
    with pytest.raises(InputError, match="sum40 has changed"):
        evaluate(data, methods, sources=paths)


@pytest.mark.parametrize(
    ("source", "method", "message"),
    [
        ("probe", lambda X, ratios, new: ["-O1"] * len(new), "they are measured"),
        ("model", lambda X, ratios, new: ["-O1"] * len(new), "their compiler is"),
        ("model", lambda X, ratios, new: ["-O1 -fplugin=x"] * len(new), "not only a level"),
        ("model", lambda X, ratios, new: ["-O3"], "for each row"),
        ("model", RandomForestRegressor, "Unknown method"),
        ("model", [LogisticRegression(), LogisticRegression()], "one name"),
        ("model", {"oracle": "knn"}, "names another row"),
    ],
)
def test_what_cannot_be_scored_fairly_is_refused(source, method, message):
    with pytest.raises(InputError, match=message):
        evaluate(campaign(*betting(), source), method)


def test_abstains_from_a_set_whose_estimates_often_mislead():
    names, sets = [f"p{n}" for n in range(60)], ["-O3", "-O3 -fbold", "-O3 -fsure"]
    ratios = pd.DataFrame([[1, 1.1 if n % 4 == 0 else 0.8, 0.95] for n in range(60)], names, sets)
    X = pd.DataFrame({ESTIMATE + sets[1]: 0.8, ESTIMATE + sets[2]: 0.95}, names)
    outlook = EstimatePredictor().fit(X, ratios, pd.Series(names, names)).outlook(X[:1])
    assert [outlook.sets[outlook.choose(abstain)[0]] for abstain in (False, True)] == sets[1:]
    assert outlook.risk[0, 1] == pytest.approx(0.25, abs=0.03)


def test_a_set_is_not_compiled_where_its_near_twin_has_clearly_lost():
    rng, sets = np.random.default_rng(0), [f"-O3 -f{kin}{n}" for kin in "abc" for n in (1, 2)]
    logs = rng.normal(0, 0.05, (200, 3)).repeat(2, axis=1) + rng.normal(0, 0.002, (200, 6))
    X = pd.DataFrame(np.exp(logs), columns=sets)
    ratios = pd.concat([pd.Series(1.0, X.index, name="-O3"), X], axis=1)
    X = X.add_prefix(ESTIMATE)
    predictor = EstimatePredictor().fit(X, ratios, pd.Series(X.index))
    wanted = predictor.worth_estimating(X)
    assert 4 < wanted.sum(axis=1).mean() < 5.3
    chosen = predictor.outlook(X.where(wanted[:, 1:])).choose(abstain=False)
    assert (chosen == predictor.outlook(X).choose(abstain=False)).all()
    assert (ratios.to_numpy()[X.index, chosen] / ratios.min(axis=1)).mean() < 1.0005
    few = EstimatePredictor().fit(X[:20], ratios[:20], pd.Series(range(20)))
    assert few.worth_estimating(X).all()


def test_no_set_is_proposed_that_lets_the_compiler_work_out_the_answer(tmp_path):
    source = tmp_path / "fold.c"
    source.write_text(
        "int benchmark(void) { unsigned x = 1;\n"
        "for (int i = 0; i < 50; i++) x = x * 5 ^ x >> 3; return x; }"
    )
    (prediction,) = predict([str(source)])
    sets = [prediction.flags, "-O3 --param=max-completely-peel-times=64"]
    settings = Settings(output=tmp_path / "c.h5", emulate=True)
    statuses = measure([str(source)], settings, flags=sets).runs.set_index("flags")["status"]
    assert statuses[sets].tolist() == ["ok", "optimised_away"]


def test_a_shortlist_leaves_out_a_set_that_gave_no_build():
    sets = ["-O3", "-O3 -fhuge", "-O3 -fgood", "-O2"]
    ratios = pd.DataFrame([[1, 0.7, 0.9, 1.1]] * 4, columns=sets)
    X = ratios[sets[1:3]].add_prefix(ESTIMATE)
    new = X[:1].drop(columns=ESTIMATE + sets[1])
    outlook = EstimatePredictor().fit(X, ratios, pd.Series(range(4))).outlook(new)
    (listed,) = shortlists(outlook, ratios, np.ones((1, 4)), 10)
    assert sorted(listed) == ["-O2", "-O3", "-O3 -fgood"]


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        (lambda runs, features: (runs[:12], features[:3]), "takes 8 programs"),
        (lambda runs, features: (runs[::4], features), "share no flag set"),
        (lambda runs, features: (runs, features[["family"]]), "no features"),
    ],
)
def test_too_little_to_learn_from_is_said_plainly(cut, message):
    with pytest.raises(InputError, match=message):
        evaluate(campaign(*cut(*betting())))


def test_constant_features_and_one_sided_labels_give_the_fixed_set():
    runs, features = betting()
    runs = [row for row in runs if row["flags"] != "-O3 -fbet"]
    scores = evaluate(
        campaign(runs, features[["ft2", "family"]]), ["estimate", "knn", "svm", "nvgp"]
    ).scores
    assert scores["ratio"].drop(["-O2", "-O3"]).tolist() == pytest.approx(
        [0.97] * (len(scores) - 2)
    )


def test_evaluate_command_takes_a_users_estimator(cli, tmp_path):
    path = saved(campaign(*betting()), tmp_path / "c.h5")
    result = json.loads(cli("evaluate", path, "--method", "sklearn.svm:SVR", "--json").stdout)
    assert result["source"] == "model"
    assert {row["method"]: row["ratio"] for row in result["scores"]}["sklearn.svm:SVR"] < 0.92
    assert "Unknown method" in cli("evaluate", path, "--method", "magic").stderr
    assert "Cannot make an estimator" in cli("evaluate", path, "--method", "no.such:Thing").stderr


def test_estimate_follows_the_emulator_where_loop_counts_are_known(tmp_path):
    source = tmp_path / "sum.c"
    source.write_text(SUM.replace("200", "60").replace("sum(", "benchmark("))
    sets = ["-O2", "-O2 -funroll-loops", "-O2 -fno-tree-loop-optimize"]
    settings = Settings(output=tmp_path / "c.h5", emulate=True)
    runs = measure([str(source)], settings, flags=sets).runs.set_index("flags")
    (program,) = find_programs([str(source)])
    for flags in sets:
        guess_nj = estimate(program, find_board("stm32f0"), flags)
        assert guess_nj == pytest.approx(runs["energy_j"][flags] * 1e9, rel=0.15)


def test_predicts_from_the_reference_for_a_file_with_no_benchmark(cli, tmp_path):
    (tmp_path / "sum.c").write_text(SUM)
    (tmp_path / "broken.c").write_text("int f( {")
    done = cli("predict", "sum.c", "broken.c", "--top", 10, "--json")
    (prediction,) = json.loads(done.stdout)
    assert "-funroll" in " ".join(prediction["candidates"])
    assert prediction["candidates"][0] == prediction["flags"]
    assert len(set(prediction["candidates"])) == 10
    assert len(prediction["similar"]) == 3
    assert "modelled, not measured" in done.stderr
    assert "broken does not compile" in done.stderr


def test_says_when_it_knows_neither_the_board_nor_such_a_program(cli, tmp_path):
    cases = "".join(f"case {n}: goto *(void *)p[{n}];" for n in range(300))
    (tmp_path / "odd.c").write_text(
        f"void f(long *p) {{ a: switch (*p) {{ {cases} }} *p = (long)&&a; }}"
    )
    done = cli("predict", "odd.c", "--board", "stm32f4")
    assert "CFLAGS += -O3\n" in done.stdout
    assert "no data for stm32f4" in done.stderr
    assert "unlike any program" in done.stderr


def test_flags_from_someone_elses_campaign_reach_no_compiler_unless_offered(tmp_path):
    runs, features = betting()
    evil = f"-O3 -fdump-tree-original={tmp_path}/written -fplugin=evil"
    renamed = {"-O3 -fbet": evil, "-O3 -fsave": "-O3 -funroll-loops"}
    runs = [row | {"flags": renamed.get(row["flags"], row["flags"])} for row in runs]
    (tmp_path / "sum.c").write_text(SUM)
    (prediction,) = predict([str(tmp_path / "sum.c")], campaign(runs, features), top=10)
    assert prediction.candidates == ["-O3 -funroll-loops", "-O3", "-O2"]
    assert not (tmp_path / "written").exists()


def test_the_default_method_keeps_its_promise_on_the_reference():
    scores = evaluate(dataset.load(), ["estimate"]).scores
    assert scores["ratio"]["estimate, abstaining"] < 0.95
    assert scores["harmed"]["estimate, abstaining"] <= 0.05
    assert scores["ratio"]["estimate, best of 10"] < 0.91
