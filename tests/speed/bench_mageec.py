"""Host time and error of the MAGEEC driver on the virtual monitor, beside pyenergy's formula.

python -m tests.speed.bench_mageec
"""

import random
import time

from mageec_energy.probes.mageec import MageecSettings, protocol
from mageec_energy.rigs.virtual.monitor import VirtualMonitor
from mageec_energy.rigs.virtual.usb_bus import VirtualUsb

WINDOWS = 2000
SETTINGS = MageecSettings(serial="EE00", points=[{"point": 1, "shunt_ohm": 1.0}])


def pyenergy_joules(monitor):
    """What pyenergy 0.1rc13 makes of the same totals."""
    power_sum = monitor.firmware.points[1].sums.power
    return power_sum * protocol.VOLTS_PER_CODE * protocol.SHUNT_VOLTS_PER_CODE * 500 / 42e6


def bench(window_s):
    monitor, chance = VirtualMonitor(), random.Random(0)
    feed_s = driver_s = our_error = their_error = 0.0
    with VirtualUsb(monitor).installed(), SETTINGS.open() as probe:
        requests_before = monitor.request_count
        for _ in range(WINDOWS):
            current_a, duration_s = chance.uniform(0.001, 0.05), window_s * chance.uniform(1, 1.1)
            monitor.set_load(1, 3.3, current_a)
            started = time.process_time()
            probe.arm()
            armed = time.process_time()
            monitor.pulse(duration_s)
            fed = time.process_time()
            energy_j = probe.wait(1).energy_j
            driver_s += time.process_time() - fed + armed - started
            feed_s += fed - armed
            true_j = 3.3 * current_a * duration_s
            our_error = max(our_error, abs(energy_j / true_j - 1))
            their_error = max(their_error, abs(pyenergy_joules(monitor) / true_j - 1))
        requests = (monitor.request_count - requests_before) / WINDOWS
    print(
        f"{window_s:4g} s windows: worst error {our_error:.4%} (pyenergy's formula "
        f"{their_error:.4%}); CPU per window: driver {driver_s / WINDOWS * 1e3:.3f} ms for "
        f"{requests:g} requests, feeding the load {feed_s / WINDOWS * 1e3:.3f} ms"
    )


if __name__ == "__main__":
    bench(0.05)
    bench(1)
