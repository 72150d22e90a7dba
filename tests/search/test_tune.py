"""`tune` and `measure --shrink`, with the real compiler and the emulator."""

import json

import pytest

from mageec_energy import dataset
from mageec_energy.campaign import tune as tuning
from mageec_energy.campaign.measure import measure
from mageec_energy.campaign.session import Settings
from mageec_energy.search.knowledge import Knowledge

PROGRAM = """
static volatile unsigned seed = 7;
static unsigned data[96];
static unsigned step(unsigned x, unsigned y) { return (x ^ y) * 33 + (x >> 3); }
void initialise_benchmark(void) { for (int i = 0; i < 96; i++) data[i] = seed * i; }
int benchmark(void) {
    unsigned sum = 0;
    for (int round = 0; round < 20; round++)
        for (int i = 0; i < 96; i++) sum = step(sum, data[i]);
    return sum;
}
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "mix.c").write_text(PROGRAM)
    return str(tmp_path / "mix.c")


@pytest.fixture(scope="module")
def knowledge():
    return Knowledge(dataset.load(), "energy_j")


def tuned(cli, source, *words, exit_code=0):
    done = cli("tune", source, "--board", "stm32f0", "--json", *words)
    assert done.returncode == exit_code, done.stderr
    return json.loads(done.stdout)[0]


def test_beats_o3_records_every_build_and_its_flags_reproduce(cli, source, tmp_path):
    result = tuned(cli, source, "--budget", 20)
    runs = dataset.load(tmp_path / "campaign.h5").runs
    assert len(runs) == result["builds"] <= 20
    assert result["energy_j"] == runs["energy_j"].min() < 0.9 * result["baseline_energy_j"]
    assert tuned(cli, source, "--budget", 2, "--seed", 1)["energy_j"] == result["energy_j"]
    again = measure(
        [source], Settings(output=tmp_path / "again.h5"), flags=[result["flags"], "-O3"]
    )
    assert sorted(again.runs["energy_j"]) == [result["energy_j"], result["baseline_energy_j"]]


def test_an_interrupted_search_ends_as_an_unbroken_one(source, tmp_path, knowledge, monkeypatch):
    def search(name):
        return tuning.tune(
            [source], Settings(output=tmp_path / name), budget=14, knowledge=knowledge
        )

    whole, builds = search("whole.h5"), iter(range(7))

    def interrupt():
        if next(builds, None) is None:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tuning, "leave_if_stopping", interrupt)
        search("broken.h5")
    assert len(dataset.load(tmp_path / "broken.h5").runs) == 7
    assert search("broken.h5") == whole
    assert (tmp_path / "broken.h5").read_bytes() == (tmp_path / "whole.h5").read_bytes()


def test_size_as_the_objective_and_as_a_cap(cli, source):
    smallest = tuned(cli, source, "--budget", 8, "--objective", "size")
    assert smallest["code_bytes"] <= smallest["baseline_code_bytes"]
    cap = smallest["code_bytes"]
    assert tuned(cli, source, "--budget", 2, "--max-bytes", cap)["code_bytes"] == cap
    afresh = tuned(cli, source, "--budget", 8, "--max-bytes", cap, "-o", "new.h5")
    assert afresh["code_bytes"] <= cap
    impossible = tuned(cli, source, "--budget", 3, "--max-bytes", 100, exit_code=1)
    assert (impossible["flags"], impossible["energy_j"]) == (None, None)
    assert "no build fits" in impossible["reason"]


def test_a_gain_too_small_to_matter_leaves_plain_o3(cli, tmp_path):
    (tmp_path / "library.c").write_text(
        "#include <math.h>\nvolatile double x = 0.3;\n"
        "int benchmark(void) { int s = 0; for (int i = 0; i < 40; i++)\n"
        "s += 9 * sin(exp(tan(log(pow(x, x))))); return s; }"
    )
    result = tuned(cli, "library.c", "--budget", 10)
    assert dataset.load(tmp_path / "campaign.h5").runs["energy_j"].min() < result["energy_j"]
    assert result["flags"] == "-O3"


def test_a_program_that_never_works_gets_a_reason_and_no_flags(cli, tmp_path):
    (tmp_path / "bad.c").write_text("int benchmark(void) { return x; }")
    done = cli("tune", "bad.c", "--board", "stm32f0")
    assert (done.returncode, "no flags found; build_failed" in done.stdout) == (1, True)
    assert (
        "Cannot tune for 'joy'"
        in cli("tune", "bad.c", "--board", "stm32f0", "--objective", "joy").stderr
    )


def test_shrinking_leaves_the_flag_that_matters_and_labels_only_that(source, tmp_path):
    padded = "-O2 -fno-devirtualize -fno-inline-atomics -funroll-loops"
    data = measure([source], Settings(output=tmp_path / "c.h5"), flags=[padded], shrink=True)
    labels = data.labels.iloc[0]
    assert labels["best_flags"] == "-O2 -funroll-loops"
    assert labels.filter(like="label_").to_dict() == {
        "label_devirtualize": "any",
        "label_inline-atomics": "any",
        "label_unroll-loops": "on",
    }
