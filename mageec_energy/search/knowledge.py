"""What a campaign has learnt about flags, in the form that a search starts from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mageec_energy.arrays import Floats
from mageec_energy.dataset import Dataset
from mageec_energy.dataset.evidence import best_build
from mageec_energy.dataset.flag_matrix import Costs, FlagMatrix
from mageec_energy.dataset.similarity import Similarity
from mageec_energy.errors import InputError
from mageec_energy.flags.space import LEVELS
from mageec_energy.search.portfolio import covering_sets

# One disaster should not outweigh what a flag does everywhere else.
_LARGEST_EFFECT, _LARGEST_LEVEL_EFFECT = 0.15, 0.3
_PORTFOLIO_SETS = 12
# Of a setting's effect on one program's log cost, between sets that differ in it alone: 1 if it was
# tried, and the means of its `loss`, `gain`, `square`, and of its being `active` at all.
_MEASURES = ["weight", "loss", "gain", "square", "active"]


@dataclass(frozen=True)
class Prior:
    # Whole sets, in the order worth trying: each wins where those before it lose.
    portfolio: list[str]
    # Programs' best sets, each with how like this one its programs are.
    winners: dict[str, float]
    # Each level's mean log cost over the baseline's.
    levels: dict[str, float]
    # By option and value: sums of _MEASURES over programs, whose weights average 1, and the share
    # of programs that have the setting in their `best` set.
    effects: pd.DataFrame


class Knowledge:
    """Made once from a campaign, then asked for a prior for each program."""

    def __init__(
        self, data: Dataset, objective: str, without_families: Collection[str] = ()
    ) -> None:
        features = data.features[~data.features["family"].isin(without_families)]
        if features.empty:
            raise InputError("This campaign has no program left to learn from. Hold fewer out.")
        self._similarity = Similarity(features)
        programs = pd.Index(features["program"])
        costs = Costs(data.builds[data.builds["program"].isin(programs)], objective)
        matrix = costs.matrix

        self._settings = pd.MultiIndex.from_tuples(matrix.settings, names=["option", "value"])
        self._measures = np.zeros((len(programs), len(matrix.settings), len(_MEASURES)))
        self._in_best = np.zeros(self._measures.shape[:2])
        self._winners: dict[int, str] = {}
        for program, rows in costs.by_program():
            sets, logs, row = costs.sets[rows], costs.logs[rows], programs.get_indexer([program])[0]
            self._measures[row] = _measure_effects(matrix, sets, logs)
            best = best_build(logs, matrix.lengths[sets], noise=0)
            self._in_best[row, matrix.settings_of(sets[best])] = 1
            self._winners[row] = costs.builds["flags"].iat[rows[best]]

        self._log_ratios = data.ratios_of(objective).reindex(programs).transform(np.log)

    def prior_for(self, features: Mapping[str, float]) -> Prior:
        weights = self._similarity.weights(pd.DataFrame([features]))[0]
        weights /= weights.mean()
        effects = pd.DataFrame(np.tensordot(weights, self._measures, 1), self._settings, _MEASURES)
        effects["best"] = weights @ self._in_best / len(weights)
        winners = (
            pd.Series(weights[list(self._winners)]).groupby(list(self._winners.values())).sum()
        )
        levels = self._log_ratios.filter(LEVELS).fillna(0)
        levels = levels.clip(-_LARGEST_LEVEL_EFFECT, _LARGEST_LEVEL_EFFECT)
        chosen = covering_sets(self._log_ratios.to_numpy(), weights, _PORTFOLIO_SETS)
        return Prior(
            list(self._log_ratios.columns[chosen]),
            dict(zip(winners.index, winners, strict=True)),
            dict(zip(levels.columns, weights @ levels.to_numpy() / len(weights), strict=True)),
            effects,
        )


def _measure_effects(matrix: FlagMatrix, sets: NDArray[np.intp], costs: Floats) -> Floats:
    first, second, setting = matrix.pairs_among(sets)
    effect = (costs[first] - costs[second]).clip(-_LARGEST_EFFECT, _LARGEST_EFFECT)
    measures = np.ones(len(effect)), effect.clip(0), (-effect).clip(0), effect**2, effect != 0
    totals = np.array([np.bincount(setting, each, len(matrix.settings)) for each in measures])
    return np.asarray((totals / totals[0].clip(1)).T)
