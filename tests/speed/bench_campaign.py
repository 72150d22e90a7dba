"""A whole campaign against a bare loop of gcc and objcopy over the same builds.

python -m tests.speed.bench_campaign [BUILDS]     (2,000 unless given; 100 flag sets a program)
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median

from mageec_energy import dataset
from mageec_energy.boards import find_board
from mageec_energy.flags.syntax import BASELINES
from mageec_energy.programs.find import bundled_programs
from mageec_energy.toolchain.parallel import available_cores
from tests.speed.cost import command, cost_of, timed
from tests.toolchain.plain_build import PlainBuild

SETS = 100
OURS = [sys.executable, "-m", "mageec_energy"]


def campaign(programs, output, cache):
    words = ["measure", "--board=stm32f0", "--emulate", f"--samples={SETS - len(BASELINES)}"]
    source = command(*words, "-o", output, *(program.name for program in programs))
    return cost_of(source, output.parent, MAGEEC_CACHE_DIR=cache)


def bare_loop(plain, builds):
    def build(pair):
        with suppress(subprocess.CalledProcessError):
            plain.build(*pair)

    with ThreadPoolExecutor(available_cores()) as pool:
        list(pool.map(build, builds))


def print_help():
    subprocess.run([*OURS, "--help"], stdout=subprocess.DEVNULL, check=True)


def main():
    count = max(1, (int(sys.argv[1]) if sys.argv[1:] else 2000) // SETS)
    everything = bundled_programs()
    programs = everything[:: len(everything) // count][:count]
    some = programs[: max(1, count // 4)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Also has numba compile the emulator, which happens once for an installation.
        small = campaign(some, folder / "small.h5", folder / "small")
        cold = campaign(programs, folder / "cold.h5", folder / "cache")
        warm = campaign(programs, folder / "warm.h5", folder / "cache")

        # The bare loop has no time limit, so it is spared the builds on which GCC hangs.
        runs, by_name = dataset.load(folder / "cold.h5").runs, {p.name: p for p in programs}
        ended = runs[~runs["reason"].str.contains("stopped at its limit")]
        builds = [(by_name[p], flags) for p, flags in ended[["program", "flags"]].to_numpy()]
        plain = PlainBuild(find_board("stm32f0"), folder)
        bare = timed(lambda: bare_loop(plain, builds))
    helps = [timed(print_help) for _ in range(9)]

    cores = available_cores()
    print(f"{len(runs):,} builds of {count} programs on {cores} cores")
    print(f"{len(runs) - len(builds)} hung GCC, which counts against the campaign alone")
    print(f"{'':22}{'CPU s':>8}{'wall s':>8}{'cores':>7}")
    for label, cost in {"gcc + objcopy": bare, "cold cache": cold, "warm cache": warm}.items():
        busy = cost.cpu_s / cost.wall_s
        print(f"{label:22}{cost.cpu_s:8.1f}{cost.wall_s:8.1f}{busy:7.2f}")
    print(f"cold / bare, CPU      {cold.cpu_s / bare.cpu_s:8.2f}   target: at most 1")
    print(f"cold / warm, CPU      {cold.cpu_s / warm.cpu_s:8.1f}   target: at least 10")
    print(f"cold / warm, wall     {cold.wall_s / warm.wall_s:8.1f}")
    print(
        f"peak MB               {cold.peak_mb:8.0f}   target: under 500, and flat "
        f"({small.peak_mb:.0f} at {len(some) * SETS:,} builds)"
    )
    cpu_s, wall_s = median(c.cpu_s for c in helps), median(c.wall_s for c in helps)
    print(f"--help                {cpu_s:8.2f}{wall_s:8.2f}   target: under 0.3 s")


if __name__ == "__main__":
    main()
