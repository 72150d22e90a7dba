"""Merge new rows into a campaign's tables, in an order that does not depend on their arrival."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import union_categoricals

from mageec_energy.store.schema import KEYS, RUN_COLUMNS, Row, Value, empty_column


def to_frame(rows: Sequence[Row]) -> pd.DataFrame:
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [row.get(name) for row in rows] for name in names}
    kinds = {name: set(map(type, values)) - {type(None)} for name, values in columns.items()}
    return pd.DataFrame(
        {name: _column(columns[name], kinds[name]) for name in names if kinds[name]}
    )


def _column(values: list[Value], kinds: set[type]) -> pd.Series:
    if any(issubclass(kind, str) for kind in kinds):
        texts = {value: storable_text(str(value)) for value in set(values) - {None}}
        return pd.Series([texts.get(value) for value in values], dtype="category")
    is_float = any(issubclass(kind, float) for kind in kinds)
    return pd.Series(values, dtype="float64" if is_float else "Int64")


def storable_text(text: str) -> str:
    """The file has UTF-8 padded with NULs, but a file name or a compiler may give any bytes."""
    return text.encode(errors="replace").decode().replace("\0", "?")


def merge(table: str, parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table from `parts`, sorted by its key. Of rows with one key, the last is kept."""
    parts = [part for part in parts if len(part)]
    standard = list(RUN_COLUMNS if table == "runs" else KEYS[table])
    others = sorted({name for part in parts for name in part.columns} - set(standard), key=_natural)
    merged = pd.DataFrame({name: _joined(name, parts) for name in [*standard, *others]})
    key = list(KEYS[table])
    merged = merged.drop_duplicates(key, keep="last").sort_values(key, ignore_index=True)
    for name in merged.select_dtypes("category"):
        merged[name] = merged[name].cat.remove_unused_categories()
    return merged


def _natural(name: str) -> tuple[str, int]:
    """Puts ft2 before ft10."""
    stem = name.rstrip("0123456789")
    return stem, int(name[len(stem) :] or 0)


def _joined(name: str, parts: Sequence[pd.DataFrame]) -> pd.Series:
    dtype = next((part[name].dtype.name for part in parts if name in part), empty_column(name))
    pieces = [
        part[name] if name in part else pd.Series(np.nan, part.index, dtype=dtype) for part in parts
    ] or [pd.Series([], dtype=dtype)]
    if dtype != "category":
        joined: pd.Series = pd.concat(pieces, ignore_index=True)
        return joined if joined.dtype == "Int64" else joined.astype("float64")
    # Missing text is the empty string, so that a column has one way to say nothing.
    texts = [piece.cat.set_categories(piece.cat.categories.astype(str)) for piece in pieces]
    column = pd.Series(union_categoricals(texts, sort_categories=True))
    if column.hasnans:
        column = column.cat.set_categories(column.cat.categories.union([""])).fillna("")
    return column


def program_rows(programs: pd.DataFrame, table: pd.DataFrame) -> NDArray[np.intp]:
    """For each row of `table`, its row in `programs`, or -1."""
    key = list(KEYS["programs"])
    listed, wanted = (pd.MultiIndex.from_frame(each[key]) for each in (programs, table))
    return np.asarray(listed.get_indexer(wanted), np.intp)


def shared_runs(earlier: pd.DataFrame, later: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """The runs of `later`, under its index, that `earlier` has too, with `<column>_earlier`."""
    key = list(KEYS["runs"])
    before, after = earlier[key + columns], later.reindex(columns=key + columns)
    # With the same categories, the join compares numbers and not long text.
    texts = {name: before[name].cat.categories for name in key if name != "repeat"}
    after = after.assign(**{name: after[name].cat.set_categories(texts[name]) for name in texts})
    both = after.reset_index(names="row").merge(before, on=key, suffixes=("", "_earlier"))
    return both.set_index("row")


def to_rows(table: pd.DataFrame) -> list[Row]:
    """The inverse of `to_frame`: missing cells are left out."""
    return [
        {str(name): value for name, value in row.items() if not pd.isna(value) and value != ""}
        for row in table.to_dict("records")
    ]
