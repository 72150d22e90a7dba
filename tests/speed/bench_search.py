"""Energy reached against builds spent, for `tune` and its peers. Needs `pip install opentuner`.

Every method builds through the same compiler, emulator and checks, and a flag set that it has
tried before costs it nothing. Finished curves are kept in --work, so a run can be resumed.
"""

import argparse
import json
import math
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np

from mageec_energy import dataset
from mageec_energy.boards import find_board
from mageec_energy.errors import BuildError
from mageec_energy.features.profile import profile
from mageec_energy.flags.space import read_flag_space
from mageec_energy.flags.syntax import parse_flags
from mageec_energy.programs.find import bundled_programs
from mageec_energy.rigs.emulated import EmulatedRig
from mageec_energy.search.history import History, OutOfBuilds, Trial
from mageec_energy.search.knowledge import Knowledge
from mageec_energy.search.search import Search
from mageec_energy.toolchain.builder import Builder
from tests.speed import search_peers

BUILDS, SHORT_BUILDS = 300, 60
# Compiles that `tune` makes outside its budget: the -O0 reference, and two for features.
EXTRA_COMPILES = 3
# The search's constants were chosen on these, so they are not used to judge it.
DEVELOPMENT = {
    *("fir_q15", "dijkstra", "heap_sort", "pid_loop", "nmea_parser", "rc4", "packbits"),
    *("glob_match", "robin_hood_map", "floyd_steinberg", "walsh_despread", "cobs_framing"),
    *("number_to_words", "midi_stream_parser", "plc_instruction_list", "cic_decimator", "xxtea"),
    *("base64_pem", "grid_pll", "crc32", "perceptron_int8", "floyd_warshall", "rotozoom_rgb565"),
    *("earliest_deadline_first", "wavelet_lifting", "rabin_chunker", "marzullo_vote"),
    *("bloom_filter", "rk4_projectile", "range_coder", "eytzinger_search", "quadrature_decoder"),
    "characteristic_polynomial",
}
PEERS = {
    "OpenTuner, switches": partial(search_peers.opentuner_search, switches_only=True),
    "OpenTuner, whole space": partial(search_peers.opentuner_search, switches_only=False),
    "random": search_peers.random_search,
    "Combined Elimination": search_peers.combined_elimination,
}
OURS = {"tune": BUILDS, "tune, budget 60": SHORT_BUILDS}


def chosen_programs():
    """The shortest other program of each family, since the run takes 90,000 builds."""
    programs = [program for program in bundled_programs() if program.name not in DEVELOPMENT]
    programs.sort(key=lambda program: -sum(path.stat().st_size for path in program.sources))
    return list({program.family: program for program in programs}.values())


@cache
def tools():
    builder = Builder(find_board("stm32f0"))
    return builder, read_flag_space(builder.compiler, builder.board.cpu_flags)


def search(method, program, seed):
    """The best energy after each build, as a share of -O3's, and the best set."""
    builder, space = tools()
    snapshot = builder.snapshot(program)
    meter = EmulatedRig(builder.board).meter_for(program, partial(builder.build, snapshot))

    def build(flags):
        try:
            image = builder.build(snapshot, flags)
        except BuildError:
            return Trial(flags, math.inf)
        energy_j = meter.measure(image, 1)[0].figures.get("energy_j", math.inf)
        return Trial(flags, math.log(energy_j), image.sha256)

    if method in OURS:
        history = History(build, OURS[method] - EXTRA_COMPILES)
        knowledge = Knowledge(dataset.load(), "energy_j", without_families=[program.family])
        Search(space, knowledge.prior_for(profile(snapshot, builder).features), history, seed).run()
    else:
        history = History(build, BUILDS)
        with suppress(OutOfBuilds):
            history.trial("-O3")
            PEERS[method](space, lambda flags: history.trial(flags).cost, seed)
    costs = [trial.cost for trial in history.trials.values()]
    costs = costs[:1] * (EXTRA_COMPILES if method in OURS else 0) + costs
    curve = np.exp(np.minimum.accumulate(costs + costs[:1] * (BUILDS - len(costs))) - costs[0])
    return {"curve": curve.tolist(), "flags": history.best.flags}


def kept_search(work, task):
    method, program, seed = task
    path = work / f"{method} {program.name} {seed}.json"
    if not path.exists():
        path.write_text(json.dumps(search(method, program, seed)))
    return json.loads(path.read_text())


def plot(curves, path):
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for method, curve in curves.items():
        if method != "tune, budget 60":
            axes.plot(range(1, BUILDS + 1), curve, label=method, lw=2.5 if method in OURS else 1.2)
    axes.set(xlabel="builds", ylabel="modelled energy / -O3 (geometric mean)", xlim=(0, BUILDS))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--method", action="append", choices=[*OURS, *PEERS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    work, programs = arguments.work.resolve(), chosen_programs()
    work.mkdir(parents=True, exist_ok=True)
    print(f"{len(programs)} programs: {' '.join(program.name for program in programs)}")
    print(f"{'modelled energy / -O3':24}{SHORT_BUILDS:>8}{100:>8}{BUILDS:>8}  flags in best set")
    curves = {}
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for method in arguments.method or [*OURS, *PEERS]:
            tasks = product([method], programs, range(arguments.seeds))
            runs = list(pool.map(partial(kept_search, work), tasks))
            curves[method] = curve = np.exp(np.log([run["curve"] for run in runs]).mean(axis=0))
            flags = np.median([len(parse_flags(run["flags"])[1]) for run in runs])
            reached = "".join(f"{curve[builds - 1]:8.4f}" for builds in (SHORT_BUILDS, 100, BUILDS))
            print(f"{method:24}{reached}{flags:6.0f}", flush=True)
    plot(curves, work / "search.png")


if __name__ == "__main__":
    main()
