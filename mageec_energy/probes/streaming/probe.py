"""The Probe interface over any stream of samples."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from mageec_energy.errors import ReadingError, TriggerTimeoutError
from mageec_energy.probes.base import Reading
from mageec_energy.probes.streaming.clock import StreamClock, Timing
from mageec_energy.probes.streaming.reader import Reader
from mageec_energy.probes.streaming.samples import CHECK_THE_LINK, Loss, Samples
from mageec_energy.probes.streaming.window import (
    GUARD_S,
    TimedWindow,
    Trigger,
    TriggeredWindow,
    Window,
)
from mageec_energy.probes.trace import Trace

PATIENCE_S = 2.0  # a stream that stays behind the clock for this long has lost samples
_LATENCY_S = 0.005  # from a sample to its earliest arrival
_BEHIND = f"delivered fewer samples than the clock allows, so some were lost. {CHECK_THE_LINK}"


@dataclass(frozen=True)
class Instrument:
    """What a driver tells StreamingProbe."""

    name: str
    read: Callable[[], list[Samples | Loss]]  # returns within a moment, empty if need be
    timing: Timing
    trigger: Trigger
    min_window_s: float
    min_current_a: float = -math.inf  # a triggered window that averages less is refused
    details: dict[str, float] = field(default_factory=dict)  # added to every reading


class StreamingProbe:
    """Reads all the time between entering and leaving, and keeps only the open window."""

    def __init__(self, instrument: Instrument) -> None:
        self.min_window_s = instrument.min_window_s
        self.last_trace: Trace | None = None
        self._instrument = instrument
        self._clock = StreamClock(instrument.timing)
        self._reader = Reader(instrument.name, instrument.read, self._consume)
        self._window: Window | None = None
        self._finished_at: float | None = None
        self._confirmed = False

    def __enter__(self) -> Self:
        self._reader.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.__exit__()

    def arm(self, guard_s: float = GUARD_S) -> None:
        """The window counts only if the trigger then stays still for `guard_s`."""
        self._begin(TriggeredWindow(self._instrument.trigger, guard_s))

    def wait(self, timeout_s: float) -> Reading:
        window = self._window
        if not isinstance(window, TriggeredWindow):
            raise ReadingError("The probe is not armed. Call arm() before each wait().")
        if not self._reader.wait_until(lambda: window.finished or window.problem, timeout_s):
            self._catch_up()  # the end may be among the samples still on their way
            if not (window.finished or window.problem):
                self._window = None
                raise TriggerTimeoutError(
                    f"Within {timeout_s:g} s the {self._instrument.name} {window.timeout_problem()}"
                )
        reading = self._end(window)
        if reading.mean_current_a < self._instrument.min_current_a:
            raise ReadingError(
                f"The {self._instrument.name} read {reading.mean_current_a * 1e3:.3f} mA, too "
                "little for a running target. Check that the target has no other supply; if it "
                "really draws so little, lower min_current_a in the rig file."
            )
        return reading

    def sample(self, duration_s: float) -> Reading:
        window = TimedWindow(duration_s)
        self._begin(window)
        return self._end(window)

    def running_totals(self, interval_s: float) -> Iterator[Reading]:
        window = TimedWindow(math.inf)
        self._begin(window)
        while True:
            self._reader.wait_until(lambda: window.problem, interval_s)
            if not window.problem:
                self._catch_up()
            yield self._result(window)

    def _begin(self, window: Window) -> None:
        self._window = None
        in_step = self._catch_up() or self._catch_up()  # the first may find an earlier loss
        with self._reader.lock:
            self._window, self._finished_at, self._confirmed = window, None, False
            if not in_step:
                window.reject(_BEHIND)

    def _end(self, window: Window) -> Reading:
        self._reader.wait_until(lambda: self._confirmed or window.problem)
        self._window = None
        return self._result(window)

    def _result(self, window: Window) -> Reading:
        with self._reader.lock:
            if window.problem:
                raise ReadingError(f"The {self._instrument.name} {window.problem}")
            self.last_trace = window.trace()
            reading = window.reading()
        return replace(reading, details=reading.details | self._instrument.details)

    def _catch_up(self) -> bool:
        """Wait for everything sampled until now. If some never comes, the open window is void."""
        timing = self._instrument.timing
        target = time.perf_counter() + timing.jitter_s + _LATENCY_S
        patience_s = PATIENCE_S + timing.warm_up_s
        if self._reader.wait_until(lambda: self._clock.in_step_at >= target, patience_s):
            return True
        with self._reader.lock:
            self._clock.restart()
            if self._window:
                self._window.reject(_BEHIND)
        return False

    def _consume(self, items: list[Samples | Loss]) -> bool:
        now, window = time.perf_counter(), self._window
        for item in items:
            if isinstance(item, Loss):
                self._clock.restart()
                if window:
                    window.reject(item.reason)
            else:
                self._clock.note(len(item) * item.period_s, now)
                if window:
                    window.add(item)
        if window and window.finished and not (self._confirmed or window.problem):
            self._confirm(window, now)
        return any(isinstance(item, Samples) for item in items)

    def _confirm(self, window: Window, now: float) -> None:
        """A finished window is whole if the stream gets back in step after it."""
        self._finished_at = self._finished_at or now
        if self._clock.in_step_at >= self._finished_at:
            self._confirmed = True
        elif now - self._finished_at > PATIENCE_S:
            self._clock.restart()
            window.reject(_BEHIND)
