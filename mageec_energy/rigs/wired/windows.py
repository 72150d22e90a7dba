"""Measure a rehearsed window on the board, and take only a reading that can be trusted."""

import math
from dataclasses import replace

from mageec_energy.errors import ReadingError
from mageec_energy.probes.base import Reading
from mageec_energy.results import Status
from mageec_energy.rigs.base import Outcome
from mageec_energy.rigs.mailbox import MAX_COUNTED_CYCLES
from mageec_energy.rigs.wired.harness import await_answer, submit
from mageec_energy.rigs.wired.link import Link
from mageec_energy.rigs.wired.recipe import Window, same_answer
from mageec_energy.toolchain.image import Image

ATTEMPTS = 5
# The harness waits while the debug logic powers down: at first, and on the slowest host.
SETTLE_S, _LONGEST_SETTLE_S = 0.05, 1.6
_PULSE_S = 20e-6
_FEWEST_CYCLES_PER_LOOP = 3  # of the harness's delay loop; a Cortex-M0 takes 4
# Windows of the same cycles, a moment apart, are this close in length.
_SAME_LENGTH = 0.005
# ST allows the internal oscillators about 4% over their temperature range.
_CLOCK_TOLERANCE = 0.1


class Rejected(Exception):
    """One window gave no figures, for the reason in `outcome`."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.reason)
        self.outcome = outcome


class Windows:
    """Remembers what one rig's windows have shown: its clock's error, and its host's speed."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._settle_s = SETTLE_S
        self._slowness = 1.0
        self._previous: tuple[Image, Window, float] | None = None

    def measure(self, image: Image, window: Window) -> Reading:
        """Raises Rejected if no attempt gives a sound reading."""
        attempts_left = ATTEMPTS
        while True:
            try:
                reading = self._link.run(image, lambda: self._take(image, window))
                if reading:
                    self._check_length(image, window, reading.time_s)
                    return reading
            except ReadingError as error:  # the link has tried again already
                raise Rejected(Outcome(Status.BAD_READING, str(error))) from error
            except Rejected:
                if not (attempts_left := attempts_left - 1):
                    raise

    def _take(self, image: Image, window: Window) -> Reading | None:
        """None if the host was too slow to have debug power off in time, and now allows longer."""
        link, settle_s = self._link, self._settle_s
        pulse_loops = self._loops(_PULSE_S) if link.settings.probe.wants_pulses() else 0
        request = replace(
            window.request, settle_loops=self._loops(settle_s), pulse_loops=pulse_loops
        )
        limit_s = 2 * (settle_s + window.expected.run_s) + 0.5
        submit(link, request)
        try:
            link.probe.arm()
        except ReadingError as error:  # such as a probe that has just restarted
            raise Rejected(Outcome(Status.BAD_READING, str(error))) from error
        started_s = link.host.monotonic()
        link.chip.flasher.release()
        in_time = link.host.monotonic() - started_s < settle_s
        reading, problem = None, "this computer is too slow to power the debug logic down in time"
        try:
            reading = link.probe.wait(limit_s)
        except ReadingError as error:
            problem = str(error)
        link.chip.flasher.attach()
        answer = await_answer(link, image, request, started_s, limit_s)
        if not same_answer(window.expected, answer):
            reason = (
                f"returned {answer.result} with verdict {answer.verdict} when measured, but "
                f"{window.expected.result} with {window.expected.verdict} when checked"
            )
            raise Rejected(answer.failure or Outcome(Status.WRONG_RESULT, reason))
        if not in_time and settle_s < _LONGEST_SETTLE_S:
            self._settle_s *= 2
            return None
        if not (reading and in_time):
            raise Rejected(Outcome(Status.BAD_READING, problem))
        self._settle_s = max(SETTLE_S, 0.95 * settle_s)  # one busy moment must not cost days
        return reading

    def _check_length(self, image: Image, window: Window, time_s: float) -> None:
        """A window must last as long as its cycles do, or else as long as the one before it."""
        previous, self._previous = self._previous, (image, window, time_s)
        likely_s = [previous[2]] if previous and previous[:2] == (image, window) else []
        nominal_s = None
        if window.expected.cycles != MAX_COUNTED_CYCLES:
            nominal_s = window.expected.cycles / self._link.board.clock_hz
            likely_s.append(nominal_s * self._slowness)
        if nominal_s and abs(time_s / nominal_s - 1) > _CLOCK_TOLERANCE:
            problem = f"the window lasted {time_s:.4g} s, but its cycles take {nominal_s:.4g} s"
        elif not any(math.isclose(time_s, one_s, rel_tol=_SAME_LENGTH) for one_s in likely_s):
            problem = "no two windows were of the same length"
        else:
            self._slowness = time_s / nominal_s if nominal_s else self._slowness
            return
        remedy = "check the trigger wire, and that the program leaves the clock and that pin alone"
        raise Rejected(Outcome(Status.BAD_READING, f"{problem}; {remedy}"))

    def _loops(self, duration_s: float) -> int:
        return math.ceil(duration_s * self._link.board.clock_hz / _FEWEST_CYCLES_PER_LOOP)
