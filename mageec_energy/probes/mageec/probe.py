"""Triggered and manual windows on some points of a monitor."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from mageec_energy.errors import DeviceError, ReadingError, TriggerTimeoutError
from mageec_energy.probes.base import Reading
from mageec_energy.probes.mageec.discovery import open_monitor
from mageec_energy.probes.mageec.monitor import Monitor
from mageec_energy.probes.mageec.readings import check_pulse, combine
from mageec_energy.probes.mageec.totals import Totals, decode_totals

_POLL_S = (0.001, 0.01)  # the pause between polls grows from the first to the second
_LIVE_READ_TRIES = 20


class MageecProbe:
    """One rig's share of a monitor: its points, their shunts and its trigger pin."""

    min_window_s = 0.05  # an edge is placed to within one 12 us pair, 0.024% of this

    def __init__(self, monitor: Monitor, shunts_ohm: Mapping[int, float], pin: str) -> None:
        self._monitor = monitor
        self._shunts_ohm = dict(shunts_ohm)
        self._points = tuple(shunts_ohm)
        self._pin = pin
        self._trigger_is_set = False
        self._changes_when_armed: int | None = None

    def arm(self) -> None:
        monitor = self._monitor
        # Setting the trigger anew undoes an unnoticed USB reset, but may cost another rig an
        # edge; beside other rigs it is set again only after a timeout.
        alone = monitor.points_in_use == set(self._points)
        for point in self._points:
            if alone or not self._trigger_is_set:
                monitor.set_trigger(point, self._pin)
            monitor.stop(point)  # a pin that floated while the target was flashed may have run it
            monitor.clear_run_count(point)
        self._trigger_is_set = True
        self._changes_when_armed = monitor.trigger_changes

    def wait(self, timeout_s: float) -> Reading:
        changes, self._changes_when_armed = self._changes_when_armed, None
        if changes is None:
            raise ReadingError("The probe is not armed. Call arm() before each wait().")
        self._await_fall(timeout_s)
        totals = self._finished_totals()
        if self._monitor.trigger_changes != changes:
            raise ReadingError(
                f"Another rig changed a trigger of monitor {self._monitor.serial} during the "
                "window, which can hide an edge. Measure again."
            )
        reading = combine(totals)
        check_pulse(totals, self._pin)
        return reading

    def sample(self, duration_s: float) -> Reading:
        self._start_by_hand()
        self._monitor.bus.sleep(duration_s)
        self._check_still_running()
        for point in self._points:
            self._monitor.stop(point)
        return combine(self._finished_totals())

    def running_totals(self, interval_s: float) -> Iterator[Reading]:
        self._start_by_hand()
        while True:
            self._monitor.bus.sleep(interval_s)
            totals = {point: self._live_totals(point) for point in self._points}
            self._check_still_running()
            yield combine(totals)

    def idle(self) -> None:
        """Leave the points stopped and without a trigger."""
        self._changes_when_armed = None
        for point in self._points:
            if self._trigger_is_set:
                self._monitor.remove_trigger(point)
            self._monitor.stop(point)
            self._monitor.clear_run_count(point)
        self._trigger_is_set = False

    def _start_by_hand(self) -> None:
        self.idle()  # an edge on a leftover trigger would end the run
        for point in self._points:
            self._monitor.start(point)

    def _check_still_running(self) -> None:
        if not all(map(self._monitor.is_running, self._points)):
            raise ReadingError(
                f"Monitor {self._monitor.serial} stopped by itself, as it does after a USB reset. "
                "Measure again."
            )

    def _await_fall(self, timeout_s: float) -> None:
        monitor, clock = self._monitor, self._monitor.bus
        deadline, pause_s = clock.monotonic() + timeout_s, _POLL_S[0]
        while True:
            left_s = deadline - clock.monotonic()  # taken first, so the last poll is after it
            if monitor.run_count(self._points[0]):
                return
            if left_s <= 0:
                break
            clock.sleep(min(pause_s, left_s))
            pause_s = min(2 * pause_s, _POLL_S[1])
        where = f"{self._pin} of monitor {monitor.serial}"
        if monitor.is_running(self._points[0]):
            raise TriggerTimeoutError(
                f"{where} rose but did not fall within {timeout_s:g} s. The program may have hung "
                "or need longer, or the wire may be touching a supply."
            )
        self.idle()  # if a USB reset took the trigger, the next arm() sets it again
        raise TriggerTimeoutError(
            f"{where} did not rise within {timeout_s:g} s. Check the wire from the target's "
            "trigger pin, that the boards share a ground, and that the program drives that pin "
            "low and then high."
        )

    def _finished_totals(self) -> dict[int, Totals]:
        """A point holds one result, which the next rising edge wipes, so check on both sides."""
        self._check_one_run()
        replies = [self._monitor.totals(point) for point in self._points]
        # After a USB reset a point reads as idle while its ADC goes on adding to the totals.
        steady = replies == [self._monitor.totals(point) for point in self._points]
        self._check_one_run()
        if not steady:
            raise ReadingError(
                f"The totals of monitor {self._monitor.serial} kept growing after the window, as "
                "they do after a USB reset. Measure again."
            )
        return dict(zip(self._points, map(self._decode, self._points, replies), strict=True))

    def _check_one_run(self) -> None:
        for point in self._points:
            # In this order, a pulse that ends between the two requests is still seen.
            if self._monitor.is_running(point) or self._monitor.run_count(point) != 1:
                raise ReadingError(
                    f"Point {point} of monitor {self._monitor.serial} did not see exactly one "
                    f"pulse on {self._pin}. The program must pulse it once; if it does, pull "
                    f"{self._pin} down with 10 kohm so that it cannot float."
                )

    def _live_totals(self, point: int) -> Totals:
        """The firmware copies live totals with interrupts on, so a reply can mix two moments.

        Most mixtures are off by one pair. One that splits a 64-bit sum as it carries is off by
        2**32, and so is out of order with the reply before or after it.
        """
        for _ in range(_LIVE_READ_TRIES):
            with suppress(ReadingError):
                first, second, third = (
                    self._decode(point, self._monitor.totals(point)) for _ in range(3)
                )
                if first.precedes(second) and second.precedes(third):
                    return second
        raise ReadingError(
            f"Monitor {self._monitor.serial} keeps sending inconsistent totals. "
            "Check that it runs stock firmware."
        )

    def _decode(self, point: int, reply: bytes) -> Totals:
        return decode_totals(reply, self._monitor.version, self._shunts_ohm[point])


@contextmanager
def open_probe(serial: str, shunts_ohm: Mapping[int, float], pin: str) -> Iterator[MageecProbe]:
    with open_monitor(serial, tuple(shunts_ohm)) as monitor:
        probe = MageecProbe(monitor, shunts_ohm, pin)
        try:
            yield probe
        finally:
            with suppress(DeviceError):  # a lost monitor is cleaned up when it is next opened
                probe.idle()
