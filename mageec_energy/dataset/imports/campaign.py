"""Put imported tables into a campaign file. Nothing is written until all of them have been read."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from mageec_energy.boards import find_board
from mageec_energy.dataset.imports.cells import read_name
from mageec_energy.dataset.imports.numbers import DecimalMark
from mageec_energy.dataset.imports.programs import read_families, read_features
from mageec_energy.dataset.imports.runs import read_runs
from mageec_energy.dataset.imports.sheet import Sheet, read_sheet
from mageec_energy.dataset.tables import Dataset
from mageec_energy.errors import InputError
from mageec_energy.results import Source
from mageec_energy.store.campaign_file import write_campaign
from mageec_energy.store.schema import KEYS
from mageec_energy.store.tables import shared_runs

_UNKNOWN = "unknown"


def import_runs(
    runs: str | Path,
    output: str | Path,
    *,
    features: str | Path | None = None,
    board: str | None = None,
    decimal: str | None = None,
    announce: Callable[[str], None] = lambda message: None,
) -> Dataset:
    """Add a CSV file of `runs`, and one of `features`, to the campaign `output`. Returns it all.

    `board` may be any name. `decimal`, "point" or "comma", settles numbers such as 1,234.
    `announce` hears what was assumed or left out. docs/export-import.md lists the columns.
    """
    if decimal not in (None, *DecimalMark):
        raise InputError(f"The decimal mark is '{decimal}'. Give {' or '.join(DecimalMark)}.")
    mark = DecimalMark(decimal) if decimal else None
    sheet = read_sheet(Path(runs), ("program", "flags"))
    rows = read_runs(sheet, mark, announce)
    rows["source_sha256"] = pd.Series("", rows.index, dtype="category")
    setup = _setup(sheet, rows, board)
    names = list(rows["program"].cat.categories)
    programs, families = pd.DataFrame(), read_families(sheet, rows["program"])
    if features is not None:
        described = read_sheet(Path(features), ("program",))
        programs, more_families = read_features(described, names, mark, announce)
        families |= more_families
    programs = programs.reindex(names).assign(family=pd.Series(families, dtype=str))

    with write_campaign(Path(output), setup) as writer:
        stored = writer.contents.tables
        _refuse_other_results(sheet, stored["runs"], rows)
        writer.fold(programs=_completed_programs(stored["programs"], programs), runs=rows)
    return Dataset(writer.contents)


def _setup(sheet: Sheet, runs: pd.DataFrame, board: str | None) -> dict[str, str]:
    columns = {name: sheet.text(name, read_name) for name in ("board", "compiler")}
    setup = {}
    for name, column in {"source": runs["source"], **columns}.items():
        given = column[column != ""].astype(str)
        setup[name] = given.iloc[0] if len(given) else _UNKNOWN
        sheet.refuse_any(
            given.str.lower() != setup[name].lower(),
            name,
            f"unlike the rows above. A campaign holds one {name}, so split the table.",
        )
    if setup["source"] == Source.MODEL:
        setup["model"] = "that of an imported table"
    return setup | {"board": _board_name(board or setup["board"])}


def _board_name(name: str) -> str:
    try:
        return find_board(name).name
    except InputError:
        return name


def _completed_programs(stored: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """What is not given stays as it was. A program with no family is a family of its own."""
    earlier = stored.astype(dict.fromkeys(stored.select_dtypes("category"), str))
    programs = given.combine_first(earlier.set_index("program")).copy()
    programs = programs.assign(
        program=programs.index,
        family=programs["family"].fillna(programs.index.to_series()),
        source_sha256="",
        revision=1,
    )
    kinds = dict.fromkeys([*KEYS["programs"], "family"], "category") | {"revision": "Int64"}
    return programs.astype(kinds).reset_index(drop=True)


def _refuse_other_results(sheet: Sheet, stored: pd.DataFrame, given: pd.DataFrame) -> None:
    """Importing a row again changes nothing, and no row replaces a different one."""
    results = ["status", "energy_j", "time_s"]
    both = shared_runs(stored, given, results)
    differs = pd.Series(False, both.index)
    for name in results:
        now, before = both[name].astype(object), both[f"{name}_earlier"].astype(object)
        differs |= (now != before) & before.notna()
    if differs.any():
        sheet.refuse(
            both.index[differs].min(),
            "the campaign already holds another result for this build. Name a new file "
            "with -o, and put all the repeats of a build in one table.",
        )
