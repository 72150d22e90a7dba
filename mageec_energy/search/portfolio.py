"""A few flag sets that between them suit most programs."""

import numpy as np

from mageec_energy.arrays import Floats


def covering_sets(
    log_ratios: Floats, weights: Floats, count: int, start: Floats | None = None
) -> list[int]:
    """Greedily pick columns so that each row's best among them is low, on weighted average."""
    ratios = np.nan_to_num(log_ratios, nan=np.inf)
    best = np.zeros(len(ratios)) if start is None else start
    chosen: list[int] = []
    for _ in range(min(count, ratios.shape[1])):
        totals = weights @ np.minimum(best[:, None], ratios)
        totals[chosen] = np.inf
        chosen.append(int(totals.argmin()))
        best = np.minimum(best, ratios[:, chosen[-1]])
    return chosen
