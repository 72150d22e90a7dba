"""What a search believes about each step and level before its first build."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mageec_energy.arrays import Floats
from mageec_energy.flags.space import LEVELS
from mageec_energy.flags.syntax import PARAM
from mageec_energy.search.encoding import Encoding
from mageec_energy.search.knowledge import Prior

# Weight of made-up programs that felt no effect, which calms what few real ones tried.
_DOUBTERS = 2
# A setting's mean gain comes from a few programs, so the next one should expect only part of it.
_GAIN_TRUST = 0.5
_TYPICAL_GAIN, _TYPICAL_SD, _LEVEL_SD = 0.01, 0.03, 0.04
# Below 1, so that rarely useful settings get their turn.
_APPEAL_POWER, _SD_POWER = 0.6, 0.8
# An option's n steps each get its whole variance divided by n to this power.
_SHARING_POWER = 0.7
# The least sd, chance of an effect and appeal. A limit gets more than a switch, since it often
# shows no effect until the optimisation that it limits is on.
_SWITCH_FLOORS, _LIMIT_FLOORS = (0.003, 0.04, 0.006), (0.02, 0.15, 0.02)


class Beliefs(NamedTuple):
    """An entry for each feature of an Encoding, about what it adds to the log cost."""

    mean: Floats
    variance: Floats
    # The chance of any effect.
    active: Floats
    # How often to try it. A level has none.
    appeal: Floats


def beliefs_from(prior: Prior, encoding: Encoding) -> Beliefs:
    # Values on one side of a default speak for each other, since few programs have tried each.
    sides = 2 * encoding.step_columns + (encoding.step_distances > 0)
    totals = prior.effects.reindex(pd.MultiIndex.from_tuples(encoding.steps), fill_value=0.0)
    pooled = {name: np.bincount(sides, totals[name])[sides] for name in totals}
    loss, gain, square, active = (
        pooled[name] / (pooled["weight"] + _DOUBTERS)
        for name in ("loss", "gain", "square", "active")
    )
    steps = np.bincount(sides)[sides]
    share = steps**-_SHARING_POWER
    least_sd, least_active, least_appeal = np.transpose(
        [_LIMIT_FLOORS if name.startswith(PARAM) else _SWITCH_FLOORS for name, _ in encoding.steps]
    )

    mean = (loss - _GAIN_TRUST * gain) / steps
    sd = _TYPICAL_SD * (np.maximum(np.sqrt(square), least_sd) / _TYPICAL_SD) ** _SD_POWER
    appeal = (gain / _TYPICAL_GAIN + pooled["best"]) ** _APPEAL_POWER + least_appeal
    # A far value shows an effect that a near one may be too weak for.
    appeal *= 2 * abs(encoding.step_distances) / (steps + 1)
    # A level's own part is what its steps leave unexplained.
    of_steps = encoding.features(encoding.levels)[:, : len(mean)] @ mean
    of_levels = np.array([prior.levels.get(level, 0.0) for level in LEVELS]) - of_steps
    ones = np.ones(len(LEVELS))
    return Beliefs(
        np.append(mean, of_levels),
        np.append(share * sd**2, ones * _LEVEL_SD**2),
        np.append(share * np.maximum(active, least_active), ones),
        np.append(share * appeal, ones * 0),
    )
