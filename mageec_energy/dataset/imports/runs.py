"""From a sheet of measurements to the rows of a runs table."""

from collections.abc import Callable

import pandas as pd

from mageec_energy.dataset.imports import cells
from mageec_energy.dataset.imports.numbers import DecimalMark
from mageec_energy.dataset.imports.quantities import read_figures
from mageec_energy.dataset.imports.sheet import Sheet
from mageec_energy.flags.syntax import is_plain
from mageec_energy.results import Status
from mageec_energy.spreadsheet import unguard_text
from mageec_energy.store.schema import KEYS, RUN_COLUMNS, empty_column
from mageec_energy.store.tables import storable_text
from mageec_energy.words import counted

_WHOLE_NUMBERS = [name for name in RUN_COLUMNS if empty_column(name) == "Int64"]
_COUNTS = [name for name in _WHOLE_NUMBERS if name != "code_bytes"]
_NOTES = [
    name
    for name in RUN_COLUMNS
    if empty_column(name) == "category" and name not in (*KEYS["runs"], "status", "source")
]
_MAX_NOTE_CHARACTERS = 2000
# Read by the other modules of this package.
_ABOUT_THE_RUNS = ("family", "board", "compiler")


def read_runs(
    sheet: Sheet, decimal: DecimalMark | None, announce: Callable[[str], None]
) -> pd.DataFrame:
    """One row for each of the sheet's, indexed by line number."""
    # Our own exports may hold the empty flag set. Elsewhere, it is likelier a merged cell.
    if "source_sha256" not in sheet.cells:
        sheet.refuse_any(
            sheet.cells["flags"] == "",
            "flags",
            "but every row needs them. Write -O0 for a build with none, or remove the row.",
        )
    runs = pd.DataFrame(
        {
            "program": _programs(sheet),
            "flags": sheet.text("flags", cells.read_flags),
            "status": sheet.text("status", cells.read_status),
            "source": sheet.text("source", cells.read_source),
            **{name: sheet.text(name, _read_note) for name in _NOTES},
        }
    )
    figures, headings = read_figures(sheet, _COUNTS, decimal, announce)
    runs = _with_figures(sheet, runs, figures, headings, announce)
    known = {*RUN_COLUMNS, *_ABOUT_THE_RUNS, *headings.values()}
    if unread := [name for name in sheet.cells.columns if name not in known]:
        announce(f"{sheet.path}: these columns are left out: {', '.join(unread)}.")
    if unusual := sum(not is_plain(flags) for flags in runs["flags"].cat.categories):
        announce(
            f"{sheet.path}: options other than optimisation flags are kept as written, "
            f"in {counted(unusual, 'flag set')}. Read them before you give them to a compiler."
        )
    return _with_repeats(runs)


def _read_note(cell: str) -> str:
    return storable_text(unguard_text(cell)[:_MAX_NOTE_CHARACTERS])


def _programs(sheet: Sheet) -> pd.Series:
    """Names that differ only in case are one program, under the first spelling."""
    spellings: dict[str, str] = {}

    def first_spelling(cell: str) -> str:
        name = cells.read_program(cell)
        return spellings.setdefault(name.casefold(), name)

    return sheet.text("program", first_spelling)


def _with_figures(
    sheet: Sheet,
    runs: pd.DataFrame,
    figures: pd.DataFrame,
    headings: dict[str, str],
    announce: Callable[[str], None],
) -> pd.DataFrame:
    measures = [name for name in ("energy_j", "time_s") if name in figures]
    if not measures:
        sheet.refuse(
            sheet.header_line,
            "no column gives energy or time. Name one like energy_j, 'Energy (mJ)' or time_ms.",
        )
    is_ok = runs["status"] == Status.OK
    for name in measures:
        sheet.refuse_any(
            is_ok & (figures[name] <= 0),
            headings[name],
            "but must be over zero. If the run failed, empty the cell or give it a status.",
        )
        figures[name] = figures[name].where(is_ok)
    for name in figures.columns.intersection(_WHOLE_NUMBERS):
        wrong = (figures[name] < 0) | (figures[name] >= 2**63)
        in_kib = "kib" in headings[name] or sheet.cells[headings[name]].str.endswith("iB").any()
        wrong |= (figures[name] % 1 > 0) & (not in_kib)
        sheet.refuse_any(wrong, headings[name], "which cannot be a count. Correct it.")
        figures[name] = figures[name].round().astype("Int64")
    # The figure that labels will be about: energy, or time if no row has an energy.
    main = next((name for name in measures if figures[name].notna().any()), measures[0])
    if (blank := is_ok & figures[main].isna()).any():
        announce(
            f"{sheet.path}: {headings[main]} is missing in {counted(blank.sum(), 'row')}, the "
            f"first on line {blank.idxmax()}. Their status is {Status.BAD_READING}."
        )
        figures.loc[blank, measures] = float("nan")
        runs["status"] = runs["status"].astype(str).mask(blank, str(Status.BAD_READING))
    return runs.astype({"status": "category"}).join(figures)


def _with_repeats(runs: pd.DataFrame) -> pd.DataFrame:
    """Rows of one build are its repeats, numbered from 0 in the order that the sheet gives."""
    ordered = runs.sort_values("repeat", kind="stable") if "repeat" in runs else runs
    repeat = ordered.groupby(["program", "flags"], observed=True).cumcount()
    return runs.assign(repeat=repeat.astype("Int64"))
