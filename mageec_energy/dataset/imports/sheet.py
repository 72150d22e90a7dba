"""Find the table in a file that a spreadsheet saved, and keep each row's line number."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NoReturn

import pandas as pd

from mageec_energy.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_LINES = 10_000_000
MAX_COLUMNS = 5_000
_MAX_TITLE_LINES = 100
_SEPARATORS = ",;\t|"
_CELLS_AT_ONCE = 200_000
_SYNONYMS = {
    "program": ("programme", "program_name", "benchmark", "benchmark_name"),
    "flags": ("flag", "flag_set", "compiler_flags", "cflags", "options"),
    "repeat": ("rep", "repetition", "trial"),
}
_STANDARD_NAMES = {other: name for name, others in _SYNONYMS.items() for other in others}


@dataclass(frozen=True)
class Sheet:
    path: Path
    separator: str
    header_line: int
    # Trimmed text, indexed by line number, under names as `column_name` spells them.
    cells: pd.DataFrame

    def refuse(self, line: int, problem: str) -> NoReturn:
        raise InputError(f"{self.path}, line {line}: {problem}")

    def refuse_any(self, wrong: pd.Series, name: str, problem: str) -> None:
        """Stop at the first row where `wrong` is true, and show its cell."""
        if wrong.any():
            line = wrong.index[int(wrong.argmax())]
            self.refuse(line, f"{name} is {_shown(str(self.cells[name][line]))}, {problem}")

    def text(self, name: str, read: Callable[[str], str] = str) -> pd.Series:
        """A column of categories, empty if absent. `read` may raise ValueError with a problem."""
        if name not in self.cells:
            return pd.Series(read(""), self.cells.index, dtype="category")
        codes, distinct = pd.factorize(self.cells[name])
        values = []
        for cell in distinct.tolist():
            try:
                values.append(read(cell))
            except ValueError as problem:
                self.refuse_any(self.cells[name] == cell, name, str(problem))
        return pd.Series(pd.Categorical(values).take(codes), self.cells.index)


def column_name(heading: str) -> str:
    """`Energy (uJ)` and `ENERGY [uJ]` both give `energy_uj`, with a micro sign too."""
    heading = unicodedata.normalize("NFKC", heading).casefold()
    name = "_".join(re.findall(r"[^\W_]+", heading.replace("\N{GREEK SMALL LETTER MU}", "u")))
    return _STANDARD_NAMES.get(name, name)


def read_sheet(path: Path, required: Sequence[str]) -> Sheet:
    """The table under the first line that names all the `required` columns."""
    text = io.TextIOWrapper(io.BytesIO(_read_bytes(path)), encoding="utf-8-sig", newline="")
    try:
        line, separator = _find_header(path, list(islice(text, _MAX_TITLE_LINES)), required)
        text.seek(0)
        rows = _rows(path, islice(text, line - 1, None), separator, line)
        sheet = Sheet(path, separator, line, _cells(path, rows))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    if sheet.cells.empty:
        sheet.refuse(line, "there are no rows under this header.")
    return sheet


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            too_big = size > MAX_BYTES
            # A pipe has no size.
            data = b"" if too_big else file.read(size or MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if too_big or len(data) > MAX_BYTES or max(map(data.count, (b"\n", b"\r"))) > MAX_LINES:
        raise InputError(
            f"{path} is over the limit of {MAX_BYTES:,} bytes or {MAX_LINES:,} lines. "
            "Split it by program, and import each part into the same campaign."
        )
    return data


def _find_header(path: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str]:
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            names = list(map(column_name, line.split(separator, MAX_COLUMNS)[:MAX_COLUMNS]))
            if set(required) <= set(names) and sum(map(bool, names)) > 1:
                return number, separator
    raise InputError(
        f"{path} has no header in its first {_MAX_TITLE_LINES} lines. It needs a line of column "
        f"names with {' and '.join(required)} among them, between commas, semicolons or tabs."
    )


def _rows(
    path: Path, lines: Iterator[str], separator: str, first_line: int
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for row in reader:
            yield line, row
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f'{path}, line {line}: {error}. Look for a " that is not closed, or not doubled.'
        ) from error


def _cells(path: Path, rows: Iterator[tuple[int, list[str]]]) -> pd.DataFrame:
    line, header = next(rows)
    names = [column_name(heading) for heading in header]
    while names and not names[-1]:
        names.pop()
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{path} has over {MAX_COLUMNS:,} columns, which is the limit.")
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path}, line {line}: two columns mean {twice[0]}. Remove one.")
    body = _body(path, rows, header, len(names))
    parts = []
    while batch := dict(islice(body, _CELLS_AT_ONCE // len(names))):
        columns = zip(names, zip(*batch.values(), strict=True), strict=True)
        named = {
            name: pd.array(cells, pd.StringDtype("pyarrow")) for name, cells in columns if name
        }
        parts.append(pd.DataFrame(named, pd.Index(list(batch))))
    return pd.concat(parts).apply(lambda column: column.str.strip()) if parts else pd.DataFrame()


def _body(
    path: Path, rows: Iterator[tuple[int, list[str]]], header: list[str], width: int
) -> Iterator[tuple[int, list[str]]]:
    """Rows of `width` cells, without blank rows, comments and repeats of the header."""
    for line, row in rows:
        # Nearly every row is like this, and needs none of the slower tests.
        if len(row) == width and row[0][:1].isalnum() and row != header:
            yield line, row
            continue
        is_comment = row and row[0].startswith("# ") and not any(row[1:])
        if is_comment or row == header or not any(map(str.strip, row)):
            continue
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"{path}, line {line}: this row has more cells than the header has names. "
                "Put quotes around a cell that holds the separator, or name the column."
            )
        yield line, row if len(row) == width else (row + [""] * width)[:width]


def _shown(cell: str) -> str:
    return repr(cell if len(cell) <= 60 else cell[:57] + "...") if cell else "empty"
