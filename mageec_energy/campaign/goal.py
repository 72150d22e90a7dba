"""What a search minimises, and how a build's rows become one cost."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from mageec_energy.errors import InputError
from mageec_energy.results import Status
from mageec_energy.search.history import Trial
from mageec_energy.store.schema import Row

OBJECTIVES = {"energy": "energy_j", "time": "time_s", "size": "code_bytes"}
# Added to the log size of a build over the cap, so that any build under it is better.
_OVER_CAP = 100.0


@dataclass(frozen=True)
class Goal:
    objective: str = "energy"
    max_code_bytes: int | None = None

    def __post_init__(self) -> None:
        if self.objective not in OBJECTIVES:
            raise InputError(f"Cannot tune for '{self.objective}'. Choose {', '.join(OBJECTIVES)}.")

    @property
    def column(self) -> str:
        return OBJECTIVES[self.objective]

    def fits(self, row: Row) -> bool:
        return self.max_code_bytes is None or int(row["code_bytes"] or 0) <= self.max_code_bytes

    def is_over_cap(self, trial: Trial) -> bool:
        return _OVER_CAP <= trial.cost < math.inf

    def trial(self, rows: Sequence[Row]) -> Trial:
        flags, image = str(rows[0]["flags"]), str(rows[0].get("image_sha256", ""))
        if not (values := readings(rows, self.column)):
            return Trial(flags, math.inf, image)
        if not self.fits(rows[0]):
            # Until a build fits, the search is led by size.
            return Trial(flags, _OVER_CAP + math.log(int(rows[0]["code_bytes"] or 0)), image)
        mean = statistics.fmean(values)
        error = statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else 0.0
        return Trial(flags, math.log(mean), image, error / mean)


def readings(rows: Sequence[Row], column: str) -> list[float]:
    """A build's good values, and none if any repeat failed for a reason other than the probe."""
    if any(row["status"] not in (Status.OK, Status.BAD_READING) for row in rows):
        return []
    return [float(row[column] or 0) for row in rows if row["status"] == Status.OK]
