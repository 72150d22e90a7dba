"""Build and emulate the flag sets that a learner proposed and the campaign never tried."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from mageec_energy.boards import find_board
from mageec_energy.dataset import Dataset
from mageec_energy.errors import BuildError
from mageec_energy.flags.syntax import is_plain
from mageec_energy.learn.inputs import require
from mageec_energy.learn.sources import programs_of
from mageec_energy.results import Source
from mageec_energy.rigs.emulated import EmulatedRig
from mageec_energy.toolchain.builder import Builder
from mageec_energy.toolchain.parallel import available_cores, run_tasks

_ADVICE = "Propose columns of `ratios`, whose results are recorded."


def emulate_ratios(
    data: Dataset, builds: Sequence[tuple[str, str]], sources: Sequence[str] = ()
) -> list[float]:
    """For each pair of a program and a flag set, the cost over the recorded baseline's.

    A build that fails, or gives a wrong answer, has NaN.
    """
    ratios: dict[str, dict[str, float]] = {}
    for name, flags in builds:
        ratios.setdefault(name, {})[flags] = np.nan
        # A learner may pass on words from someone else's campaign.
        require(is_plain(flags), f"'{flags}' is not only a level and optimisations. {_ADVICE}")
    builder, rig = _same_tools(data)
    programs = programs_of(data, sources)
    hashes = data.programs.set_index("program")["source_sha256"]
    baselines = data.builds[data.builds["flags"] == data.baseline].set_index("program")

    def emulate(name: str) -> None:
        require(
            name in programs,
            f"{name} is not bundled. Give its path with --source, or in `sources`.",
        )
        snapshot = builder.snapshot(programs[name])
        require(snapshot.sha256 == hashes[name], f"{name} has changed. Measure it again.")
        build = partial(builder.build, snapshot)
        meter = rig.meter_for(programs[name], build)
        for flags in ratios[name]:
            with suppress(BuildError):
                cost = meter.measure(build(flags), 1)[0].figures.get(data.objective, np.nan)
                ratios[name][flags] = float(cost) / baselines[data.objective][name]

    run_tasks((partial(emulate, name) for name in ratios), available_cores())
    return [ratios[name][flags] for name, flags in builds]


def _same_tools(data: Dataset) -> tuple[Builder, EmulatedRig]:
    """A new figure is comparable with the recorded ones only under the campaign's own set-up."""
    problem = "A proposed set is not among the shared ones, and cannot be emulated beside them"
    require(data.source is Source.MODEL, f"{problem}: they are {data.source.adjective}. {_ADVICE}")
    board = find_board(data.setup["board"])
    builder, rig = Builder(board), EmulatedRig(board)
    for fact, value in (builder.setup() | rig.setup()).items():
        require(
            data.setup.get(fact) == value,
            f"{problem}: their {fact} is '{data.setup.get(fact)}', and yours is '{value}'. "
            f"{_ADVICE} Or measure a campaign of your own.",
        )
    return builder, rig
