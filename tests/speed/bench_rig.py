"""Host time for one measurement on the virtual rig: `python -m tests.speed.bench_rig`.

Windows pass in virtual time and the image is already in flash, so what is timed is the host's
work and sleeps, plus the simulation of chip and monitor, which a real rig does not need.
"""

import statistics
import time
from functools import partial

from mageec_energy.boards import find_board
from mageec_energy.programs.find import find_programs
from mageec_energy.rigs.virtual.bench import virtual_bench
from mageec_energy.rigs.wired.rig import open_wired
from mageec_energy.toolchain.builder import Builder

MEASUREMENTS = 100
TARGET_MS = 50


def report(label, action, count):
    walls_s, cpu_start_s = [], time.process_time()
    for _ in range(count):
        start_s = time.perf_counter()
        action()
        walls_s.append(time.perf_counter() - start_s)
    cpu_ms = 1e3 * (time.process_time() - cpu_start_s) / count
    wall_ms = 1e3 * statistics.median(walls_s)
    print(f"{label:44}{wall_ms:7.1f} ms wall (median){cpu_ms:7.1f} ms CPU of this process")


def main():
    builder, (program,) = Builder(find_board("stm32f0")), find_programs(["sha256"])
    build = partial(builder.build, builder.snapshot(program))
    image = build("-O2")
    with virtual_bench() as (virtual,), open_wired({virtual.name: virtual.settings}) as rig:
        (station,) = rig.stations
        screen = station.screen_for(program, build)
        _, recipe = screen.examine(image)
        reading = station.measure(image, recipe)
        report("One measurement", lambda: station.measure(image, recipe), MEASUREMENTS)
        report("Checking a build, off the board", lambda: screen.examine(image), MEASUREMENTS)
        drawn_j = virtual.target.windows[0].energy_j
    error = reading.energy_j * recipe.work.request.calls / drawn_j - 1
    print(f"Target: {TARGET_MS} ms a measurement. Energy against what the load drew: {error:+.3%}.")
    print("platformrun starts a debug server and GDB for every run, and sleeps 300 ms more.")


if __name__ == "__main__":
    main()
