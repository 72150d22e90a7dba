"""The virtual monitor and the decoder against the upstream firmware images.

The transcripts were recorded by running those images on an emulated Cortex-M4, not on a board.
"""

import errno
import json
from pathlib import Path

import pytest
import usb.core
from hypothesis import given, settings
from hypothesis import strategies as st

from mageec_energy.errors import InputError, ReadingError
from mageec_energy.probes.mageec import decode_totals, protocol
from mageec_energy.rigs.virtual.monitor import VirtualMonitor
from mageec_energy.rigs.virtual.monitor_firmware import MonitorFirmware
from mageec_energy.rigs.virtual.usb_bus import VirtualUsb

FIXTURE = Path(__file__).parent / "fixtures" / "mageec-usb-transcripts.json"
SCENARIOS = {one["name"]: one for one in json.loads(FIXTURE.read_text())["scenarios"]}
# A stale or half-finished pair makes these differ from the waveform, however they are decoded.
INEXACT = {"stop-mid-pair", "stale-mapping", "bus-reset"}


def transfer(device, step):
    request = [step[key] for key in ("bmRequestType", "bRequest", "wValue", "wIndex")]
    try:
        reply = device.ctrl_transfer(*request, step["wLength"] or None)
    except usb.core.USBError as error:
        names = {errno.EPIPE: "stall", errno.ETIMEDOUT: "hang", errno.EOVERFLOW: "overflow"}
        return names[error.errno], None
    return "ok", bytes(reply).hex() if step["wLength"] else ""


def feed(firmware, points):
    pairs = {
        int(point): [(voltage, current) for count, voltage, current in runs for _ in range(count)]
        for point, runs in points.items()
    }
    for codes in zip(*pairs.values(), strict=True):
        firmware.convert(2, dict(zip(pairs, codes, strict=True)))


@pytest.mark.parametrize("name", SCENARIOS)
def test_virtual_monitor_reproduces_the_transcript_through_pyusb(name):
    scenario = SCENARIOS[name]
    monitor = VirtualMonitor(scenario["flash_serial"] or "", scenario["firmware"], transfer_s=0)
    device = usb.core.find(backend=VirtualUsb(monitor), idVendor=0xF539, idProduct=0xF539)
    firmware = monitor.firmware
    firmware.configured = scenario["configured"]
    for step in scenario["steps"]:
        if step["op"] == "control":
            expected = step["result"], step.get("reply")
            if len(step.get("reply", "")) > 2 * step["wLength"]:
                expected = "overflow", None
            assert transfer(device, step) == expected, step
        elif step["op"] == "pin":
            monitor.set_pin(step["pin"], bool(step["level"]))
            assert firmware.hung == (step["result"] == "hang")
        elif step["op"] == "samples":
            feed(firmware, step["points"])
        elif step["op"] == "half_sample":
            firmware.convert(1, {int(point): codes for point, codes in step["points"].items()})
        else:
            assert step["op"] == "bus_reset"
            monitor.bus_reset(noticed=False)


def decoded(name):
    scenario = SCENARIOS[name]
    for step in scenario["steps"]:
        if "physical" in step:
            shunt_ohm = scenario["shunt_ohms"][str(step["wValue"])]
            yield step, decode_totals(bytes.fromhex(step["reply"]), scenario["firmware"], shunt_ohm)


@pytest.mark.parametrize("name", [name for name in SCENARIOS if any(decoded(name))])
def test_totals_are_true_to_the_waveform(name):
    for step, totals in decoded(name):
        truth, fields = step["physical"], step["fields"]
        if totals.pairs:
            assert totals.mean_current_a == pytest.approx(step["stock_host"]["avg_amps"])
            assert totals.mean_voltage_v == pytest.approx(step["stock_host"]["avg_volts"])
        if name not in INEXACT:
            steady = fields["peak_current"] * fields["samples"] == fields["current_sum"]
            tolerance = 1e-10 if steady else 1 / totals.pairs
            assert totals.energy_j == pytest.approx(truth["joules"], rel=tolerance)
            assert totals.time_s == pytest.approx(truth["seconds"], rel=1e-10)


def test_stale_first_pair_is_taken_out():
    _, (_, spoilt), (_, clean) = decoded("stop-mid-pair")
    assert spoilt.energy_j > 1.03 * clean.energy_j
    assert spoilt.without_stale_pair().energy_j == pytest.approx(clean.energy_j, rel=1e-7)
    assert spoilt.without_stale_pair().mean_current_a == pytest.approx(clean.mean_current_a)
    assert clean.without_stale_pair() == clean


def test_time_survives_the_wrap_of_the_sample_count():
    pairs = 2**32 + 5
    reply = protocol.TOTALS.pack(pairs * 100, pairs * 500, 100, 10, 10, 5, pairs * 10, pairs * 10)
    assert decode_totals(reply, version=13).time_s == pytest.approx(51_232.82, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((bytes(47),), ReadingError, "47 bytes"),
        ((protocol.TOTALS.pack(1, 8400, 1, 1, 1, 10, 1, 1),), ReadingError, "stock firmware"),
        ((bytes(48), 9), InputError, "firmware 9"),
        ((bytes(48), 14, 0.0), InputError, "shunt"),
        ((bytes(48), 14, float("nan")), InputError, "shunt"),
    ],
)
def test_decoder_refuses(arguments, error, words):
    with pytest.raises(error, match=words):
        decode_totals(*arguments)


CODES = st.integers(0, 4095)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from([10, 14]),
    st.lists(st.tuples(st.integers(0, 80), CODES, CODES, st.booleans()), max_size=6),
)
def test_converting_in_bulk_equals_converting_one_at_a_time(version, segments):
    replies = []
    for in_bulk in (True, False):
        firmware = MonitorFirmware(version)
        firmware.configured = True
        out = protocol.REQUEST_TYPES[version]
        firmware.control(out, 7, 1, 2)
        firmware.control(out, 1, 1, 0)
        for count, voltage, current, restart in segments:
            if restart:
                firmware.control(out, 1, 1, 0)
            for step in [count] if in_bulk else [1] * count:
                firmware.convert(step, {1: (voltage, current)})
        replies.append([firmware.control(out | 0x80, request, 1, 0) for request in (6, 11)])
    assert replies[0] == replies[1]
