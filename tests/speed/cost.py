"""What a fresh Python process costs, start-up included, as a user would pay it."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

# The peak of the process itself. `ru_maxrss` would count its parent's and GCC's too.
_REPORT_PEAK = """
import atexit, pathlib
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: pathlib.Path({path!r}).write_text(status.read_text()))
"""


class Cost(NamedTuple):
    # With that of the processes it starts.
    cpu_s: float
    wall_s: float
    peak_mb: float | None = None


def timed(work):
    before, start = os.times(), time.perf_counter()
    work()
    wall_s, after = time.perf_counter() - start, os.times()
    return Cost(sum(after[:4]) - sum(before[:4]), wall_s)


def command(*words):
    """Python source that does what `mageec-energy WORDS` does."""
    argv = ["mageec-energy", *map(str, words)]
    return f"import sys; from mageec_energy.cli import main; sys.argv = {argv!r}; main()"


def cost_of(source, folder, **environment):
    """Runs Python `source` in `folder`. It must succeed."""
    with tempfile.NamedTemporaryFile("r") as status:
        run = [sys.executable, "-c", _REPORT_PEAK.format(path=status.name) + source]
        environment = os.environ | {name: str(value) for name, value in environment.items()}
        cost = timed(
            lambda: subprocess.run(
                run, cwd=Path(folder), env=environment, stdout=subprocess.DEVNULL, check=True
            )
        )
        peak_kb = int(status.read().partition("VmHWM:")[2].split()[0])
    return cost._replace(peak_mb=peak_kb / 1000)
