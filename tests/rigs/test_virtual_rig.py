"""A virtual rig in the rig file never stands in for hardware, and never reaches any."""

import pytest

from mageec_energy.rigs.config import find_rig, load_rigs, rig_file
from mageec_energy.rigs.virtual.bench import virtual_bench

MEASURE = ("measure", "crc32", "--board", "stm32f0", "--flags=-O2", "--repeats=1")
REAL = '[rigs.bench]\nboard = "stm32f0"\nprobe = { kind = "joulescope" }\n'


@pytest.fixture(autouse=True)
def virtual(cli):
    assert "modelled" in cli("setup", "--virtual").stderr


def test_it_is_used_only_where_it_is_named(cli):
    assert cli(*MEASURE).stderr.startswith("Emulating stm32f0, since --rig does not name")
    assert "another set-up" in cli(*MEASURE, "--rig", "virtual").stderr
    with virtual_bench():
        assert "A probe is attached" in cli(*MEASURE).stderr


def test_a_real_rig_beside_it_is_still_the_only_one(cli):
    rig_file().write_text(rig_file().read_text() + REAL)
    assert find_rig()[0] == "bench"
    assert "cannot work beside" in cli(*MEASURE, "--rig", "bench", "--rig", "virtual").stderr


def test_its_probe_gives_no_unlabelled_reading(cli):
    done = cli("probe", "read", "--rig", "virtual", "--duration", 1, "--csv")
    assert (done.returncode, done.stdout, "is virtual" in done.stderr) == (1, "", True)


@pytest.mark.parametrize("words", [("--flasher", "openocd"), ("--board", "stm32f4")])
def test_it_has_only_the_parts_that_are_simulated(cli, words):
    before = load_rigs()
    assert "the virtual rig is an" in cli("setup", "--virtual", "--replace", *words).stderr
    assert load_rigs() == before


def test_calling_a_real_probe_virtual_does_not_open_it(cli):
    rig_file().write_text(REAL + "virtual = true")
    assert "the virtual rig is an" in cli(*MEASURE, "--rig", "bench").stderr
