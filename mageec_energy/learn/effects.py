"""What each flag does to energy, on average over programs, and how sure that is."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import orth

from mageec_energy.arrays import Floats
from mageec_energy.dataset import Dataset
from mageec_energy.dataset.flag_matrix import FlagMatrix
from mageec_energy.dataset.stepwise import fit_effects
from mageec_energy.flags.syntax import spell
from mageec_energy.learn.inputs import require
from mageec_energy.learn.intervals import Mean, mean_of

ALONE, REGRESSION = "alone", "regression"
MIXED = "mixed"
# A program counts as helped or harmed beyond this change.
NOTICEABLE = 0.01
_PLANNED_SHARE = 0.9
_FALSE_SHARE = 0.05
_LEAST_SETS_EACH_WAY = 3
_LEAST_FREEDOM = 4


def planned_ratios(data: Dataset) -> pd.DataFrame:
    """`data.ratios` without a search's rows, or any set that only some programs tried.

    A search tries a set where it looks promising, so its rows would flatter that set's flags.
    An imported search is not marked as one, but shows in sets that few programs share.
    """
    data = data.designed()
    ratios = data.ratios.dropna(how="all")
    builds = data.builds[data.builds["program"].isin(ratios.index)]
    tried = builds["flags"].value_counts().reindex(ratios.columns).to_numpy()
    bare = FlagMatrix(ratios.columns).lengths == 0
    planned = bare | (tried >= _PLANNED_SHARE * tried[~bare].max(initial=0))
    return ratios.filter(list(ratios.columns[planned]))


def flag_effects(costs: pd.DataFrame, families: pd.Series | None = None) -> pd.DataFrame:
    """Main effects from a table of programs x flag sets, in any unit, with NaN for a failure.

    A flag tried `alone` is compared with its bare level. Any other is found by `regression`
    over the sets of several flags. `change`, `low` and `high` are the geometric mean over
    programs and its 95% interval, as -0.02 for 2% less. Rows are sorted by `change`.
    `sure` allows for the number of flags tested, at a false discovery rate of 5%.
    """
    from scipy.stats import false_discovery_control  # slow to load

    known = costs.where(costs > 0).dropna(how="all").dropna(axis=1, how="all")
    logs, matrix = np.log(known.to_numpy(float)), FlagMatrix(known.columns)
    groups = (known.index.to_series() if families is None else families)[known.index].to_numpy()
    rows = list(_alone(logs, matrix, groups))
    exact = {row["flag"] for row in rows}
    rows += [row for row in _regressed(logs, matrix, groups) if row["flag"] not in exact]
    require(
        rows,
        "No flag's effect can be told from so few flag sets, or from sets that differ for each "
        "program. Measure with --design one-at-a-time, or with --samples 100 or more.",
    )
    effects = pd.DataFrame(rows).sort_values(["change", "flag"], ignore_index=True)
    return effects.assign(
        sure=false_discovery_control(effects["p_value"].fillna(1)) <= _FALSE_SHARE
    )


def _alone(
    logs: Floats, matrix: FlagMatrix, groups: NDArray[np.generic]
) -> Iterator[dict[str, object]]:
    bare = {matrix.level_of_set[column]: column for column in np.flatnonzero(matrix.lengths == 0)}
    for column in np.flatnonzero(matrix.lengths == 1):
        if (level := matrix.level_of_set[column]) not in bare:
            continue
        changes = logs[:, column] - logs[:, bare[level]]
        if (known := np.isfinite(changes)).any():
            flag = spell(*matrix.settings[matrix.uses.indices[matrix.uses.indptr[column]]])
            changes = changes[known]
            yield _row(flag, matrix.levels[level], ALONE, mean_of(changes, groups[known])) | {
                "programs": len(changes),
                "helped": int((changes < np.log1p(-NOTICEABLE)).sum()),
                "harmed": int((changes > np.log1p(NOTICEABLE)).sum()),
                "best": np.expm1(changes.min()),
                "worst": np.expm1(changes.max()),
            }


def _regressed(
    logs: Floats, matrix: FlagMatrix, groups: NDArray[np.generic]
) -> Iterator[dict[str, object]]:
    """Each flag's coefficient, beside the levels and the few flags whose effect is beyond doubt.

    There are usually more flags than sets, so they cannot all be fitted at once. What the others
    do is left in the residual, and widens the interval.
    """
    sets = np.flatnonzero(matrix.lengths > 1)
    if len(sets) < 2 * _LEAST_SETS_EACH_WAY:
        return
    present = np.isfinite(logs[:, sets]).any(axis=1)
    logs, groups = _completed(logs[present][:, sets]), groups[present]
    levels, average = matrix.level_of_set[sets], logs.mean(axis=0)
    # Flags that always went together have one effect between them, and share a row.
    design, column_of = np.unique(matrix.uses[sets].toarray(), axis=1, return_inverse=True)
    fit = fit_effects(sparse.csr_array(design), levels, average, np.arange(design.shape[1]))
    strong = np.flatnonzero(fit.effects)
    counts = design.sum(axis=0)
    against = matrix.levels[levels[0]] if np.ptp(levels) == 0 else MIXED
    lengths = design.sum(axis=1)
    for setting in np.flatnonzero(np.minimum(counts, len(sets) - counts) >= _LEAST_SETS_EACH_WAY):
        controls = [levels[:, None] == np.unique(levels), design[:, strong[strong != setting]]]
        if np.ptp(lengths):
            # Any flag is mostly found in long sets, and those cost more whatever is in them.
            controls.append(lengths - design[:, setting])
        if not (found := _coefficient(design[:, setting], np.column_stack(controls), average)):
            continue
        influence, variance, freedom = found
        total = mean_of(logs @ influence, groups).widened(variance, freedom)
        flag = " ".join(spell(*matrix.settings[n]) for n in np.flatnonzero(column_of == setting))
        yield _row(flag, against, REGRESSION, total) | {"programs": len(logs)}


def _completed(logs: Floats) -> Floats:
    """Centred on each program, with a failed build taken as that set's mean over the others."""
    offsets = np.nanmean(logs - np.nanmean(logs, axis=1, keepdims=True), axis=0)
    centred = logs - np.nanmean(logs - offsets, axis=1, keepdims=True)
    return np.asarray(np.where(np.isnan(centred), offsets, centred))


def _coefficient(term: Floats, controls: Floats, costs: Floats) -> tuple[Floats, float, int] | None:
    """Each set's weight in the term's coefficient, that coefficient's variance, and its freedom."""
    basis = orth(controls)
    apart = term - basis @ (basis.T @ term)
    freedom = len(term) - basis.shape[1] - 1
    if apart @ apart < 0.5 or freedom < _LEAST_FREEDOM:
        return None
    influence = apart / (apart @ apart)
    residual = costs - basis @ (basis.T @ costs) - apart * (influence @ costs)
    # Long sets scatter more than short ones, so take the robust (HC3) variance if it is larger.
    leverage = ((basis**2).sum(axis=1) + apart * influence).clip(max=0.99)
    robust = influence**2 @ (residual / (1 - leverage)) ** 2
    variance = max(robust, (influence @ influence) * (residual @ residual) / freedom)
    # A flag in three sets rests on those three, however many others there are (Satterthwaite).
    sets_that_count = (influence @ influence) ** 2 / (influence**4).sum()
    return influence, variance, min(freedom, max(1, int(sets_that_count) - 1))


def _row(flag: str, against: str, method: str, mean: Mean) -> dict[str, object]:
    change, low, high = np.expm1([mean.mean, mean.low, mean.high])
    return {
        "flag": flag,
        "against": against,
        "method": method,
        "change": change,
        "low": low,
        "high": high,
        "p_value": mean.p_value,
        **dict.fromkeys(("programs", "helped", "harmed", "best", "worst"), np.nan),
    }
