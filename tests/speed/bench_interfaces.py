"""CPU time and peak memory of every command and public call, at three sizes, as a table.

python -m tests.speed.bench_interfaces [PATTERN...]     (a pattern matches a case or its area)
"""

import sys
import tempfile
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from tests.speed import interfaces
from tests.speed.cost import cost_of


def chosen_cases(patterns):
    for area in iter_modules(interfaces.__path__):
        module = import_module(f"{interfaces.__name__}.{area.name}")
        for case in getattr(module, "CASES", ()):
            if any(fnmatch(name, glob) for name in (area.name, case.name) for glob in patterns):
                yield case


def cost_in(folder, prepare, size):
    """With an empty build cache, and none of the user's rigs."""
    homes = {f"MAGEEC_{kind}_DIR": folder / kind.lower() for kind in ("CACHE", "CONFIG", "STATE")}
    return cost_of(prepare(folder, size), folder, **homes)


def row(case):
    cells, floor = [], ""
    for size in case.sizes:
        with tempfile.TemporaryDirectory() as name:
            cost = cost_in(Path(name), case.prepare, size)
            cells.append(f"{cost.cpu_s:.1f} s, {cost.peak_mb:.0f} MB")
            if case.floor and size == case.sizes[:2][-1]:
                floor = f"{cost_in(Path(name), case.floor, size).cpu_s:.1f} s: {case.floor_name}"
    sizes = f"{' / '.join(f'{size:,}' for size in case.sizes)} {case.unit}" if case.unit else ""
    return [f"`{case.name}`", sizes, *cells, *[""] * (3 - len(cells)), floor]


def main():
    print("| Interface | Sizes | Small | Large | Ten times | Floor or peer, at large |")
    print("|---|---|---:|---:|---:|---|")
    for case in chosen_cases(sys.argv[1:] or ["*"]):
        print(f"| {' | '.join(row(case))} |", flush=True)


if __name__ == "__main__":
    main()
