"""`probe` and `setup`, with a virtual monitor attached."""

import csv
import io
import json

import pytest

from mageec_energy.probes.joulescope import JoulescopeSettings
from mageec_energy.probes.settings import AttachedProbe
from mageec_energy.rigs import debuggers
from mageec_energy.rigs.config import load_rigs, rig_file
from mageec_energy.rigs.virtual.monitor import VirtualMonitor
from mageec_energy.rigs.virtual.usb_bus import VirtualUsb

POINT_1 = ("-m", 1, "--shunt", 1)


def near(value):
    return pytest.approx(value, rel=1e-3)


@pytest.fixture(autouse=True)
def monitor(monkeypatch):
    monkeypatch.setattr(debuggers, "attached_debuggers", lambda: ["066A"])
    monitor = VirtualMonitor("LAB1", shunts_ohm={3: 0.5})
    monitor.set_load(1, 3.0, 0.010)
    monitor.set_load(3, 5.0, 0.030)
    with VirtualUsb(monitor).installed():
        yield monitor


def pulse_soon(monitor):
    monitor.after(0.1, lambda: monitor.set_pin("PA0", True))
    monitor.after(0.6, lambda: monitor.set_pin("PA0", False))


def test_list_and_rename(command):
    assert "firmware 14" in command("probe", "list").out
    assert command("probe", "rename", "LAB1", "LAB2").code == 0
    (unit,) = json.loads(command("probe", "list", "--json").out)
    assert (unit["kind"], unit["serial"], unit["problem"]) == ("mageec", "LAB2", None)


def test_read_prints_the_columns_of_platformrun(command, monitor):
    pulse_soon(monitor)
    line = command("probe", "read", *POINT_1, "--csv").out
    assert [float(cell) for cell in line.split(", ")] == near([0.015, 0.5, 0.03, 0.01, 3.0])


def test_read_shows_each_point_and_their_sum(command, monitor):
    pulse_soon(monitor)
    lines = command("probe", "read", *POINT_1, "-m", 3, "--shunt", 0.5).out.splitlines()
    assert {line.split()[0]: float(line.split()[3]) for line in lines[1:]} == near(
        {"1": 15, "3": 75, "all": 90}
    )


def test_read_uses_the_only_rig(command):
    command("setup", "--board", "stm32f0", "-m", 3, "--shunt", 0.5)
    document = json.loads(command("probe", "read", "--duration", 1, "--json").out)
    assert document["mean_power_w"] == near(0.15)


def test_watch_prints_the_header_of_energytool_and_rows_that_match_it(command):
    done = command("probe", "watch", *POINT_1, "-m", 3, "--shunt", 0.5, "--duration", 1, "--csv")
    assert done.out.startswith(
        "time, energy_1, power_1, avg_current_1, avg_voltage_1, "
        "energy_3, power_3, avg_current_3, avg_voltage_3\n"
    )
    rows = list(csv.DictReader(io.StringIO(done.out), skipinitialspace=True))
    assert len(rows) == 10
    for row in rows:
        for point, watts in {1: 0.03, 3: 0.15}.items():  # read one after the other
            assert float(row[f"power_{point}"]) == near(watts)
            seconds = float(row[f"energy_{point}"]) / watts
            assert seconds == pytest.approx(float(row["time"]), abs=1e-3)


def test_watch_shows_present_power_and_saves_it_at_ctrl_c(command, monitor, tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    for name in ("power.csv", "power.png"):
        monitor.set_load(1, 3.0, 0.01)
        monitor.after(0.25, lambda: monitor.set_load(1, 3.0, 0.02))
        monitor.after(0.55, interrupt)
        done = command("probe", "watch", *POINT_1, "-o", tmp_path / name)
        assert done.code == 130
        assert float(done.out.splitlines()[-1].split()[4]) == near(60)
        assert not monitor.firmware.converting
    rows = list(csv.DictReader((tmp_path / "power.csv").read_text().splitlines()))
    assert [float(rows[index]["power_w"]) for index in (0, -1)] == near([0.03, 0.06])
    assert (tmp_path / "power.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["read"], 1, "--point 1 --shunt 1"),
        (["read", "-m", 1], 2, "--shunt"),
        (["read", "-m", 9, "--shunt", 1], 1, "1, 2, 3 or 4"),
        (["read", *POINT_1, "--pin", "PB2"], 1, "usable pins"),
        (["read", *POINT_1, "--timeout", 0.5], 1, "did not rise"),
        (["read", *POINT_1, "--timeout", "nan"], 1, "timeout cannot be"),
        (["read", *POINT_1, "--serial", "LAB9"], 1, "LAB1"),
        (["read", *POINT_1, "--rig", "bench"], 2, "not both"),
        (["read", "--probe", "magic"], 1, "the kinds are"),
        (["watch", *POINT_1, "-t", 0], 1, "interval cannot be"),
        (["watch", *POINT_1, "-o", "power.doc"], 1, ".csv"),
        (["rename", "LAB1", "TOOLONG"], 1, "four ASCII"),
    ],
)
def test_wrong_use_is_explained(command, monitor, words, code, message):
    done = command("probe", *words)
    assert (done.code, done.out) == (code, "")
    assert message in done.err
    assert not monitor.firmware.hung


def test_setup_fills_in_what_is_attached_and_starts_nothing(command, monitor):
    assert command("setup", "--board", "stm32f0discovery", *POINT_1).code == 0
    rig = load_rigs()["stm32f0"]
    assert (rig.debugger_serial, rig.probe.serial) == ("066A", "LAB1")
    assert all(point.adc is None for point in monitor.firmware.points.values())


def test_setup_does_not_choose_between_debuggers(command, monkeypatch):
    monkeypatch.setattr(debuggers, "attached_debuggers", lambda: ["066A", "066B"])
    assert "066A, 066B" in command("setup", "--board", "stm32f0", *POINT_1).err
    assert not rig_file().exists()
    command("setup", "--board", "stm32f0", *POINT_1, "--debugger", "066A")
    command("setup", "--board", "stm32f0", "--name", "b", "-m", 2, "--shunt", 1, "--pin", "PA4")
    assert [rig.debugger_serial for rig in load_rigs().values()] == ["066A", "066B"]


def test_setup_asks_again_after_a_wrong_answer(command):
    answers = ["stm32f9", "", "a b", "bench", "", "", "", "x", "1, 3", "one", 1, 0.5, "PC0"]
    done = command("setup", answers=[*answers, "", "1 3", 1, 0.5, "pa4"])
    assert done.code == 0
    assert load_rigs()["bench"].probe.describe() == {
        "kind": "mageec",
        "serial": "LAB1",
        "points": [{"point": 1, "shunt_ohm": 1}, {"point": 3, "shunt_ohm": 0.5}],
        "trigger_pin": "PA4",
    }


def test_setup_asks_another_kind_for_what_it_lacks(command):
    done = command("setup", answers=["", "", "", "ppk2", "volts=3", "volts=", "supply_v=3.3"])
    assert "supply_v" in done.err
    assert load_rigs()["stm32f0"].probe.supplied_v() == 3.3


def test_setup_without_answers_saves_nothing(command):
    assert command("setup", answers=["stm32f0"]).code == 1
    assert not rig_file().exists()


def test_setup_starts_from_measurementrc(command, tmp_path):
    entry = {"energy-monitor": "CXM0", "trigger-pin": "PA0", "measurement-point": 2, "resistor": 5}
    (tmp_path / ".measurementrc").write_text(json.dumps({"stm32f0discovery": entry}))
    command("setup", answers=["", "", "", "y"])
    assert load_rigs()["stm32f0"].probe.serial == "CXM0"
    words = ["--board", "stm32f0", "--from", "~/.measurementrc", "--pin", "PA5", "--replace"]
    assert ".bak" in command("setup", *words).err
    probe = load_rigs()["stm32f0"].probe
    assert (probe.serial, probe.points[0].shunt_ohm, probe.trigger_pin) == ("CXM0", 5, "PA5")


def test_setup_asks_which_of_two_units_is_meant(command, monkeypatch):
    units = [AttachedProbe("joulescope", serial, "Joulescope") for serial in ("11", "22")]
    monkeypatch.setattr(JoulescopeSettings, "attached", lambda: units)
    done = command("setup", answers=["", "", "", "joulescope", "22", "serial=22"])
    assert "joulescope 11, joulescope 22" in done.err
    assert load_rigs()["stm32f0"].probe.serial == "22"
