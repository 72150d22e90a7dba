"""Time and memory to load a campaign of a million runs and label it, and of ten million.

Give numbers of programs, each of 2,000 runs, for other sizes. Making ten million takes 8 GB.
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from mageec_energy import dataset
from mageec_energy.store import hdf5
from mageec_energy.store.schema import Contents
from mageec_energy.store.tables import merge

SETS, OPTIONS = 2000, 200


def made_up(programs):
    """Every program under the same random sets, each with ten real effects and its own images."""
    rng, words = np.random.default_rng(0), random.Random(0)
    chosen = [
        sorted(words.sample(range(OPTIONS), words.choice([4, 8, 16, 32, 64])))
        for _ in range(SETS - 1)
    ]
    sets = ["-O3", *(" ".join(["-O3", *(f"-fno-option-{n}" for n in some)]) for some in chosen)]
    uses = np.array([np.isin(range(OPTIONS), some) for some in [[], *chosen]], float)
    effects = rng.normal(0, 0.05, (programs, OPTIONS)) * (rng.random((programs, OPTIONS)) < 0.05)
    energy_j = 1e-4 * np.exp(effects @ uses.T + rng.normal(0, 0.005, (programs, SETS))).ravel()
    rows, names = len(energy_j), [f"p{n:06}" for n in range(programs)]

    def text(codes, values):
        return pd.Categorical.from_codes(np.broadcast_to(codes, rows), values)

    program = text(np.arange(rows) // SETS, names)
    cycles = pd.array((energy_j * 1e9).astype(int), "Int64")
    runs = pd.DataFrame(
        {
            **dict.fromkeys(["program", "source_sha256"], program),
            "flags": text(np.arange(rows) % SETS, sets),
            "repeat": cycles * 0,
            "status": text(0, ["ok"]),
            "source": text(0, ["model"]),
            "energy_j": energy_j,
            "time_s": energy_j * 50,
            "image_sha256": text(
                np.arange(rows), sorted(words.randbytes(32).hex() for _ in range(rows))
            ),
            **dict.fromkeys(["code_bytes", "cycles", "instructions", "ram_reads"], cycles),
        }
    )
    named = dict.fromkeys(["program", "source_sha256", "family"], pd.Categorical(names))
    table = pd.DataFrame({**named, "revision": 1, "ft1": 3})
    tables = {"runs": merge("runs", [runs]), "programs": merge("programs", [table])}
    return Contents({"source": "model", "board": "stm32f0"}, tables)


def read(path):
    start = time.process_time()
    data = dataset.load(path)
    rows, loaded = len(data.runs), time.process_time()
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    labelled = len(data.labels)
    print(
        f"{rows:,} runs: load {loaded - start:.2f} s, {peak_mb:.0f} MB; "
        f"labels for {labelled:,} programs {time.process_time() - loaded:.2f} s (CPU time)"
    )


def main():
    match sys.argv[1:]:
        case ["write", path, programs]:
            Path(path).write_bytes(hdf5.encode(made_up(int(programs))))
        case ["read", path]:
            read(path)
        case sizes:
            # In processes of their own, so that the peak memory is that of loading alone.
            for programs in sizes or ["500", "5000"]:
                with tempfile.TemporaryDirectory() as folder:
                    for step in (
                        ["write", f"{folder}/big.h5", programs],
                        ["read", f"{folder}/big.h5"],
                    ):
                        subprocess.run([sys.executable, "-m", __spec__.name, *step], check=True)


if __name__ == "__main__":
    main()
