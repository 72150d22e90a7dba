"""Each program's best flag set, and a label for each flag."""

import numpy as np
import pandas as pd

from mageec_energy.flags.syntax import OFF, ON
from mageec_energy.results import SEARCHED

LABEL_PREFIX = "label_"
ANY = "any"
# In the order of their codes, from -1 to +1.
LABEL_VALUES = (OFF, ANY, ON)


def label_programs(
    builds: pd.DataFrame, objective: str, baseline: str, exact: bool
) -> pd.DataFrame:
    """One row for each program with a good build. `exact` says that the figures have no noise."""
    # These load SciPy, which takes as long as opening most campaigns.
    from mageec_energy.dataset.evidence import pooled_noise, weigh
    from mageec_energy.dataset.flag_matrix import Costs

    costs = Costs(builds, objective)
    good, matrix = costs.builds, costs.matrix
    variances = ((good[spread_of(objective)] / good[objective]) ** 2 / good["readings"]).to_numpy(
        float
    )
    searched = good["origin"].isin(SEARCHED).to_numpy()

    best_rows, codes = [], []
    for _, rows in costs.by_program():
        known = variances[rows][~np.isnan(variances[rows])]
        noise = 0.0 if exact else pooled_noise(known) if len(known) else None
        was_searched = bool(searched[rows].any())
        verdict = weigh(matrix, costs.sets[rows], costs.logs[rows], noise, was_searched)
        best_rows.append(rows[verdict.best])
        codes.append(verdict.labels)

    best = good.iloc[best_rows].set_index("program")
    base = builds[builds["flags"] == baseline].set_index("program").reindex(best.index)
    by_switch = np.array(codes, np.int8).reshape(len(best), len(matrix.switches)).T
    return pd.DataFrame(
        {
            "program": best.index.astype(str),
            "best_flags": pd.array(best["flags"].tolist(), dtype=str),
            "best_energy_j": best["energy_j"].to_numpy(),
            "best_time_s": best["time_s"].to_numpy(),
            "baseline_flags": baseline,
            "baseline_energy_j": base["energy_j"].to_numpy(),
            "baseline_time_s": base["time_s"].to_numpy(),
            **{
                LABEL_PREFIX + name: pd.Categorical.from_codes(column + 1, pd.Index(LABEL_VALUES))
                for name, column in zip(matrix.switches, by_switch, strict=True)
            },
        }
    )


def spread_of(objective: str) -> str:
    """The builds table's column for the standard deviation of `objective`."""
    return objective.replace("_", "_sd_")
