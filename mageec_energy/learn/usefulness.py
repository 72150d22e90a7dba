"""Whether a group of features helps to choose flags, scored in energy on held-out programs."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from mageec_energy.arrays import Floats
from mageec_energy.learn.inputs import column_medians, filled, require
from mageec_energy.learn.intervals import mean_of

NO_FEATURES = "none (best fixed set)"
MIN_PROGRAMS = 20
_CANDIDATES, _TREES = 32, 60

# Features by program, or a function that makes them from the training programs alone.
Features = pd.DataFrame | Callable[["pd.Index[str]"], pd.DataFrame]


def compare_features(
    choices: Mapping[str, Features], ratios: pd.DataFrame, folds: pd.Series, families: pd.Series
) -> pd.DataFrame:
    """For each group of features, the geometric mean `ratio` of the sets that it leads to.

    One learner, extremely randomised trees, picks a column of `ratios` for each held-out program.
    A failed build counts as the baseline. `change`, `low` and `high` compare a group with the
    first one, program by program.
    """
    fold = folds[ratios.index].to_numpy()
    require(
        len(ratios) >= MIN_PROGRAMS and len(set(fold)) > 1 and ratios.shape[1] > 1,
        f"Telling whether features help prediction needs {MIN_PROGRAMS} programs or more, of "
        "several families, under the same flag sets.",
    )
    logs = np.log(ratios.where(ratios > 0).fillna(1).to_numpy(float))
    results = {name: np.zeros(len(logs)) for name in (*choices, NO_FEATURES)}
    for train in (fold != held for held in np.unique(fold)):
        results[NO_FEATURES][~train] = logs[~train, logs[train].mean(axis=0).argmin()]
        for name, choice in choices.items():
            table = choice(ratios.index[train]) if callable(choice) else choice
            picked = _pick(table.reindex(ratios.index).to_numpy(float), logs[train], train)
            results[name][~train] = logs[~train, picked]

    first, rows = next(iter(results.values())), {}
    for name, result in results.items():
        mean = mean_of(result - first, families[ratios.index])
        rows[name] = [np.exp(result.mean()), *np.expm1([mean.mean, mean.low, mean.high])]
    columns = ["ratio", "change", "low", "high"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("features")


def _pick(features: Floats, known: Floats, train: np.ndarray) -> np.ndarray:
    """The set with the lowest predicted cost, among the safest and the most promising."""
    from sklearn.ensemble import ExtraTreesRegressor  # slow to load

    safest, promising = (part.mean(axis=0).argsort() for part in (known, known.clip(max=0)))
    candidates = np.union1d(safest[: _CANDIDATES // 2], promising[: _CANDIDATES // 2])
    features = filled(features, column_medians(features[train]))
    trees = ExtraTreesRegressor(_TREES, min_samples_leaf=4, max_features=0.5, random_state=0)
    predicted = trees.fit(features[train], known[:, candidates]).predict(features[~train])
    return np.asarray(candidates[predicted.argmin(axis=1)])
