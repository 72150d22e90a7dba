"""One finding, in a form that the terminal, JSON and the HTML page can all show."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from mageec_energy.report.sharing import one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A format specification for a number, or one of these.
TEXT, CODE = "text", "code"
CHANGE, SHARE, WHOLE = "+z.2%", ".1%", "z,.0f"


@dataclass(frozen=True)
class Table:
    title: str
    frame: pd.DataFrame
    # Column or index name -> heading and format.
    columns: Mapping[str, tuple[str, str]]
    # Shown only on request: folded on the page, and printed with --full.
    detail: bool = False

    @property
    def numeric(self) -> list[str]:
        return [heading for heading, form in self.columns.values() if form not in (TEXT, CODE)]

    def rows(self) -> list[dict[str, str]]:
        return [
            {heading: _cell(row[name], form) for name, (heading, form) in self.columns.items()}
            for row in self.frame.reset_index().to_dict("records")
        ]


@dataclass(frozen=True)
class Section:
    title: str
    findings: Sequence[str]
    tables: Sequence[Table] = ()
    # Draws on an empty figure, and sets its size.
    plot: Callable[["Figure"], None] | None = None
    # What --json prints.
    document: Mapping[str, Any] = field(default_factory=dict)


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows for JSON, with a named index as a column and null for a missing number."""
    table = frame.reset_index(drop=frame.index.name is None)
    return list(json.loads(table.to_json(orient="records", double_precision=15)))


def _cell(value: Any, form: str) -> str:
    if pd.isna(value):
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return one_line(value) if form in (TEXT, CODE) else format(value, form)
