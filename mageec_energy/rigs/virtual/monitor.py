"""A MAGEEC monitor on a bench: its shield, its cables and the passing of virtual time."""

import heapq
import itertools
import math
import random
import threading
from collections.abc import Callable, Mapping

from mageec_energy.probes.mageec import protocol
from mageec_energy.rigs.virtual.monitor_firmware import MonitorFirmware

_CONVERSION_S = protocol.PAIR_S / 2


class VirtualMonitor:
    """Feed it loads and trigger edges; attach it to a VirtualUsb for the driver to find.

    `shunts_ohm` are the jumpers, by point: 1 ohm unless given. A load beyond a shunt's range
    clips. Time passes only in `advance`, while the driver sleeps, and by `transfer_s` for each
    USB request. The amplifier is ideal.
    """

    def __init__(
        self,
        serial: str = "EE00",
        version: int = 14,
        shunts_ohm: Mapping[int, float] | None = None,
        transfer_s: float = 250e-6,
        seed: int = 0,
    ) -> None:
        self.firmware = MonitorFirmware(version, serial.encode("latin-1"))
        self.shunts_ohm = {1: 1.0, 2: 1.0, 3: 1.0, 4: protocol.OWN_SHUNT_OHM, **(shunts_ohm or {})}
        self.transfer_s = transfer_s
        self.now_s = 0.0
        self.plugged_in = True
        self.accessible = True  # False: the user has no permission to open it
        self.enumeration = 0  # rises whenever the host's handles go stale
        self.request_count = 0
        self.lock = threading.RLock()  # hold it to keep other threads' time out of several steps
        self._loads: dict[int, tuple[float, float]] = {}
        self._dither = random.Random(seed)
        self._order = itertools.count()
        self._timed: list[tuple[float, int, Callable[[], object]]] = []
        self._before_request: dict[int, list[Callable[[], object]]] = {}

    def set_load(self, point: int, voltage_v: float, current_a: float) -> None:
        with self.lock:
            self._loads[point] = (voltage_v, current_a)

    def set_pin(self, pin: str, high: bool) -> None:
        with self.lock:
            self.firmware.set_pin(pin, high)

    def advance(self, duration_s: float) -> None:
        """Let time pass under the present loads. The cost does not grow with `duration_s`."""
        with self.lock:
            end_s = self.now_s + duration_s
            while self._timed and self._timed[0][0] <= end_s:
                due_s, _, action = heapq.heappop(self._timed)
                self._run_until(due_s)
                action()
            self._run_until(end_s)

    def pulse(self, duration_s: float, pin: str = "PA0") -> None:
        """Raise `pin`, let `duration_s` pass and lower it, all before returning."""
        with self.lock:
            self.set_pin(pin, True)
            self.advance(duration_s)
            self.set_pin(pin, False)

    def after(self, delay_s: float, action: Callable[[], object]) -> None:
        """Call `action` once `delay_s` of virtual time has passed, say while the driver waits."""
        with self.lock:
            heapq.heappush(self._timed, (self.now_s + delay_s, next(self._order), action))

    def after_requests(self, count: int, action: Callable[[], object]) -> None:
        """Let `count` more USB requests through, and call `action` just before the next."""
        with self.lock:
            self._before_request.setdefault(self.request_count + count, []).append(action)

    def begin_request(self) -> None:
        """What happens before each USB request reaches the firmware."""
        with self.lock:
            self.advance(self.transfer_s)
            for action in self._before_request.pop(self.request_count, []):
                action()
            self.request_count += 1

    def unplug(self) -> None:
        with self.lock:
            self.plugged_in = False
            self.enumeration += 1

    def plug_in(self, power_cycled: bool = True) -> None:
        """Also stands for the reset button. If only the data cable was out, a hang remains."""
        with self.lock:
            if power_cycled:
                old = self.firmware
                self.firmware = MonitorFirmware(old.version, old.serial)
                self.firmware.high_pins = old.high_pins
            self.plugged_in = True
            self.bus_reset()

    def bus_reset(self, noticed: bool = True) -> None:
        """Reset the USB bus. Unless `noticed`, the host's handles go on working."""
        with self.lock:
            self.firmware.bus_reset()
            self.enumeration += noticed

    def hang(self) -> None:
        """Stop answering, as after an ADC overrun, until `plug_in`."""
        self.firmware.hung = True

    def _run_until(self, end_s: float) -> None:
        count = int(end_s / _CONVERSION_S) - int(self.now_s / _CONVERSION_S)
        self.now_s = max(self.now_s, end_s)
        if count > 0 and self.firmware.converting:
            self._convert_dithered(count)

    def _convert_dithered(self, count: int) -> None:
        """An input of 100.3 codes reads 101 for 30% of the time, as noise makes a real one do."""
        exact = {point: self._exact_codes(point) for point in self._loads}
        fractions = sorted({code % 1 for codes in exact.values() for code in codes} | {1.0})
        jitter, done = self._dither.random(), 0
        for fraction in fractions:
            until = min(count, int(fraction * count + jitter))
            if until > done:
                rounded = {
                    point: (_round_up_from(voltage, fraction), _round_up_from(current, fraction))
                    for point, (voltage, current) in exact.items()
                }
                self.firmware.convert(until - done, rounded)
                done = until

    def _exact_codes(self, point: int) -> tuple[float, float]:
        voltage_v, current_a = self._loads[point]
        return (
            _clip(voltage_v / protocol.VOLTS_PER_CODE),
            _clip(current_a * self.shunts_ohm[point] / protocol.SHUNT_VOLTS_PER_CODE),
        )


def _clip(code: float) -> float:
    return min(max(code, 0.0), protocol.MAX_CODE)


def _round_up_from(code: float, fraction: float) -> int:
    return math.floor(code) + (code % 1 >= fraction)
