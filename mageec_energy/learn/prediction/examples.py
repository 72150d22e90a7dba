"""What a predictor learns from, and what it answers with."""

import math
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mageec_energy.arrays import Floats
from mageec_energy.dataset import Dataset
from mageec_energy.features.names import DYNAMIC_PREFIX
from mageec_energy.learn.inputs import Integers, group_codes
from mageec_energy.results import Status

# Columns of X that hold a flag set's estimate from the assembly, over the baseline's.
ESTIMATE = "estimate "
# A program is harmed by flags that cost it this much more than the baseline, or break it.
HARM = np.log(1.02)
# Abstention aims to harm no more than this share of programs.
_TOLERATED_HARM = 0.035
_CAUTIONS = (0.0, *np.geomspace(0.02, 50, 35))
# What a failed build counts as in training, and the most that any other does.
_WORST, _BEST = 0.2, -0.4
# Comparing every program with every other would take the square of their number in memory.
_MOST_SPOT_CHECKS = 500


@dataclass(frozen=True)
class Outlook:
    """For each program (row) and flag set (column). The first set is the baseline."""

    sets: list[str]
    # The logarithm of the cost over the baseline's. NaN if unknown, and infinite if ruled out.
    expected: Floats
    # The chance of harm.
    risk: Floats
    # With abstention, a set must promise this much gain for each unit of risk.
    caution: float = 0.0

    def scores(self, abstain: bool) -> Floats:
        scores = self.expected + abstain * self.caution * self.risk
        scores[np.isnan(scores)] = np.inf
        scores[:, 0] = 0
        return np.asarray(scores)

    def choose(self, abstain: bool) -> Integers:
        return np.asarray(self.scores(abstain).argmin(axis=1))

    def least_caution(self, logs: Floats) -> float:
        """The caution that would have kept harm rare, had these been the true `logs`."""
        for caution in _CAUTIONS:
            chosen = replace(self, caution=caution).choose(abstain=True)
            if (logs[np.arange(len(logs)), chosen] > HARM).mean() <= _TOLERATED_HARM:
                break
        return float(caution)


class Predictor(Protocol):
    def fit(self, X: pd.DataFrame, ratios: pd.DataFrame, groups: pd.Series) -> Self:
        """`ratios` is programs x flag sets, with the baseline first and NaN for a failure."""

    def outlook(self, X: pd.DataFrame) -> Outlook: ...


def examples(data: Dataset, dynamic: bool = False) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """`X`, `ratios` and `groups` for programs with a good baseline, under sets that all tried."""
    ratios = data.ratios
    if data.baseline in ratios:
        ratios = ratios[[data.baseline, *ratios.columns.drop(data.baseline)]]
        ratios = _fully_tried(ratios[ratios[data.baseline].notna()], data.builds)
    features = data.features.set_index("program").loc[ratios.index]
    table = features.drop(columns="family").astype(float)
    if not dynamic:
        table = table.loc[:, ~table.columns.astype(str).str.startswith(DYNAMIC_PREFIX)]
    estimates = data.estimates.reindex(ratios.index)
    estimates = estimates.loc[:, estimates.columns.isin(ratios.columns[1:])].add_prefix(ESTIMATE)
    return table.join(estimates).dropna(axis=1, how="all"), ratios, features["family"]


def _fully_tried(ratios: pd.DataFrame, builds: pd.DataFrame) -> pd.DataFrame:
    """Drop the emptiest program or set until every NaN left is a failure, not an untried build."""
    failed = builds[~builds["status"].isin([Status.OK, Status.BAD_READING])]
    rows = ratios.index.get_indexer(pd.Index(failed["program"].astype(str)))
    columns = ratios.columns.get_indexer(pd.Index(failed["flags"].astype(str)))
    untried, here = np.isnan(ratios.to_numpy(float)), (rows >= 0) & (columns >= 0)
    untried[rows[here], columns[here]] = False
    # The baseline has no gaps, and would hide that a program has nothing else.
    untried, programs, sets = untried[:, 1:], np.arange(len(ratios)), np.arange(1, ratios.shape[1])
    while untried.any():
        by_program, by_set = untried.mean(axis=1), untried.mean(axis=0)
        if by_program.max() > by_set.max():
            kept = by_program < by_program.max()
            untried, programs = untried[kept], programs[kept]
        else:
            kept = by_set < by_set.max()
            untried, sets = untried[:, kept], sets[kept]
    return ratios.iloc[programs, np.append(0, sets)]


def spot_checks(groups: pd.Series) -> tuple[Integers, NDArray[np.bool_]]:
    """Known programs to treat as new, and for each (row) the programs that are not of its family.

    If there is but one family, each program counts as its own.
    """
    codes = group_codes(groups, len(groups))
    rows = np.arange(0, len(codes), math.ceil(len(codes) / _MOST_SPOT_CHECKS))
    return rows, np.asarray(codes[rows, None] != codes)


def is_estimate(X: pd.DataFrame) -> NDArray[np.bool_]:
    return np.array([str(name).startswith(ESTIMATE) for name in X.columns], bool)


def training_logs(ratios: pd.DataFrame) -> Floats:
    """Log ratios, with the extremes drawn in so that no one program decides."""
    return np.asarray(np.nan_to_num(np.log(ratios.to_numpy(float)), nan=_WORST).clip(_BEST, _WORST))
