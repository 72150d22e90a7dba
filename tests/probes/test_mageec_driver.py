"""The unmodified driver against the virtual monitor."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice, permutations

import pytest
import usb.core
import usb.util
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mageec_energy.errors import DeviceError, InputError, ReadingError, TriggerTimeoutError
from mageec_energy.probes.mageec import MageecSettings, protocol
from mageec_energy.probes.mageec.discovery import list_monitors, rename_monitor
from mageec_energy.rigs.virtual.monitor import VirtualMonitor
from mageec_energy.rigs.virtual.usb_bus import VirtualUsb

VOLTS, AMPS = 3.3, 0.0123
WATTS = VOLTS * AMPS


def probe_on(*points, serial="EE00", pin="PA0", shunt_ohm=1.0):
    tables = [{"point": one, "shunt_ohm": 0.5 if one == 4 else shunt_ohm} for one in points or [1]]
    return MageecSettings(serial=serial, points=tables, trigger_pin=pin)


def loaded_monitor(*arguments, **options):
    monitor = VirtualMonitor(*arguments, **options)
    for point in (1, 2, 3, 4):
        monitor.set_load(point, VOLTS, AMPS * point)
    return monitor


@pytest.fixture
def monitor():
    monitor = loaded_monitor()
    with VirtualUsb(monitor).installed():
        yield monitor


def measure(monitor, probe, duration_s=0.1, pin="PA0"):
    probe.arm()
    monitor.pulse(duration_s, pin)
    return probe.wait(1)


def true_j(duration_s=0.1, share=1):
    return pytest.approx(WATTS * duration_s * share, rel=1e-3)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    version=st.sampled_from([10, 13, 14]),
    shunt_ohm=st.sampled_from([0.05, 0.5, 1.0, 5.1]),
    voltage_v=st.floats(1.8, 5.5),
    phases=st.lists(st.tuples(st.floats(0.05, 2), st.floats(0.01, 0.95)), min_size=1, max_size=4),
)
def test_energy_is_true_to_a_thousandth(version, shunt_ohm, voltage_v, phases):
    monitor = VirtualMonitor(version=version, shunts_ohm={1: shunt_ohm})
    with VirtualUsb(monitor).installed(), probe_on(shunt_ohm=shunt_ohm).open() as probe:
        for duration_s, share_of_range in phases:  # some end in mid-pair and spoil the next
            current_a = share_of_range * 0.06 / shunt_ohm
            monitor.set_load(1, voltage_v, current_a)
            reading = measure(monitor, probe, duration_s)
            assert reading.energy_j == pytest.approx(voltage_v * current_a * duration_s, rel=1e-3)
            assert reading.time_s == pytest.approx(duration_s, abs=protocol.PAIR_S)
            assert reading.mean_current_a == pytest.approx(current_a, rel=1e-3)
            assert reading.mean_voltage_v == pytest.approx(voltage_v, rel=1e-3)


def test_a_changing_load_while_the_driver_polls(monitor):
    with probe_on().open() as probe:
        probe.arm()
        monitor.after(0.2, lambda: monitor.set_pin("PA0", True))
        monitor.after(0.3, lambda: monitor.set_load(1, VOLTS, 3 * AMPS))
        monitor.after(0.5, lambda: monitor.set_pin("PA0", False))
        assert probe.wait(1).energy_j == true_j(0.1 + 3 * 0.2)


def test_any_three_points_in_any_order(monitor):
    for points in permutations((1, 2, 3, 4), 3):
        with probe_on(*points).open() as probe:
            reading = measure(monitor, probe)
        assert reading.energy_j == true_j(share=sum(points))
        assert reading.mean_voltage_v == pytest.approx(VOLTS, rel=1e-3)
        for point in points:
            assert reading.details[f"point{point}_energy_j"] == true_j(share=point)


def test_manual_window_ignores_the_trigger_and_the_trigger_works_afterwards(monitor):
    with probe_on().open() as probe:
        probe.arm()
        monitor.after(0.1, lambda: monitor.pulse(0.01))
        reading = probe.sample(0.5)
        assert reading.time_s == pytest.approx(0.5, abs=0.005)
        assert reading.energy_j == true_j(reading.time_s)
        assert measure(monitor, probe).energy_j == true_j()


def test_live_totals_pass_over_a_torn_reply(monitor):
    def carry(amount):
        monitor.firmware.points[1].sums.power += amount

    with probe_on().open() as probe:
        live = probe.running_totals(0.1)
        next(live)
        monitor.after_requests(1, lambda: carry(2**32))
        monitor.after_requests(2, lambda: carry(-(2**32)))
        for reading in islice(live, 3):
            assert reading.energy_j == true_j(reading.time_s)
    assert not monitor.firmware.converting


@settings(
    max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
@given(st.lists(st.tuples(st.sampled_from([1, 2, 4, 7]), st.integers(1, 4), st.integers(0, 2))))
def test_opening_recovers_from_whatever_an_earlier_program_left(requests):
    monitor = loaded_monitor(transfer_s=20e-6)
    with VirtualUsb(monitor).installed():
        for request, point, adc in requests:
            monitor.firmware.control(0x43, 7, point, adc)
            monitor.firmware.control(0x43, request, point << 8 | 65 if request == 4 else point, 0)
            monitor.advance(100e-6)
        with probe_on(2).open() as probe:
            assert measure(monitor, probe).energy_j == true_j(share=2)
    assert not monitor.firmware.converting
    assert not any(point.trigger_port for point in monitor.firmware.points.values())


def test_floating_pin_before_arming_is_forgotten(monitor):
    with probe_on().open() as probe:
        measure(monitor, probe)
        monitor.pulse(0.3)
        monitor.set_pin("PA0", True)
        probe.arm()
        monitor.set_pin("PA0", False)
        monitor.pulse(0.1)
        assert probe.wait(1).energy_j == true_j()


def pulse_under(monitor, voltage_v, current_a):
    monitor.set_load(1, voltage_v, current_a)
    monitor.pulse(0.1)


def reset_in_second_pulse(monitor):
    monitor.pulse(0.1)
    monitor.set_pin("PA0", True)
    monitor.advance(0.06)
    monitor.bus_reset(noticed=False)


BAD_WINDOWS = {
    "did not rise": (TriggerTimeoutError, lambda monitor: None),
    "did not fall": (TriggerTimeoutError, lambda monitor: monitor.set_pin("PA0", True)),
    "exactly one": (ReadingError, lambda monitor: (monitor.pulse(0.1), monitor.pulse(0.1))),
    "one pulse": (ReadingError, lambda one: (one.pulse(0.1), one.set_pin("PA0", True))),
    "too short": (ReadingError, lambda monitor: monitor.pulse(0.0005)),
    "took a sample": (ReadingError, lambda monitor: monitor.pulse(0)),
    "clipped at 60 mA": (ReadingError, lambda monitor: pulse_under(monitor, 3.3, 0.07)),
    "clipped at 6 V": (ReadingError, lambda monitor: pulse_under(monitor, 9, 0.01)),
    "IDD": (ReadingError, lambda monitor: pulse_under(monitor, 3.3, 0)),
    "kept growing": (ReadingError, reset_in_second_pulse),
}


@pytest.mark.parametrize("words", BAD_WINDOWS)
def test_bad_window_is_refused_and_the_next_is_right(monitor, words):
    error, happen = BAD_WINDOWS[words]
    with probe_on().open() as probe:
        measure(monitor, probe)  # leaves totals that must not be taken for the next window's
        probe.arm()
        happen(monitor)
        with pytest.raises(error, match=words):
            probe.wait(0.5)
        monitor.set_pin("PA0", False)
        monitor.set_load(1, VOLTS, AMPS)
        if "6 V" in words:  # a clipped voltage can be carried into the next window's first pair
            with suppress(ReadingError):
                measure(monitor, probe)
        assert measure(monitor, probe).energy_j == true_j()


def test_a_window_is_returned_once(monitor):
    with probe_on().open() as probe:
        measure(monitor, probe)
        with pytest.raises(ReadingError, match="not armed"):
            probe.wait(1)


FAULTS = {
    "unplug": lambda monitor: monitor.unplug(),
    "reset": lambda monitor: monitor.bus_reset(),
    "glitch": lambda monitor: monitor.pulse(20e-6),
    "rise": lambda monitor: monitor.set_pin("PA0", True),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_before_any_request_gives_no_wrong_energy_and_no_hang(fault):
    def session(monitor):
        with probe_on(1, 3).open() as probe:
            probe.arm()
            monitor.set_pin("PA0", False)
            monitor.pulse(0.1)
            return probe.wait(0.2).energy_j

    clean = loaded_monitor()
    with VirtualUsb(clean).installed():
        session(clean)
    for count in range(clean.request_count):
        monitor = loaded_monitor()
        with VirtualUsb(monitor).installed():
            monitor.after_requests(count, lambda monitor=monitor: FAULTS[fault](monitor))
            with suppress(DeviceError, ReadingError):
                assert session(monitor) == true_j(share=4)
            if not monitor.plugged_in:
                monitor.plug_in(power_cycled=False)
            assert session(monitor) == true_j(share=4)


def test_unnoticed_resets_between_calls_never_hang_the_monitor(monitor):
    chance, good = random.Random(1), 0

    def perhaps_reset():
        if chance.random() < 0.2:
            monitor.bus_reset(noticed=False)

    with probe_on().open() as probe:
        for _ in range(100):
            perhaps_reset()
            probe.arm()
            monitor.after(chance.uniform(0, 0.1), perhaps_reset)
            monitor.pulse(0.1)
            with suppress(ReadingError):
                assert probe.wait(0.05).energy_j == true_j()
                good += 1
        monitor.bus_reset(noticed=False)
    assert 60 < good < 100
    assert not monitor.firmware.hung


def test_two_rigs_share_a_monitor_from_two_threads(monitor):
    def work(probe, pin, point):
        for _ in range(30):
            assert measure(monitor, probe, pin=pin).energy_j == true_j(share=point)

    with probe_on(1).open() as first, probe_on(3, pin="PA4").open() as second:
        first.arm()
        second.arm()
        with ThreadPoolExecutor() as pool:
            for job in [pool.submit(work, first, "PA0", 1), pool.submit(work, second, "PA4", 3)]:
                job.result()


def test_a_trigger_change_by_another_rig_spoils_the_window(monitor):
    with probe_on(1).open() as first:
        first.arm()
        with probe_on(2, pin="PA4").open() as second:
            second.arm()
        monitor.pulse(0.1)
        with pytest.raises(ReadingError, match="Another rig"):
            first.wait(1)
        assert measure(monitor, first).energy_j == true_j()


def test_one_rig_reconnects_while_the_other_still_holds_the_lost_monitor(monitor):
    with probe_on(1).open() as lost:
        monitor.unplug()
        monitor.plug_in()
        with probe_on(2, pin="PA4").open() as probe:
            assert measure(monitor, probe, pin="PA4").energy_j == true_j(share=2)
            with pytest.raises(DeviceError, match="unplugged"):
                lost.arm()


def test_a_point_or_adc_in_use_is_refused(monitor):
    with probe_on(1, 2, 3).open() as probe:
        for point in (1, 4):
            with pytest.raises(DeviceError, match="three ADCs"), probe_on(point).open():
                pass
        assert measure(monitor, probe).energy_j == true_j(share=6)


def test_monitor_of_another_program_is_listed_but_not_touched():
    monitor = loaded_monitor()
    with VirtualUsb(monitor).installed() as backend:
        other_program = usb.core.find(backend=backend)
        usb.util.claim_interface(other_program, 0)
        other_program.ctrl_transfer(0x43, 7, 1, 2)
        other_program.ctrl_transfer(0x43, 1, 1, 0)
        assert [(unit.serial, unit.problem) for unit in list_monitors()] == [("EE00", None)]
        with pytest.raises(DeviceError, match="another program"), probe_on().open():
            pass
    assert monitor.firmware.points[1].running


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda monitor: monitor.hang(), "reset button"),
        (lambda monitor: setattr(monitor, "accessible", False), "udev rule"),
        (lambda monitor: setattr(monitor.firmware, "version", 15), "firmware 15"),
        (lambda monitor: setattr(monitor.firmware, "_request_type", 0x40), "older than"),
    ],
)
def test_unusable_monitor_is_explained(monitor, spoil, words):
    spoil(monitor)
    assert words in list_monitors()[0].problem
    with pytest.raises(DeviceError, match=words), probe_on().open():
        pass


def test_monitor_is_chosen_by_serial_and_twins_are_refused():
    monitors = [loaded_monitor(serial) for serial in ("EE00", "LAB1", "EE00", "DEAD")]
    monitors[3].hang()
    with VirtualUsb(*monitors).installed():
        with probe_on(serial="LAB1").open() as probe:
            assert measure(monitors[1], probe).energy_j == true_j()
        with pytest.raises(DeviceError, match="probe rename EE00"), probe_on().open():
            pass
        with pytest.raises(DeviceError, match="EE00, LAB1"), probe_on(serial="LAB2").open():
            pass


def test_rename_writes_once_and_survives_a_power_cycle(monitor):
    rename_monitor("EE00", "EE00")
    for bad in ("LAB", "LAB-", "LABé", "LAB1\n"):
        with pytest.raises(InputError, match="four ASCII"):
            rename_monitor("EE00", bad)
    with probe_on().open(), pytest.raises(DeviceError, match="is measuring"):
        rename_monitor("EE00", "Lab1")
    monitor.firmware.control(0x43, 1, 1, 0)  # left running, it would overrun during the erase
    rename_monitor("EE00", "Lab1")
    assert monitor.firmware.serial_writes == 1
    monitor.plug_in()
    assert [unit.serial for unit in list_monitors()] == ["Lab1"]


@pytest.mark.parametrize(
    ("shunt_ohm", "voltage_v", "current_a", "words"),
    [
        (1.0, 3.3, 0.012, None),
        (5.1, 3.3, 0.001, None),  # there is no larger shunt to move to
        (1.0, 3.3, 0.003, "to 5 ohm"),
        (5.1, 3.3, 0.011, "to 1 ohm"),
        (1.0, 3.3, 0.0, "IDD"),
        (1.0, 0.0, 0.0, "powered"),
    ],
)
def test_range_advice(monitor, shunt_ohm, voltage_v, current_a, words):
    monitor.shunts_ohm[1] = shunt_ohm
    monitor.set_load(1, voltage_v, current_a)
    chosen = probe_on(shunt_ohm=shunt_ohm)
    with chosen.open() as probe:
        advice = chosen.range_advice(probe.sample(0.1))
    assert [words in text for text in advice] == ([True] if words else [])
