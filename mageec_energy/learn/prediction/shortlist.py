"""A varied list of flag sets to try, for when there is time to measure a few."""

import numpy as np
import pandas as pd

from mageec_energy.arrays import Floats
from mageec_energy.learn.prediction.examples import Outlook, training_logs
from mageec_energy.search.knowledge import covering_sets


def shortlist(
    outlook: Outlook, row: int, ratios: pd.DataFrame, weights: Floats, count: int
) -> list[str]:
    """The first choice; the boldest choices; then sets that won where those lost.

    `weights` says how much each program of `ratios` resembles this one.
    """
    boldest = outlook.scores(abstain=False)[row].argsort(kind="stable")[: (count + 1) // 3]
    chosen = list(dict.fromkeys(outlook.sets[n] for n in (outlook.choose(True)[row], *boldest)))[
        :count
    ]
    others = ratios.drop(columns=chosen)
    so_far = training_logs(ratios[chosen]).min(axis=1)
    more = covering_sets(training_logs(others), weights, count - len(chosen), np.asarray(so_far))
    return [*chosen, *others.columns[more]]
