"""Short traces of instruction classes from a campaign's programs. This needs the compiler."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import NDArray

from mageec_energy.boards import find_board
from mageec_energy.dataset import Dataset
from mageec_energy.errors import BuildError
from mageec_energy.features.dynamic import PROFILE_FLAGS, Trace, instruction_trace
from mageec_energy.learn.inputs import require
from mageec_energy.learn.sources import programs_of
from mageec_energy.programs.program import Program
from mageec_energy.toolchain.builder import Builder
from mageec_energy.toolchain.parallel import available_cores, run_tasks

# The same number from every program, so that a long one does not set the clusters.
TRACES_PER_PROGRAM = 200
_EMULATED_BOARD = "stm32f0"

Runs = list[NDArray[np.uint8]]


def cut_traces(window: Trace, count: int, rng: np.random.Generator) -> Runs:
    """A sample of the window's straight runs, each from one jump's target to the next jump."""
    # An instruction has two bytes. The rare ones of four are calls, or end a run harmlessly.
    bounds = np.flatnonzero(np.diff(window.addresses, prepend=0, append=0) != 2)
    chosen = rng.choice(len(bounds) - 1, min(count, len(bounds) - 1), replace=False)
    return [window.classes[bounds[run] : bounds[run + 1]].copy() for run in np.sort(chosen)]


def campaign_traces(
    data: Dataset, sources: Sequence[str] = (), seed: int = 0
) -> tuple[dict[str, Runs], list[str]]:
    """Traces of each program that is bundled or among `sources`, and which of them have changed.

    A change shows in the source's hash, which is comparable only with the campaign's own compiler.
    """
    recorded = data.programs.set_index("program")
    programs = programs_of(data, sources).values()
    advice = "Name the sources of your own programs with --source PATH."
    require(programs, f"No program of this campaign is bundled, so none can be traced. {advice}")
    builder = Builder(find_board(_EMULATED_BOARD))
    comparable = builder.setup().items() <= data.setup.items()
    traces: dict[str, Runs] = {}
    changed: set[str] = set()

    def trace_one(program: Program) -> None:
        snapshot = builder.snapshot(program)
        if comparable and snapshot.sha256 != recorded["source_sha256"][program.name]:
            changed.add(program.name)
        with suppress(BuildError):
            if window := instruction_trace(builder.build(snapshot, PROFILE_FLAGS), builder.board):
                rng = np.random.default_rng([seed, zlib.crc32(program.name.encode())])
                traces[program.name] = cut_traces(window, TRACES_PER_PROGRAM, rng)

    run_tasks((partial(trace_one, program) for program in programs), available_cores())
    require(traces, "No program builds and runs on the emulator, so there are no traces.")
    return dict(sorted(traces.items())), sorted(changed.intersection(traces))
