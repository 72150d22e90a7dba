"""A table on its way out, with what must travel beside it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mageec_energy import __version__
from mageec_energy.results import Source
from mageec_energy.store.schema import unit_of

_NOTES = {
    Source.MODEL: "Energy and time are modelled, not measured.",
    Source.PROBE: "Energy and time were measured with a probe.",
    Source.IMPORTED: "Energy and time were imported from a table made elsewhere.",
}
RATIO_UNIT = "ratio to the baseline"


@dataclass(frozen=True)
class Table:
    name: str
    frame: pd.DataFrame
    source: Source
    setup: dict[str, str]

    @property
    def about(self) -> dict[str, str]:
        return {
            **self.setup,
            "table": self.name,
            "note": _NOTES[self.source],
            "written_by": f"mageec-energy {__version__}",
        }

    @property
    def flag_sets(self) -> list[str]:
        """The columns that are named after a flag set."""
        return list(self.frame.columns.drop(["program", "source"])) if self.name == "ratios" else []

    @property
    def units(self) -> dict[str, str]:
        """Each column's unit, which is empty for counts and text."""
        named = {name: unit_of(name) for name in self.frame.columns}
        return named | dict.fromkeys(self.flag_sets, RATIO_UNIT)


def is_text(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column)


def distinct_text(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's place in the list of distinct values, and that list. Missing text is empty."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return codes, [value if isinstance(value, str) else "" for value in values.tolist()]
