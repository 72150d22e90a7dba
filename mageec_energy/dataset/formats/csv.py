"""Plain CSV, in which no text is a formula to a spreadsheet."""

import re
from typing import BinaryIO

from mageec_energy.dataset.formats.lines import write_lines
from mageec_energy.dataset.formats.table import Table
from mageec_energy.spreadsheet import guard_flags, guard_text

_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


def write(table: Table, file: BinaryIO) -> None:
    flag_sets = set(table.flag_sets)
    header = [_cell("flags" if name in flag_sets else "", name) for name in table.frame.columns]
    file.write(",".join(header).encode() + b"\n")
    write_lines(table.frame, file, _cell, missing="")


def _cell(column: str, text: str) -> str:
    if text.isalnum():  # digests are most of the distinct text
        return text
    text = guard_flags(text) if column.endswith("flags") else guard_text(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
