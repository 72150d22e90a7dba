"""`doctor` on a whole virtual rig, with one thing wrong at a time."""

import fnmatch
import json
import re

import pytest

from mageec_energy.rigs import debuggers
from mageec_energy.rigs.config import rig_file
from mageec_energy.rigs.virtual.bench import virtual_bench


@pytest.fixture
def bench():
    with virtual_bench() as (rig,):
        yield rig


@pytest.fixture
def rig(bench, command):
    assert command("setup", "--board", "stm32f0", "-m", 1, "--shunt", 1).code == 0
    return bench


def doctor(command, *words):
    done = command("doctor", "--json", *words)
    findings = {one["check"]: (one["verdict"], one["message"]) for one in json.loads(done.out)}
    assert done.code == any(verdict == "failed" for verdict, _ in findings.values())
    return findings


def test_a_sound_rig_passes_every_check_for_one_erase(command, rig):
    rig.target.current_gain = 3  # to the middle of the shunt's range
    findings = doctor(command)
    assert list(findings) == ["compiler", "USB", "rig file", "probe", "debugger", "wiring", "range"]
    assert {verdict for verdict, _ in findings.values()} == {"ok"}
    assert max(rig.target.erases.values()) == 1


def test_no_flash_leaves_the_target_and_a_better_shunt_is_named(command, rig):
    lines = command("doctor", "--no-flash").out.splitlines()
    assert re.match(r"skipped +stm32f0: wiring", lines[-2])
    assert re.match(r"warning +stm32f0: range +3 mA at 3 V.* to 5 ohm", lines[-1])
    assert not rig.target.erases


FAULTS = {
    "trigger wire off": (
        lambda rig: setattr(rig.target, "wire", lambda level: None),
        {"wiring": "Check the wire"},
    ),
    "clipping": (
        lambda rig: rig.monitor.shunts_ohm.update({1: 50}),
        {"wiring": "smaller shunt", "range": "smaller shunt"},
    ),
    "jumper left on": (lambda rig: rig.monitor.shunts_ohm.update({1: 0}), {"wiring": "IDD"}),
    "monitor unplugged": (lambda rig: rig.monitor.unplug(), {"probe": "cables"}),
    "monitor hung": (lambda rig: rig.monitor.hang(), {"probe": "reset button"}),
    "monitor barred": (
        lambda rig: setattr(rig.monitor, "accessible", False),
        {"USB": "--udev-rule", "probe": "udev rule"},
    ),
    "both unplugged": (
        lambda rig: (rig.monitor.unplug(), rig.debugger.unplug()),
        {"probe": "cables", "debugger": "VIRTUAL1 was not found"},
    ),
    "debugger unplugged": (lambda rig: rig.debugger.unplug(), {"debugger": "USB cable"}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_fails_its_own_check_and_names_the_fix(command, rig, fault):
    spoil, fixes = FAULTS[fault]
    spoil(rig)
    failed = {
        check: text for check, (verdict, text) in doctor(command).items() if verdict == "failed"
    }
    assert failed.keys() == fixes.keys()
    for check, text in failed.items():
        assert fixes[check] in text
        assert "--emulate" not in text and "results" not in text


def test_without_a_compiler_nothing_is_flashed(command, rig, monkeypatch):
    monkeypatch.setenv("PATH", "")
    findings = doctor(command)
    assert "Install it" in findings["compiler"][1]
    assert (findings["debugger"][0], findings["wiring"][0]) == ("ok", "skipped")


def test_hardware_that_no_rig_names_is_listed_and_left_alone(command, bench):
    findings = doctor(command)
    assert "mageec-energy setup" in findings["probe"][1]
    assert "VIRTUAL1" in findings["debugger"][1]
    assert not bench.target.erases
    assert all(point.adc is None for point in bench.monitor.firmware.points.values())


def test_a_mistyped_rig_file_is_a_finding(command, rig):
    rig_file().write_text(rig_file().read_text().replace("PA0", "PB0"))
    verdict, message = doctor(command)["rig file"]
    assert (verdict, "trigger_pin" in message) == ("failed", True)


def test_a_barred_st_link_is_found(command, bench, monkeypatch, tmp_path):
    (node := tmp_path / "004").touch()
    monkeypatch.setattr(debuggers, "st_link_nodes", lambda: [node])
    monkeypatch.setattr(debuggers, "_may_open", lambda node: False)  # root may open anything
    assert str(node) in doctor(command)["USB"][1]


def test_the_udev_rule_covers_the_monitor_and_every_st_link_that_pyocd_knows(command):
    from pyocd.probe.stlink.usb import STLinkUSBInterface

    pattern = r'ATTR\{idVendor\}=="(\w+)", ATTR\{idProduct\}=="([^"]+)"'
    rules = re.findall(pattern, command("doctor", "--udev-rule").out)
    st_links = [("0483", f"{product:04x}") for product in STLinkUSBInterface.USB_PID_EP_MAP]
    for vendor, product in [("f539", "f539"), ("0483", "3744"), *st_links]:
        globs = [
            glob for maker, products in rules if maker == vendor for glob in products.split("|")
        ]
        assert any(fnmatch.fnmatch(product, glob) for glob in globs), product
