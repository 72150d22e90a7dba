"""Choosing the rig, order, wear, drift, and several rigs in one campaign."""

import json
import signal
import threading
from functools import partial

import pytest

from mageec_energy import dataset
from mageec_energy.campaign.session import Settings
from mageec_energy.campaign.tune import tune
from mageec_energy.errors import InputError, ToolError
from mageec_energy.flashing.host import current_host
from mageec_energy.flashing.wear import WearError
from mageec_energy.rigs.config import rig_file
from mageec_energy.rigs.virtual.bench import virtual_bench
from mageec_energy.rigs.wired import drift
from mageec_energy.rigs.wired.rig import open_wired
from mageec_energy.search.knowledge import Knowledge
from tests.wired.programs import SCALED, rounds, runs_of, write

MEASURE = ("measure", "crc32", "--flags=-O2", "--repeats=2", "--board")


def test_a_configured_rig_is_used_and_its_cost_comes_first(cli, rig):
    done = cli(*MEASURE, "stm32f0discovery")
    first, _, cost = done.stderr.splitlines()
    assert "rig 'virtual1'" in first
    assert "modelled, not measured" in first
    assert "up to about 3 erases" in cost
    assert "0 of 9,000" in cost
    assert "over 2 checks. Its chip has had 3 erases" in done.stdout
    assert rig.target.erases[0] == 3


def test_emulate_leaves_a_rig_alone(cli, rig):
    assert cli(*MEASURE, "stm32f0", "--emulate").stderr.startswith("Emulating stm32f0. ")
    assert rig.monitor.request_count == 0


@pytest.mark.parametrize(
    ("case", "arguments", "words"),
    [
        ("unconfigured", ["stm32f0"], "A probe is attached"),
        ("no debugger", ["stm32f0"], "Debugger VIRTUAL1 was not found"),
        ("no monitor", ["stm32f0"], "monitor V001 was not found"),
        ("", ["stm32f4"], "'virtual1' has stm32f0, not stm32f4"),
        ("", ["stm32f0", "--rig", "other"], "one of: virtual1"),
        ("", ["stm32f0", "--rig", "virtual1", "--emulate"], "Give one of them"),
        ("", ["stm32f4", "--emulate"], "no energy model for stm32f4"),
    ],
)
def test_hardware_never_gives_way_to_the_emulator(cli, rig, tmp_path, case, arguments, words):
    changes = {
        "unconfigured": rig_file().unlink,
        "no debugger": rig.debugger.unplug,
        "no monitor": rig.monitor.unplug,
    }
    changes.get(case, lambda: None)()
    done = cli(*MEASURE, *arguments)
    assert done.returncode == 1
    assert words in done.stderr
    assert not rig.target.erases
    assert not (tmp_path / "campaign.h5").exists()


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('core = "cortex-m3"\nemulated = false', "a cortex-m0, not a cortex-m3"),
        ("device_ids = [0x448]", "device id 0x440, not 0x448"),
        ("flash_bytes = 131072", "64 KiB of flash, not 128"),
    ],
)
def test_the_wrong_chip_is_not_flashed(rig, configure, tmp_path, lines, words):
    (path := tmp_path / "other.toml").write_text(f'base = "stm32f0"\nname = "other"\n{lines}')
    configure(rig, board=str(path))
    with pytest.raises(InputError, match=words):
        runs_of(tmp_path, ["crc32"], board=str(path))
    assert not rig.target.erases


def test_a_larger_stm32f030_does_not_pass_for_an_stm32f051(rig, tmp_path):
    rig.target.idcode = 0x1000_6442  # an STM32F030xC's, by RM0360
    with pytest.raises(InputError, match="0x442, not 0x440, so it is no STM32F051R8"):
        runs_of(tmp_path, ["crc32"])
    rig.target.idcode = 0
    assert list(runs_of(tmp_path, ["crc32"])["status"]) == ["ok"]


def test_only_changed_pages_are_erased_and_all_are_counted(rig, tmp_path):
    table = "const char table[2500] = {1}; const char *volatile keep = table;\n"
    program = [write(tmp_path, table + SCALED.replace("sum = 1", "sum = *keep"))]
    # Each image comes up twice, and differs from the others in its last page only.
    flags = [*rounds(4), *(f"{one} -DUNUSED" for one in rounds(4))]
    runs = runs_of(tmp_path, program, flags, repeats=2)
    assert runs["unix_time_s"].nunique() == 4 * 2
    assert [rig.target.erases[page] for page in (0, 2, 3)] == [3, 1, 4]

    runs_of(tmp_path, program, flags, repeats=2)
    runs_of(tmp_path, ["crc32"], output="another.h5")  # the reference is still on the chip
    assert rig.target.erases[0] == 5
    (ledger,) = (current_host().state_dir() / "wear").glob("*.json")
    assert json.loads(ledger.read_text()) == [rig.target.erases[page] for page in range(4)]


def test_a_campaign_stops_at_the_erase_limit_until_it_is_raised(rig, configure, tmp_path):
    configure(rig, erase_limit=4)
    program, said = [write(tmp_path, SCALED)], []
    with pytest.raises(WearError, match=r"erased 4 times.*--erase-limit"):
        runs_of(tmp_path, program, rounds(6), announce=said.append)
    assert "It will stop at the limit" in said[2]
    assert max(rig.target.erases.values()) == 4
    assert len(dataset.load(tmp_path / "wired.h5").runs) >= 3
    assert list(runs_of(tmp_path, program, rounds(6), erase_limit=20)["status"]) == ["ok"] * 6


def test_order_is_random_and_drift_is_reported(rig, tmp_path, monkeypatch):
    monkeypatch.setattr(drift, "CHECK_EVERY_IMAGES", 8)
    rig.monitor.after(2.0, lambda: setattr(rig.target, "current_gain", 1.03))
    flags, said = rounds(16), []
    runs = runs_of(tmp_path, [write(tmp_path, SCALED)], flags, announce=said.append)
    order = [flags.index(one) for one in runs.sort_values("unix_time_s")["flags"]]
    assert max(abs(place - planned) for place, planned in enumerate(order)) > 6
    checks = dataset.load(tmp_path / "wired.h5").contents.tables["drift"]["energy_j"]
    assert len(checks) == 3
    assert checks.iloc[-1] / checks.iloc[0] == pytest.approx(1.03, rel=0.002)
    assert sum("has drifted" in line and "+3.0%" in line for line in said) == 1


def test_rigs_share_a_campaign_and_each_program_stays_on_one(configure, tmp_path):
    names = [write(tmp_path, SCALED, name) for name in "abcd"]
    with virtual_bench(2) as rigs:
        configure(*rigs)
        runs_of(tmp_path, names[:3], rounds(1), rigs=["virtual2"])
        runs = runs_of(tmp_path, names, rounds(3))
        homes = {name: set(rows["rig"]) for name, rows in runs.groupby("program", observed=True)}
        assert homes == {**{name: {"virtual2"} for name in "abc"}, "d": {"virtual1"}}
        assert list(runs["status"]) == ["ok"] * 12

        with pytest.raises(InputError, match="d was measured on chip"):
            runs_of(tmp_path, names, rounds(4), rigs=["virtual2"])


def test_one_chip_serves_one_command(rig, tmp_path):
    other = rig.settings.model_copy(
        update={
            "probe": type(rig.settings.probe)(serial="V001", points=[{"point": 2, "shunt_ohm": 1}])
        }
    )
    with open_wired({"first": rig.settings}) as first:
        first.stations[0].link.disconnect()  # as it is during every window
        with pytest.raises(ToolError, match="Another command"), open_wired({"second": other}):
            pass


def test_ctrl_c_does_not_wait_for_the_builds_in_hand(rig, tmp_path):
    rig.monitor.after(1.0, partial(signal.pthread_kill, threading.get_ident(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        runs_of(tmp_path, [write(tmp_path, SCALED)], rounds(4), repeats=1000)
    assert 3 < len(rig.target.windows) < 1000
    assert not rig.debugger.is_open


def test_tune_works_on_a_rig_without_a_plan(rig, tmp_path):
    runs_of(tmp_path, ["crc32"], ["-O2", "-O3"], "known.h5", emulate=True)
    knowledge = Knowledge(dataset.load(tmp_path / "known.h5"), "energy_j")
    settings = Settings(output=tmp_path / "tuned.h5", repeats=2)
    (tuned,) = tune(["heap_sort"], settings, budget=4, knowledge=knowledge)
    data = dataset.load(settings.output)
    assert tuned.energy_j <= 1.001 * tuned.baseline_energy_j
    assert set(data.runs["rig"]) == {rig.name}
    assert len(data.contents.tables["drift"]) == 2
