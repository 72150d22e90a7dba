"""Use any probe by itself, with nothing flashed: one pulse, or a running total."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass

from mageec_energy.errors import InputError
from mageec_energy.probes.base import Reading
from mageec_energy.probes.mageec.readings import point_details, point_readings
from mageec_energy.probes.settings import ProbeSettings
from mageec_energy.probes.streaming.probe import StreamingProbe

MAX_SECONDS = 30 * 86_400
# A start pulse looks like an end pulse, and here nothing holds the target while the probe is armed.
# So the gap between two windows could pass for one, unless a third pulse is waited for.
THIRD_PULSE_S = 2.0


@dataclass(frozen=True)
class Update:
    total: Reading  # since the start
    latest: Reading  # since the update before


def read_pulse(
    settings: ProbeSettings, timeout_s: float = 60, on_armed: Callable[[], None] = lambda: None
) -> Reading:
    """Wait for the target to raise and lower its trigger pin, and return that window."""
    _check_seconds("timeout", timeout_s)
    settings.check_triggerable()
    with settings.open() as probe:
        if isinstance(probe, StreamingProbe) and settings.wants_pulses():
            probe.arm(THIRD_PULSE_S)
            timeout_s += THIRD_PULSE_S
        else:
            probe.arm()
        on_armed()
        return probe.wait(timeout_s)


def read_for(settings: ProbeSettings, duration_s: float) -> Reading:
    """Measure for about `duration_s` from now, ignoring the trigger."""
    _check_seconds("duration", duration_s)
    with settings.open() as probe:
        return probe.sample(duration_s)


def watch(
    settings: ProbeSettings, interval_s: float = 0.1, duration_s: float | None = None
) -> Generator[Update, None, None]:
    """Yield an update every `interval_s`, for `duration_s` or until closed."""
    _check_seconds("interval", interval_s)
    if duration_s is not None:
        _check_seconds("duration", duration_s)
    with settings.open() as probe:
        before = None
        for total in probe.running_totals(interval_s):
            if before is None or total.time_s > before.time_s:  # a stream can come in bursts
                yield Update(total, _since(total, before) if before else total)
                before = total
            if total.time_s >= (duration_s or math.inf) - interval_s / 2:
                return


def _since(now: Reading, then: Reading) -> Reading:
    time_s, earlier = now.time_s - then.time_s, point_readings(then)
    points = {point: _since(part, earlier[point]) for point, part in point_readings(now).items()}
    return Reading(
        now.energy_j - then.energy_j,
        time_s,
        (now.mean_current_a * now.time_s - then.mean_current_a * then.time_s) / time_s,
        (now.mean_voltage_v * now.time_s - then.mean_voltage_v * then.time_s) / time_s,
        point_details(points),
    )


def _check_seconds(name: str, seconds: float) -> None:
    if not 0.001 <= seconds <= MAX_SECONDS:
        raise InputError(f"The {name} cannot be {seconds:g} s. Give 0.001 to {MAX_SECONDS:,} s.")
