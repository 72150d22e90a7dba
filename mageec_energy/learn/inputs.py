"""Checks that every estimator and analysis makes of a user's table."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from mageec_energy.arrays import Floats
from mageec_energy.errors import InputError

Integers = NDArray[np.intp]

MIN_ROWS = 3


class TableError(InputError, ValueError):
    """A table or setting that cannot be used. A ValueError too, as scikit-learn expects."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise TableError(message)


def row_weights(sample_weight: ArrayLike | None, rows: int) -> Floats:
    weights = np.ones(rows) if sample_weight is None else np.asarray(sample_weight, float)
    require(weights.shape == (rows,), f"Give one weight for each of the {rows} rows.")
    require(
        np.isfinite(weights).all() and (weights >= 0).all() and weights.any(),
        "Give weights that are finite, not negative and not all zero.",
    )
    return weights


def group_codes(groups: Any, rows: int) -> Integers:
    """Groups numbered from 0. With none, or only one, each row is its own group."""
    if groups is None:
        return np.arange(rows)
    names = np.asarray(groups).astype(str)
    require(names.shape == (rows,), f"Give one group for each of the {rows} rows.")
    codes = np.unique(names, return_inverse=True)[1]
    return codes if codes.any() else np.arange(rows)


def deal_folds(codes: Integers, folds: int, rng: np.random.Generator) -> Integers:
    """A fold for each row, dealing whole groups out at random."""
    return np.asarray(rng.permutation(codes.max() + 1)[codes] % folds, np.intp)


def column_medians(table: Floats) -> Floats:
    """What stands in for each column's missing cells. An empty column gives 0."""
    known = np.isfinite(table)
    return np.nanmedian(np.where(known, table, np.where(known.any(axis=0), np.nan, 0)), axis=0)


def filled(table: Floats, medians: Floats | None = None) -> Floats:
    return np.where(
        np.isfinite(table), table, column_medians(table) if medians is None else medians
    )


def numeric_columns(features: pd.DataFrame) -> pd.DataFrame:
    """The columns that hold numbers, without the rows that hold none."""
    table = features.select_dtypes(["number", "bool"]).astype(float)
    table = table.replace([np.inf, -np.inf], np.nan).dropna(how="all")
    require(
        not table.empty,
        "There are no features here. `measure` records them, and `import` takes --features.",
    )
    require(
        len(table) >= MIN_ROWS,
        f"This needs the features of at least {MIN_ROWS} programs, and there are {len(table)}. "
        "Measure more programs.",
    )
    return table


def varies(table: pd.DataFrame) -> NDArray[np.bool_]:
    return (table.max() > table.min()).to_numpy(bool)
