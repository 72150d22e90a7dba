"""A varied list of flag sets to try, for when there is time to measure a few."""

import numpy as np
import pandas as pd

from mageec_energy.arrays import Floats
from mageec_energy.learn.prediction.examples import Outlook, training_logs
from mageec_energy.search.portfolio import covering_sets


def shortlists(
    outlook: Outlook, ratios: pd.DataFrame, weights: Floats, count: int
) -> list[list[str]]:
    """For each program: the first choice; the boldest choices; then sets that won where those lost.

    `weights` says how much each of them (row) resembles each program of `ratios`.
    """
    logs, columns = training_logs(ratios), ratios.columns.get_indexer(pd.Index(outlook.sets))
    firsts, scores = outlook.choose(abstain=True), outlook.scores(abstain=False)
    lists = []
    for row, first in enumerate(firsts):
        boldest = scores[row].argsort(kind="stable")[: (count + 1) // 3]
        boldest = boldest[np.isfinite(scores[row, boldest])]
        chosen = list(dict.fromkeys(columns[[first, *boldest]]))[:count]
        ruled_out = columns[np.isposinf(outlook.expected[row])]
        others = np.delete(np.arange(logs.shape[1]), [*chosen, *ruled_out])
        so_far = logs[:, chosen].min(axis=1)
        more = covering_sets(logs[:, others], weights[row], count - len(chosen), so_far)
        lists.append(list(ratios.columns[[*chosen, *others[more]]]))
    return lists
