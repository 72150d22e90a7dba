"""Which features are constant, which repeat another, and which say something about flags."""

import numpy as np
import pandas as pd

from mageec_energy.arrays import Floats
from mageec_energy.learn.inputs import filled, numeric_columns, varies

CONSTANT, REDUNDANT, PREDICTIVE, UNPROVEN = "constant", "redundant", "predictive", "unproven"
REDUNDANT_ABOVE = 0.95
ALPHA = 0.05
MIN_PROGRAMS = 10
_SHUFFLES = 499
# A target that moves fewer programs than this, or by less, is too sparse to correlate with.
_LEAST_MOVED_SHARE, _LEAST_MOVE = 0.1, 0.001


def study_features(
    features: pd.DataFrame, ratios: pd.DataFrame | None = None, *, seed: int = 0
) -> pd.DataFrame:
    """A row for each feature, the most predictive first. Both tables are indexed by program.

    `verdict` is the first of these that holds:
    constant: it has one value.
    redundant: its rank correlation with `like`, a better or earlier feature, is 0.95 or more.
    predictive: its rank `correlation` with the ratios of one flag set, `target`, has a `p_value`
    of 0.05 or less, allowing for every pair of feature and set that was tried.
    unproven: none of these.
    """
    table = numeric_columns(features)
    varying = table.loc[:, varies(table)]
    study = pd.DataFrame(
        {"verdict": CONSTANT, "missing": table.isna().sum(), "like": None, "likeness": np.nan}
    ).join(_strongest(varying, pd.DataFrame() if ratios is None else ratios, seed))
    study = study.sort_values("correlation", key=abs, ascending=False, kind="stable")

    ranks = _unit_ranks(varying)
    likeness = pd.DataFrame(ranks.T @ ranks, varying.columns, varying.columns)
    kept: list[str] = []
    for name in study.index.intersection(varying.columns, sort=False):
        others = likeness.loc[name, kept].abs()
        if others.max() >= REDUNDANT_ABOVE:
            columns = ["verdict", "like", "likeness"]
            study.loc[name, columns] = [REDUNDANT, others.idxmax(), others.max()]
        else:
            study.loc[name, "verdict"] = PREDICTIVE if study["p_value"][name] <= ALPHA else UNPROVEN
            kept.append(name)
    return study.rename_axis("feature")


def _strongest(features: pd.DataFrame, ratios: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each feature's best target, tested against the best that shuffled programs give."""
    ratios = ratios.loc[ratios.index.intersection(features.index)]
    moved = ((ratios - ratios.median()).abs() > _LEAST_MOVE).mean() >= _LEAST_MOVED_SHARE
    if len(ratios) < MIN_PROGRAMS or features.empty or not moved.any():
        return pd.DataFrame(
            {"target": None, "correlation": np.nan, "p_value": np.nan}, features.columns
        )
    targets = ratios.loc[:, moved]
    left, right = _unit_ranks(features.loc[targets.index]).T, _unit_ranks(targets)
    correlations = left @ right
    best = abs(correlations).argmax(axis=1)
    strongest = correlations[np.arange(len(best)), best]
    rng = np.random.default_rng(seed)
    by_chance = np.array([abs(left @ rng.permutation(right)).max() for _ in range(_SHUFFLES)])
    beaten = (by_chance >= abs(strongest)[:, None] - 1e-12).sum(axis=1)
    return pd.DataFrame(
        {
            "target": targets.columns[best],
            "correlation": strongest,
            "p_value": (beaten + 1) / (_SHUFFLES + 1),
        },
        features.columns,
    )


def _unit_ranks(table: pd.DataFrame) -> Floats:
    """Ranks, centred and of unit length, so that a dot product is Spearman's correlation."""
    ranks = filled(table.rank().to_numpy(float))
    ranks -= ranks.mean(axis=0)
    return np.asarray(ranks / np.linalg.norm(ranks, axis=0).clip(1e-12))
