"""What every energy probe offers. Drivers are context managers that leave the target safe."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True)
class Reading:
    """Totals over one window, in true SI units."""

    energy_j: float
    time_s: float
    mean_current_a: float
    mean_voltage_v: float
    # Instrument-specific facts worth keeping with the run, such as a count of range switches.
    details: dict[str, float] = field(default_factory=dict)

    @property
    def mean_power_w(self) -> float:
        return self.energy_j / self.time_s


class Probe(Protocol):
    """Measures energy between the target raising and lowering its trigger pin."""

    @property
    def min_window_s(self) -> float:
        """The shortest window that this probe measures well."""

    def arm(self) -> None:
        """Forget earlier pulses and watch the trigger. Call it while the target is held."""

    def wait(self, timeout_s: float) -> Reading:
        """Return the one window since `arm`.

        Raises TriggerTimeoutError if none ends in time, ReadingError if it cannot be trusted,
        and DeviceError if the instrument is lost.
        """

    def sample(self, duration_s: float) -> Reading:
        """Measure for about `duration_s` from now, ignoring the trigger."""

    def running_totals(self, interval_s: float) -> Iterator[Reading]:
        """Start now, and yield the totals since then every `interval_s`, without a gap."""
