"""What must hold of a campaign that was read. Each check raises ValueError with what is wrong."""

import numpy as np
import pandas as pd

from mageec_energy.results import Source
from mageec_energy.store.schema import KEYS, NEEDED_COLUMNS, Contents, is_text_column
from mageec_energy.store.tables import program_rows


def check_key(name: str, table: pd.DataFrame) -> None:
    """Rows are in order of their key, so no two share one."""
    follows = np.zeros(max(0, len(table) - 1), bool)
    for column in reversed(KEYS[name]):
        series = table[column]
        is_text = series.dtype == "category"
        values = series.cat.codes.to_numpy() if is_text else series.to_numpy(float, na_value=np.inf)
        follows = (values[1:] > values[:-1]) | ((values[1:] == values[:-1]) & follows)
    if not follows.all():
        raise ValueError(f"the rows of {name} are repeated or out of order")


def check_contents(contents: Contents) -> None:
    setup, tables = contents.setup, contents.tables
    if setup.get("source") not in list(Source) or "board" not in setup:
        raise ValueError("its set-up has no source or no board")
    if absent := {"programs", "runs"} - set(tables):
        raise ValueError(f"it has no table {min(absent)}")
    for name in KEYS.keys() & tables.keys():
        _check_columns(name, tables[name])
    programs, runs = tables["programs"], tables["runs"]
    if set(runs["source"].cat.categories) - {setup["source"], ""}:
        raise ValueError(f"some of its runs have a source other than {setup['source']}")
    if len(programs) and (
        programs["revision"].hasnans or programs.duplicated(["program", "revision"]).any()
    ):
        raise ValueError("its programs are not numbered by revision")
    if (program_rows(programs, runs) < 0).any():
        raise ValueError("it has runs of programs that it does not list")


def _check_columns(name: str, table: pd.DataFrame) -> None:
    is_bare = table.empty and name != "runs"
    for column in KEYS[name] + (() if is_bare else NEEDED_COLUMNS[name]):
        if column not in table:
            raise ValueError(f"{name} has no column {column}")
        if (table[column].dtype == "category") != is_text_column(column):
            raise ValueError(f"{column} in {name} has the wrong type")
