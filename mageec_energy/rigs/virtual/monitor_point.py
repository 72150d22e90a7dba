"""What the stock monitor firmware keeps for one measurement point."""

from collections import deque
from dataclasses import dataclass, field

from mageec_energy.probes.mageec import protocol


@dataclass
class Sums:
    power: int = 0
    pairs: int = 0
    current: int = 0
    voltage: int = 0
    peak_power: int = 0
    peak_voltage: int = 0
    peak_current: int = 0


def _empty_ring() -> deque[int]:
    return deque([0] * protocol.LATEST_PAIRS, maxlen=protocol.LATEST_PAIRS)


@dataclass
class Point:
    trapezoids: bool
    adc: int | None = None
    trigger_port: str | None = None
    trigger_line: int | None = None
    running: bool = False
    run_count: int = 0
    sums: Sums = field(default_factory=Sums)
    # Starting a run does not clear this, which is how a stop in mid-pair spoils the next run.
    expects_current: bool = False
    _last_power: int = 0
    _voltages: deque[int] = field(default_factory=_empty_ring)
    _currents: deque[int] = field(default_factory=_empty_ring)

    def take(self, code: int) -> None:
        """One conversion, whatever channel it really came from."""
        if self.expects_current:
            self._currents.append(code)
            self._add(1, self._voltages[-1], code)
        else:
            self._voltages.append(code)
        self.expects_current = not self.expects_current

    def take_pairs(self, count: int, voltage: int, current: int) -> None:
        """The same as 2 x `count` calls of `take`, starting with a voltage."""
        remembered = min(count, protocol.LATEST_PAIRS)
        self._voltages.extend([voltage] * remembered)
        self._currents.extend([current] * remembered)
        self._add(count, voltage, current)

    def totals_reply(self) -> bytes:
        sums = self.sums
        peaks = sums.peak_power, sums.peak_voltage, sums.peak_current
        return protocol.TOTALS.pack(
            sums.power, self._ticks, *peaks, sums.pairs % 2**32, sums.current, sums.voltage
        )

    def latest_reply(self) -> bytes:
        rings = self._voltages, self._currents
        means = (sum(ring) // protocol.LATEST_PAIRS for ring in rings)
        return protocol.LATEST.pack(*(ring[-1] for ring in rings), *means, self._ticks)

    @property
    def _ticks(self) -> int:
        return self.sums.pairs * protocol.TICKS_PER_PAIR

    def _add(self, count: int, voltage: int, current: int) -> None:
        sums, power = self.sums, voltage * current
        if not self.trapezoids:
            sums.power += power
        elif sums.pairs:
            sums.power += (power + self._last_power) // 2
        sums.power += (count - 1) * power
        self._last_power = power
        sums.pairs += count
        sums.voltage += count * voltage
        sums.current += count * current
        sums.peak_power = max(sums.peak_power, power)
        sums.peak_voltage = max(sums.peak_voltage, voltage)
        sums.peak_current = max(sums.peak_current, current)
