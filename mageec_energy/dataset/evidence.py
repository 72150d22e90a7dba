"""What one program's builds say about each flag. Costs here are logarithms of energy or time."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mageec_energy.arrays import Floats
from mageec_energy.dataset.flag_matrix import FlagMatrix
from mageec_energy.dataset.stepwise import fit_effects

# A flag that moves the cost by less than this does not matter, however sure we are of it.
LEAST_EFFECT = 0.001
# Standard errors that a difference must exceed. High, since hundreds of flags are tested.
SIGMAS = 3.5
# What to assume of single readings when there are too few to tell how noisy they are.
_ASSUMED_NOISE = 0.01
# Unexplained spread is partly flags interacting, so only this much of it may make builds tie.
_MOST_INFERRED_NOISE = 0.002

# A variance this many times the median is a spoilt reading. Chance gives it under once in 1,000.
_OUTLYING_VARIANCE = 25

# Among more other flags than this, what a flag does says little of what it does anywhere else.
_MOST_OTHER_FLAGS = 8


@dataclass(frozen=True)
class Verdict:
    # Position of the best build.
    best: int
    # For each of the matrix's switches: +1 on, -1 off, 0 any.
    labels: NDArray[np.int8]


def pooled_noise(variances: Floats) -> float:
    """One standard error for many builds' costs, which a spoilt reading cannot swell."""
    if not (varied := variances[variances > 0]).size:
        return 0.0
    return math.sqrt(variances.clip(max=_OUTLYING_VARIANCE * np.median(varied)).mean())


def tie_margin(noise: float) -> float:
    """Two costs this close, each with standard error `noise`, cannot be told apart."""
    return SIGMAS * math.sqrt(2) * noise


def best_build(costs: Floats, lengths: NDArray[np.integer], noise: float) -> int:
    """Of the builds that noise cannot tell from the cheapest, the one with the fewest flags."""
    tied = np.flatnonzero(costs <= costs.min() + tie_margin(noise))
    return int(tied[np.lexsort((costs[tied], lengths[tied]))[0]])


def weigh(
    matrix: FlagMatrix, sets: NDArray[np.intp], costs: Floats, noise: float | None, searched: bool
) -> Verdict:
    """`noise` is the standard error of one cost: 0 if it is exact, and None if it is unknown.

    The evidence, strongest first: the best build against itself with one flag changed; any other
    two short sets that differ in one flag; and, unless some builds were `searched` for, a
    regression over them all. It would count a search's near copies as independent, and its averages
    over far sets often fail to hold at the best one.
    """
    fit = fit_effects(matrix.uses[sets], matrix.level_of_set[sets], costs, matrix.switch_of_setting)
    gains = -fit.effects * matrix.sign_of_setting * (abs(fit.effects) > LEAST_EFFECT)
    fitted = np.sign(np.bincount(matrix.switch_of_setting, gains, len(matrix.switches)))
    tie_noise = min(fit.residual_sd or 0, _MOST_INFERRED_NOISE) if noise is None else noise
    best = best_build(costs, matrix.lengths[sets], tie_noise)
    if noise is None:
        noise = _ASSUMED_NOISE if fit.residual_sd is None else fit.residual_sd
    margin = max(LEAST_EFFECT, tie_margin(noise))

    first, second, setting = matrix.pairs_among(sets)
    switch = matrix.switch_of_setting[setting]
    gain_when_on = (costs[second] - costs[first]) * matrix.sign_of_setting[setting]

    def total(weights: NDArray[np.generic]) -> Floats:
        return np.asarray(np.bincount(switch, weights.astype(float), len(matrix.switches)), float)

    at_best = (first == best) | (second == best)
    direct = np.sign(total(np.sign(gain_when_on) * (at_best & (abs(gain_when_on) > margin))))
    lengths = matrix.lengths[sets]
    near = at_best | (lengths[second] - lengths.min() <= _MOST_OTHER_FLAGS)
    paired = total(near)
    count = paired.clip(1)
    mean = total(gain_when_on * near) / count
    pooled = np.sign(mean) * (
        abs(mean) > np.maximum(LEAST_EFFECT, SIGMAS * noise * np.sqrt(2 / count))
    )
    disputed = (total(gain_when_on > margin) > 0) & (total(gain_when_on < -margin) > 0)

    labels = np.where((pooled != 0) | searched, pooled, fitted) * ~disputed
    if noise == 0:
        # An exact pair that shows no effect is evidence too.
        labels[(total(at_best) > 0) | ((pooled == 0) & (paired > 0))] = 0
    # Weaker evidence may not contradict what the best build spells out.
    spelt = matrix.settings_of(sets[best])
    against = labels[matrix.switch_of_setting[spelt]] == -matrix.sign_of_setting[spelt]
    labels[matrix.switch_of_setting[spelt[against]]] = 0
    labels = np.where(direct != 0, direct, labels).astype(np.int8)
    rivals = matrix.other_values(spelt)
    labels[rivals] = labels[rivals].clip(max=0)
    return Verdict(best, labels)
