"""Faults on the bench must cost time, never a row or its truth."""

import random
from collections import Counter

import pytest

from mageec_energy import dataset
from mageec_energy.errors import DeviceError, ReadingError
from mageec_energy.probes.mageec.probe import MageecProbe
from tests.wired.programs import SCALED, modelled, rounds, runs_of, write


class Gremlin:
    """Sits on the trigger wire, and spoils some windows. Each method is one way."""

    KINDS = (
        *("debugger_unplugged", "monitor_unplugged", "monitor_hung", "bus_reset", "silent_reset"),
        *("failed_flash", "no_trigger", "stuck_trigger", "late_fall", "early_fall"),
        *("double_pulse", "clipping", "hung_target", "brown_out"),
    )

    def __init__(self, rig, chance):
        self.rig, self.monitor, self.target = rig, rig.monitor, rig.target
        self.chance, self.random, self.done = chance, random.Random(1), Counter()
        self._wire, self.target.wire = self.target.wire, self._hear
        self._cut_until_s = self._quiet_until = 0

    def _hear(self, high):
        if self.monitor.now_s >= self._cut_until_s:
            self._wire(high)
        window = len(self.target.windows)
        due = high and window >= self._quiet_until and self.target.pin_is_driven()
        if due and self.random.random() < self.chance:
            kind = self.KINDS[self.done.total() % len(self.KINDS)]
            self.done[kind] += 1
            self._quiet_until = window + 3
            getattr(self, kind)()

    def _soon(self, action):
        """At any moment of this window, or of the traffic that follows it."""
        self.monitor.after(self.random.uniform(0, 0.1), action)

    def _cut(self, level, duration_s):
        self._wire(level)
        self._cut_until_s = self.monitor.now_s + duration_s
        self.monitor.after(duration_s, lambda: self._wire(False))

    def _away(self, device):
        self._soon(device.unplug)
        self.monitor.after(self.random.uniform(0.2, 20), device.plug_in)

    def debugger_unplugged(self):
        self._away(self.rig.debugger)

    def monitor_unplugged(self):
        self._away(self.monitor)

    def monitor_hung(self):
        self._soon(self.monitor.hang)
        self.monitor.after(5, self.monitor.plug_in)

    def bus_reset(self):
        self._soon(self.monitor.bus_reset)

    def silent_reset(self):
        self._soon(lambda: self.monitor.bus_reset(noticed=False))

    def failed_flash(self):
        self.target.spoiled_writes = 1

    def no_trigger(self):
        self.monitor.after(0.08, lambda: self._cut(False, 0.5))

    def stuck_trigger(self):
        self._cut(True, 1.0)

    def late_fall(self):
        self._cut(True, 0.079)

    def early_fall(self):
        self.monitor.after(0.072, lambda: self._wire(False))

    def double_pulse(self):
        self.monitor.after(0.03, lambda: (self._wire(False), self._wire(True)))

    def clipping(self):
        self.monitor.after(0.025, lambda: self.monitor.set_load(1, 3.0, 0.2))

    def hung_target(self):
        self.monitor.after(0.02, self.target.freeze)

    def brown_out(self):
        self.monitor.after(0.07, self.target.reset)


def check_rows(folder, program, flags, runs, repeats):
    truth = modelled(folder, program, flags).set_index("flags")
    assert len(runs) == len(flags) * repeats
    assert set(runs["status"]) == {"ok"}
    for column in ("energy_j", "time_s"):
        expected = truth[column][runs["flags"].astype(str)]
        assert list(runs[column]) == pytest.approx(list(expected), rel=0.005)


def test_a_thousand_measurements_with_faults_lose_nothing_and_get_nothing_wrong(rig, tmp_path):
    gremlin, program, flags = Gremlin(rig, 0.2), [write(tmp_path, SCALED)], rounds(25)
    runs = runs_of(tmp_path, program, flags, repeats=40)
    check_rows(tmp_path, program, flags, runs, 40)
    assert min(gremlin.done[kind] for kind in Gremlin.KINDS) >= 8


def test_faults_do_not_count_against_a_build_that_is_checked_on_the_board(
    rig, unmodelled_board, tmp_path
):
    gremlin, program, flags = Gremlin(rig, 0.5), [write(tmp_path, SCALED)], rounds(12)
    runs = runs_of(tmp_path, program, flags, repeats=3, board=unmodelled_board, timeout_s=0.2)
    check_rows(tmp_path, program, flags, runs, 3)
    assert set(gremlin.done) == set(Gremlin.KINDS)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("debugger", "VIRTUAL1 was not found"),
        ("monitor", "V001 was not found"),
        ("wire", "did not rise"),
        ("flash", "could not write the flash"),
    ],
)
def test_a_lasting_fault_stops_the_campaign_ready_to_resume(rig, tmp_path, fault, words):
    program, flags, wire = [write(tmp_path, SCALED)], rounds(6), rig.target.wire
    spoil, mend = {
        "debugger": (rig.debugger.unplug, rig.debugger.plug_in),
        "monitor": (rig.monitor.unplug, rig.monitor.plug_in),
        "wire": (lambda: setattr(rig.target, "wire", lambda high: None), lambda: None),
        "flash": (
            lambda: setattr(rig.target, "spoiled_writes", 10**9),
            lambda: setattr(rig.target, "spoiled_writes", 0),
        ),
    }[fault]

    def spoil_later(high):
        wire(high)
        if len(rig.target.windows) == 6 and not high:
            spoil()

    rig.target.wire = spoil_later
    with pytest.raises(DeviceError, match=f"{words}.*same command again"):
        runs_of(tmp_path, program, flags)
    kept = dataset.load(tmp_path / "wired.h5").runs
    assert 2 <= len(kept) <= 3
    assert set(zip(kept["status"], kept["rig"], strict=True)) == {("ok", rig.name)}

    rig.target.wire = wire
    mend()
    runs = runs_of(tmp_path, program, flags)
    check_rows(tmp_path, program, flags, runs, 1)
    assert set(kept["unix_time_s"]) < set(runs["unix_time_s"])


def test_a_build_that_spoils_its_own_windows_is_a_row_not_a_stop(unmodelled_board, tmp_path):
    blinks = SCALED.replace("return", "*(volatile int *)0x48000818 = 1 << 16; return")
    runs = runs_of(tmp_path, [write(tmp_path, blinks), "crc32"], board=unmodelled_board)
    assert dict(zip(runs["program"], runs["status"], strict=True)) == {
        "crc32": "ok",
        "program": "bad_reading",
    }


# With -DTAKE, it makes PA13 and PA14 analog, as low-power code does with pins it thinks unused.
TAKES_DEBUG_PINS = SCALED.replace(
    "return",
    """
#ifdef TAKE
    *(volatile unsigned *)0x40021014 |= 1 << 17;
    *(volatile unsigned *)0x48000000 |= 15 << 26;
#endif
    return""",
)


@pytest.mark.parametrize("on_board", [False, True])
def test_a_build_that_takes_the_debug_pins_is_a_row_not_a_stop(request, rig, tmp_path, on_board):
    board = request.getfixturevalue("unmodelled_board") if on_board else "stm32f0"
    program = [write(tmp_path, TAKES_DEBUG_PINS)]
    for good in (rounds(1), rounds(2)):  # the second time resumes
        runs = runs_of(tmp_path, program, ["-O2 -DTAKE", *good], board=board).set_index("flags")
        assert dict(runs["status"]) == {"-O2 -DTAKE": "bad_reading", **dict.fromkeys(good, "ok")}
        assert "PA13" in runs["reason"]["-O2 -DTAKE"]
        assert rig.target.has_debug_pins()


def test_without_a_reset_line_the_stop_names_it(rig, tmp_path):
    rig.debugger.reset_is_wired = False
    with pytest.raises(DeviceError, match="wire NRST"):
        runs_of(tmp_path, [write(tmp_path, TAKES_DEBUG_PINS)], ["-O2 -DTAKE"])


def test_a_probe_that_refuses_to_be_armed_once_costs_no_row(rig, tmp_path, monkeypatch):
    def refuse_once(probe):
        monkeypatch.setattr(MageecProbe, "arm", arm)
        raise ReadingError("The probe was restarted.")

    arm = MageecProbe.arm
    monkeypatch.setattr(MageecProbe, "arm", refuse_once)
    assert list(runs_of(tmp_path, ["crc32"])["status"]) == ["ok"]
