"""The Probe interface over the firmware's queue of windows."""

import time
from collections.abc import Callable, Iterator

from mageec_energy.errors import ReadingError, TriggerTimeoutError
from mageec_energy.probes.base import Reading
from mageec_energy.probes.mageec.protocol import (
    FLOOR_CODE,
    MAX_CODE,
    SHUNT_VOLTS_PER_CODE,
    VOLTS_PER_CODE,
)
from mageec_energy.probes.mageec_serial.link import Link
from mageec_energy.probes.mageec_serial.protocol import (
    QUEUE_WINDOWS,
    Condition,
    Flag,
    Report,
    Request,
    State,
)
from mageec_energy.probes.streaming.window import GUARD_S, MIN_SAMPLES, Trigger
from mageec_energy.probes.trace import Trace

_TRIGGER = Trigger("PA0")
_POLL_S = 0.005
_TIMEOUT_PROBLEMS: dict[int, str] = {
    State.AWAIT_LOW: _TRIGGER.stuck(),
    State.IN_PULSE: _TRIGGER.unfinished(),
}


class MageecSerialProbe:
    min_window_s = 0.05  # an edge is placed to within one 10 us sample, 0.02% of this

    def __init__(self, link: Link, shunt_ohm: float) -> None:
        self.last_trace: Trace | None = None
        self._link = link
        self._amps_per_code = SHUNT_VOLTS_PER_CODE / shunt_ohm
        self._next_window: int | None = None  # None: not armed
        self._rate_hz = link.begin(Request.ARM).rate_hz  # this also selects the point

    def arm(self) -> None:
        self._link.begin(Request.ARM)
        self._poll(0, lambda report: report.state != State.AWAIT_LOW, GUARD_S)
        self._next_window = 0

    def wait(self, timeout_s: float) -> Reading:
        number, self._next_window = self._armed_window(), None
        window = self._await_pulse(number, timeout_s).window
        guard_end = window.first_sample + window.samples + GUARD_S * self._rate_hz
        report = self._poll(number, lambda report: report.now >= guard_end)
        if report.finished > number + 1 or report.state != State.AWAIT_HIGH:
            raise self._rejection(_TRIGGER.repeated())
        return self._pulse_reading(report)

    def next_window(self, timeout_s: float) -> Reading:
        """For a program that pulses many times: each call gives the next window since `arm`."""
        number = self._armed_window()
        report = self._await_pulse(number, timeout_s)
        self._next_window = number + 1
        return self._pulse_reading(report)

    def sample(self, duration_s: float) -> Reading:
        self._next_window = None
        self._link.begin(Request.TIME, max(1, round(duration_s * self._rate_hz)))
        return self._reading(self._poll(0, lambda report: report.finished > 0))

    def running_totals(self, interval_s: float) -> Iterator[Reading]:
        self._next_window = None
        self._link.begin(Request.TIME)
        while True:
            time.sleep(interval_s)
            yield self._reading(self._poll(0, lambda report: report.window.samples > 0))

    def _armed_window(self) -> int:
        if self._next_window is None:
            raise ReadingError("The probe is not armed. Call arm() before each wait().")
        return self._next_window

    def _poll(
        self, number: int, ready: Callable[[Report], bool], timeout_s: float = float("inf")
    ) -> Report:
        """The first report that is `ready`, or the first that was asked for after the timeout."""
        deadline = time.monotonic() + timeout_s
        while True:
            late = time.monotonic() >= deadline
            if ready(report := self._link.read(number)) or late:
                return report
            time.sleep(_POLL_S)

    def _await_pulse(self, number: int, timeout_s: float) -> Report:
        report = self._poll(
            number, lambda report: report.finished > number or report.state == State.FULL, timeout_s
        )
        if report.finished > number:
            return report
        if report.state == State.FULL:
            raise self._rejection(
                f"had {QUEUE_WINDOWS} windows waiting and measured no more. Read them sooner."
            )
        problem = _TIMEOUT_PROBLEMS.get(report.state, _TRIGGER.missing())
        raise TriggerTimeoutError(f"Within {timeout_s:g} s the {self._link.name} {problem}")

    def _pulse_reading(self, report: Report) -> Reading:
        window, period_s = report.window, 1 / report.rate_hz
        if window.samples < MIN_SAMPLES:
            raise self._rejection(_TRIGGER.short(window.samples * period_s, MIN_SAMPLES * period_s))
        if window.current <= FLOOR_CODE * window.samples:
            raise self._rejection(
                "saw no current above its amplifier's floor. Check that the point replaces the "
                "target's IDD jumper and is the right way round, or choose a larger shunt."
            )
        return self._reading(report)

    def _reading(self, report: Report) -> Reading:
        window, watts_per_code = report.window, VOLTS_PER_CODE * self._amps_per_code
        self._check_flags(window.flags)
        self.last_trace = self._link.trace(window, report.rate_hz, watts_per_code)
        emulated = {"emulated": 1.0} if report.conditions & Condition.EMULATED else {}
        return Reading(
            energy_j=window.power * watts_per_code / report.rate_hz,
            time_s=window.samples / report.rate_hz,
            mean_current_a=window.current / window.samples * self._amps_per_code,
            mean_voltage_v=window.voltage / window.samples * VOLTS_PER_CODE,
            details={"samples": window.samples, **emulated},
        )

    def _check_flags(self, flags: int) -> None:
        if flags & Flag.VOLTAGE_CLIPPED:
            raise self._rejection("clipped at 6 V. The shield cannot measure that rail.")
        if flags & Flag.CURRENT_CLIPPED:
            raise self._rejection(
                f"clipped at {MAX_CODE * self._amps_per_code * 1e3:.3g} mA, its full scale. Move "
                "the jumper to a smaller shunt and change shunt_ohm to match."
            )
        if flags & Flag.OVERRUN:
            raise self._rejection("missed samples. Check that no debugger is halting the probe.")

    def _rejection(self, problem: str) -> ReadingError:
        return ReadingError(f"The {self._link.name} {problem}")
