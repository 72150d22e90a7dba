"""Find the few settings that explain a program's costs, by forward selection."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import stdtrit

from mageec_energy.arrays import Floats

_MOST_TERMS = 24
_LEAST_SETS_EACH_WAY = 5
_BUILDS_PER_TERM = 6
_LEAST_FREEDOM = 4
# The chance of a false effect among all the settings tried, when a term enters and at the end.
# Entry is laxer because the effects not yet fitted inflate the spread.
_ENTRY_ALARM, _FINAL_ALARM = 0.05, 0.002
_MAD_TO_SD = 1.4826


@dataclass(frozen=True)
class Fit:
    # For each setting, what it adds to the cost; 0 unless the builds leave no doubt of it.
    effects: Floats
    # The typical cost left unexplained, or None if there are too few builds to tell.
    residual_sd: float | None


def fit_effects(
    uses: sparse.csr_array, levels: NDArray[np.intp], costs: Floats, groups: NDArray[np.intp]
) -> Fit:
    """`uses` is builds x settings. Settings in one of the `groups` are sides of one switch."""
    rows, by_setting = len(costs), uses.T.tocsr()
    counts = np.diff(by_setting.indptr).astype(float)
    usable = np.minimum(counts, rows - counts) >= _LEAST_SETS_EACH_WAY

    # The terms so far, which start as a mean for each level, and an orthonormal basis of them.
    _, level, sizes = np.unique(levels, return_inverse=True, return_counts=True)
    design, basis = np.zeros((2, len(sizes) + _MOST_TERMS, rows))
    design[level, np.arange(rows)], basis[level, np.arange(rows)] = 1, sizes[level] ** -0.5
    terms = len(sizes)
    residual = costs - basis[:terms].T @ (basis[:terms] @ costs)
    unexplained = counts - ((by_setting @ basis[:terms].T) ** 2).sum(axis=1)

    chosen: list[int] = []
    unambiguous: list[bool] = []
    tried = int(usable.sum())
    while tried and len(chosen) < min(_MOST_TERMS, rows // _BUILDS_PER_TERM):
        gain = (by_setting @ residual) ** 2 / unexplained.clip(0.1) * (usable & (unexplained > 0.1))
        setting = int(gain.argmax())
        variance = (residual @ residual - gain[setting]) / max(1, rows - terms - 1)
        if gain[setting] <= _bar(rows - terms - 1, _ENTRY_ALARM / tried) ** 2 * variance + 1e-12:
            break
        chosen.append(setting)
        # Flags that always went together cannot be told apart.
        unambiguous.append(len(set(groups[gain > gain[setting] * (1 - 1e-9)])) == 1)
        design[terms, by_setting.indices[slice(*by_setting.indptr[setting : setting + 2])]] = 1
        direction = design[terms] - basis[:terms].T @ (basis[:terms] @ design[terms])
        basis[terms] = direction = direction / np.linalg.norm(direction)
        residual = residual - direction * (direction @ residual)
        unexplained = unexplained - (by_setting @ direction) ** 2
        terms += 1

    effects = np.zeros(len(counts))
    if rows - terms < _LEAST_FREEDOM:
        return Fit(effects, None)
    if chosen:
        sure = _significant(design[:terms], basis[:terms], costs, residual, tried)
        effects[chosen] = sure[len(sizes) :] * unambiguous
    spread = _MAD_TO_SD * np.median(abs(residual - np.median(residual)))
    return Fit(effects, float(spread * np.sqrt(rows / (rows - terms))))


def _bar(freedom: int, alarm: float) -> float:
    return float(stdtrit(max(1, freedom), 1 - alarm / 2))


def _significant(
    design: Floats, basis: Floats, costs: Floats, residual: Floats, tried: int
) -> Floats:
    """Least-squares coefficients, with 0 for those that chance could explain."""
    influence = np.linalg.solve(basis @ design.T, basis)
    coefficients, freedom = influence @ costs, len(costs) - len(design)
    # Compilers give heavy tails. The HC3 error stops one odd build from making an effect.
    leverage = (basis**2).sum(axis=0).clip(max=0.99)
    robust = influence**2 @ (residual / (1 - leverage)) ** 2
    classical = (influence**2).sum(axis=1) * (residual @ residual) / freedom
    bar = _bar(freedom, _FINAL_ALARM / tried)
    return np.asarray(
        coefficients * (abs(coefficients) > bar * np.sqrt(np.maximum(robust, classical)))
    )
