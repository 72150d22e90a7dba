"""From single measurements to one figure for each build."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mageec_energy.arrays import Floats
from mageec_energy.results import Status

_KEY = ["program", "flags"]
_ABOUT = ["status", "reason", "origin", "code_bytes", "image_sha256"]


def average_repeats(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over repeats, with `energy_sd_j`, `time_sd_s` and the number of `readings`.

    A bad reading says nothing about the build and is passed over. Any other failure, even on
    one repeat, is the build's status and leaves it without figures.
    """
    # A build's repeats are stored side by side. Grouping by hash would not scale as well.
    is_first = np.any([np.diff(runs[name].cat.codes, prepend=-1) != 0 for name in _KEY], axis=0)
    build = np.cumsum(is_first) - 1
    is_ok = (runs["status"] == Status.OK).to_numpy()
    # A failure comes first, then a good reading, then a bad one.
    rank = is_ok + 2 * (runs["status"] == Status.BAD_READING).to_numpy()
    places = np.minimum.reduceat(rank * len(runs) + np.arange(len(runs)), np.flatnonzero(is_first))
    telling = places % max(1, len(runs))
    builds = runs[_KEY + _ABOUT].iloc[telling].reset_index(drop=True)

    counted = is_ok & is_ok[telling][build]
    for name, spread in (("energy_j", "energy_sd_j"), ("time_s", "time_sd_s")):
        values = np.where(counted, runs[name].to_numpy(float), np.nan)
        builds[name], builds[spread] = _mean_and_sd(values, build, np.nan_to_num(values[telling]))
    readings = np.bincount(build[counted], minlength=len(builds))
    return builds.assign(readings=pd.arrays.IntegerArray(readings, readings == 0))


def _mean_and_sd(values: Floats, build: NDArray[np.intp], near: Floats) -> tuple[Floats, Floats]:
    """Of each build's known values. Summing from a value `near` them keeps equal ones exact."""
    known = ~np.isnan(values)
    build = build[known]
    offsets, count = values[known] - near[build], np.bincount(build, minlength=len(near))
    mean = np.bincount(build, offsets, len(near)) / np.where(count, count, np.nan)
    squares = np.bincount(build, (offsets - mean[build]) ** 2, len(near))
    return near + mean, np.sqrt(squares / np.where(count > 1, count - 1, np.nan))
