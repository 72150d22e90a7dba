"""Least squares, and its test by repeated splits (Lilja, Linear Regression Using R, 5.2)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from mageec_energy.arrays import Floats
from mageec_energy.learn.inputs import group_codes, require, row_weights
from mageec_energy.learn.intervals import mean_of

_TRANSFORMS = {"sqrt": np.sqrt, "log": np.log, "square": np.square, "inverse": np.reciprocal}
_CALL = re.compile(rf"({'|'.join(_TRANSFORMS)})\((.+)\)")


def terms(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A column for each term, such as `clock` or `sqrt(L2cache)`. An undefined value is missing."""
    return pd.DataFrame({name: _term(table, name) for name in names}, table.index)


def _term(table: pd.DataFrame, name: str) -> Floats:
    if name in table:
        require(pd.api.types.is_numeric_dtype(table[name]), f"Column '{name}' must hold numbers.")
        return table[name].to_numpy(float, na_value=np.nan)
    call = _CALL.fullmatch(name.strip())
    require(
        call,
        f"'{name}' is not a column, nor one inside {', '.join(f'{t}()' for t in _TRANSFORMS)}. "
        f"The columns are {', '.join(map(str, table.columns))}.",
    )
    assert call
    with np.errstate(all="ignore"):
        values = _TRANSFORMS[call[1]](_term(table, call[2].strip()))
    return np.where(np.isfinite(values), values, np.nan)


class LeastSquares(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Ordinary least squares with an intercept, and the figures of R's `summary(lm(...))`.

    Rows with a missing cell are left out. Where terms cannot be told apart, `rank_` is short
    and the solution is the one of least norm.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table = validate_data(self, X, dtype=float, ensure_all_finite=False)
        table, response, _ = _complete(table, y)
        design = np.column_stack([np.ones(len(table)), table])
        solution, _, rank, _ = np.linalg.lstsq(design, response)
        self.intercept_, self.coef_ = float(solution[0]), solution[1:]
        self.rows_, self.rank_, self.degrees_of_freedom_ = len(table), rank, len(table) - rank
        squares = np.square(response - design @ solution).sum()
        variance = squares / self.degrees_of_freedom_ if self.degrees_of_freedom_ else np.nan
        total = np.square(response - response.mean()).sum() or np.nan
        self.residual_se_, self.r2_ = np.sqrt(variance), 1 - squares / total
        self.adjusted_r2_ = 1 - variance * (len(table) - 1) / total
        # The intercept's comes first.
        self.standard_errors_ = self.residual_se_ * np.linalg.norm(np.linalg.pinv(design), axis=1)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        table = validate_data(self, X, dtype=float, ensure_all_finite=False, reset=False)
        return np.asarray(self.intercept_ + table @ self.coef_)


@dataclass(frozen=True)
class Validation:
    # By split: test_rows, and the mean of delta with low, high, t, degrees_of_freedom and p_value.
    splits: pd.DataFrame
    # Each test row of each split: split, row (its position in X), measured, predicted, delta.
    errors: pd.DataFrame


def validate(
    X: ArrayLike,
    y: ArrayLike,
    estimator: Any = None,
    *,
    splits: int = 10,
    train_share: float = 0.5,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    seed: int = 0,
) -> Validation:
    """Fit on a random part, and test delta = predicted - measured on the rest, `splits` times.

    Rows with a missing cell are left out. Each of the `groups` stays on one side of a split, and
    counts as one observation in the 95% t interval. Weights go to the `estimator`'s fit.
    """
    require(splits >= 1, f"Ask for 1 or more splits, not {splits}.")
    require(0 < train_share < 1, f"The training share is between 0 and 1, not {train_share}.")
    whole = np.asarray(X, float)
    require(whole.ndim == 2, "Give X as a table, with a column for each term.")
    table, measured, rows = _complete(whole, y)
    codes = np.unique(group_codes(groups, len(whole))[rows], return_inverse=True)[1]
    units, weights = codes.max() + 1, row_weights(sample_weight, len(whole))[rows]
    train_units = int(train_share * units)
    require(
        1 <= train_units <= units - 2,
        f"Only {units} complete {'rows' if groups is None else 'groups'} are too few: a split "
        "needs one to fit and two to test. Add more, or drop terms with missing cells.",
    )
    rng = np.random.default_rng(seed)
    summaries, errors = [], []
    for split in range(splits):
        test = rng.permutation(units)[codes] >= train_units
        weighting = {} if sample_weight is None else {"sample_weight": weights[~test]}
        model = LeastSquares() if estimator is None else clone(estimator)
        predicted = model.fit(table[~test], measured[~test], **weighting).predict(table[test])
        delta = predicted - measured[test]
        summaries.append(_summary(delta, codes[test]))
        errors.append((np.full(len(delta), split), rows[test], measured[test], predicted, delta))
    names = ("split", "row", "measured", "predicted", "delta")
    columns = dict(zip(names, map(np.concatenate, zip(*errors, strict=True)), strict=True))
    return Validation(pd.DataFrame(summaries).rename_axis("split"), pd.DataFrame(columns))


def _summary(delta: Floats, codes: Any) -> dict[str, float]:
    group = np.unique(codes, return_inverse=True)[1]
    mean = mean_of(np.bincount(group, delta) / np.bincount(group))
    figures = ("mean", "low", "high", "t", "degrees_of_freedom", "p_value")
    return {"test_rows": len(delta), **{name: getattr(mean, name) for name in figures}}


def _complete(table: Floats, y: ArrayLike) -> tuple[Floats, Floats, Any]:
    response = np.asarray(y, float)
    require(response.shape == (len(table),), f"Give one response for each of {len(table)} rows.")
    rows = np.flatnonzero(np.isfinite(table).all(axis=1) & np.isfinite(response))
    require(len(rows), "Every row has a missing cell. Drop the terms that are mostly missing.")
    return table[rows], response[rows], rows
