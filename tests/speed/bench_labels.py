"""What each design's tables hold after the same builds, and whether two seeds agree on labels.

python -m tests.speed.bench_labels [METHOD...]     (a design, or tune)
"""

import sys
import tempfile
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from mageec_energy import dataset
from mageec_energy.campaign.measure import DEFAULT_SAMPLES, measure
from mageec_energy.campaign.session import Settings
from mageec_energy.campaign.tune import tune
from mageec_energy.flags.designs import DESIGNS
from mageec_energy.search.knowledge import Knowledge
from tests.speed.bench_search import chosen_programs

SEEDS = range(3)


@cache
def knowledge_without(family):
    return Knowledge(dataset.load(), "energy_j", without_families=[family])


def campaign(folder, programs, method, seed):
    """The tables as they stand after the method, and again after --shrink."""
    settings = Settings(output=Path(folder, f"{method}-{seed}.h5"), emulate=True)
    how = {"design": method, "samples": DEFAULT_SAMPLES}
    if method == "tune":
        how = {"flags": ["-O3"]}
        for program in programs:
            tune([program.name], settings, seed=seed, knowledge=knowledge_without(program.family))
    names = [program.name for program in programs]
    return [measure(names, settings, seed=seed, shrink=shrink, **how) for shrink in (False, True)]


def row(name, campaigns):
    labels = pd.concat(data.labels for data in campaigns)
    ratio = np.exp(np.log(labels["best_energy_j"] / labels["baseline_energy_j"]).mean())
    builds = sum(len(data.builds) for data in campaigns) / len(labels)
    codes = [data.to_sklearn()[1] for data in campaigns]
    decided = sum(np.count_nonzero(table) for table in codes) / len(labels)
    products = np.concatenate(
        [(a * b).fillna(0).to_numpy().ravel() for a, b in combinations(codes, 2)]
    )
    both, opposite = np.count_nonzero(products), (products < 0).sum()
    opposed = f"{opposite} of {both:,} ({opposite / max(both, 1):.1%})"
    return f"| {name} | {builds:.0f} | {ratio:.3f} | {decided:.1f} | {opposed} |"


def main():
    programs = chosen_programs()
    print(f"Means over {len(programs)} programs and {len(SEEDS)} seeds; energy is modelled.")
    print("| Method | Builds | Best over `-O3` | Labels decided | Opposed |")
    with tempfile.TemporaryDirectory() as folder:
        for method in sys.argv[1:] or (*DESIGNS, "tune"):
            before, after = zip(
                *(campaign(folder, programs, method, s) for s in SEEDS), strict=True
            )
            print(row(f"`{method}`", before), row("with `--shrink`", after), sep="\n", flush=True)


if __name__ == "__main__":
    main()
