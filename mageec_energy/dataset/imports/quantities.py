"""Find the columns of energy, time and size, and bring them to joules, seconds and bytes."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from mageec_energy.dataset.imports.numbers import DecimalMark, read_numbers
from mageec_energy.dataset.imports.sheet import Sheet, column_name

# Headings lose their case, and no benchmark takes a megajoule, so m is always milli.
_PREFIXES = {"": 1, "m": 1e3, "u": 1e6, "n": 1e9, "p": 1e12, "k": 1e-3}
_PREFIXES |= {"milli": 1e3, "micro": 1e6, "nano": 1e9}
_UNIT_IN_CELL = "[^0-9.,]*[JjSsBbHhc]$"


def _prefixed(*names: str) -> dict[str, float]:
    return {prefix + name: count for prefix, count in _PREFIXES.items() for name in names}


@dataclass(frozen=True)
class Quantity:
    column: str
    # A pattern for the heading, up to its unit.
    heading: str
    unit: str
    # How many of each unit make one of ours.
    units: dict[str, float]


QUANTITIES = (
    Quantity(
        "energy_j",
        "(?:total_)?energy",
        "joules",
        _prefixed("j", "joule", "joules")
        | {unit: count / 3600 for unit, count in _prefixed("wh").items()},
    ),
    Quantity(
        "time_s",
        "(?:(?:run|exec|execution|elapsed)_?)?time|duration",
        "seconds",
        _prefixed("s", "sec", "secs", "second", "seconds"),
    ),
    Quantity(
        "code_bytes",
        "(?:code_?)?size|code(?=_)",
        "bytes",
        {"b": 1, "byte": 1, "bytes": 1, "kib": 1 / 1024},
    ),
)


def read_figures(
    sheet: Sheet, counts: list[str], decimal: DecimalMark | None, announce: Callable[[str], None]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The quantities and `counts` that the sheet has, and the heading that each came from."""
    headings = {name: name for name in counts if name in sheet.cells}
    cells = {name: sheet.cells[name] for name in headings}
    divisors: dict[str, pd.Series | float] = {}
    for quantity in QUANTITIES:
        if found := _find_column(sheet, quantity):
            name, unit = found
            headings[quantity.column] = name
            cells[name], divisors[name] = _split_units(sheet, quantity, name, unit, announce)
    numbers = read_numbers(sheet, cells, decimal)
    figures = {column: numbers[name] / divisors.get(name, 1) for column, name in headings.items()}
    return pd.DataFrame(figures, sheet.cells.index), headings


def _find_column(sheet: Sheet, quantity: Quantity) -> tuple[str, str] | None:
    """The column's name, and the unit in it, if any."""
    pattern = re.compile(f"(?:{quantity.heading})(?:_in(?=_))?_?(.*)")
    similar = {name: match[1] for name in sheet.cells.columns if (match := pattern.match(name))}
    found = [(name, unit) for name, unit in similar.items() if unit in quantity.units]
    found = found or [(name, unit) for name, unit in similar.items() if not unit]
    if len(found) > 1:
        sheet.refuse(
            sheet.header_line, f"{found[0][0]} and {found[1][0]} give the same thing. Remove one."
        )
    if similar and not found and quantity.column == "energy_j":
        sheet.refuse(
            sheet.header_line,
            f"cannot tell the unit of {next(iter(similar))}. "
            "Name the column energy_j, energy_mj, energy_uj or energy_nj.",
        )
    return found[0] if found else None


def _split_units(
    sheet: Sheet, quantity: Quantity, name: str, unit: str, announce: Callable[[str], None]
) -> tuple[pd.Series, pd.Series | float]:
    """The cells without any unit of their own, as in `12.5 mJ`, and what to divide each by."""
    cells, usual = sheet.cells[name], quantity.units.get(unit, 1)
    has_unit = cells.str.contains("[0-9]" + _UNIT_IN_CELL)
    if has_unit.any():
        written = cells[has_unit].str.replace("^.*[0-9]", "", regex=True)
        own = written.map({text: quantity.units.get(column_name(text)) for text in set(written)})
        sheet.refuse_any(own.isna(), name, f"in a unit that is not known. Use {quantity.unit}.")
        if not unit:
            bare = ~has_unit & cells.str.contains("[0-9]")
            sheet.refuse_any(bare, name, "with no unit, though other cells have one. Add it.")
        numbers = cells.mask(has_unit, cells.str.replace(_UNIT_IN_CELL, "", regex=True))
        return numbers, own.astype(float).reindex(cells.index, fill_value=usual)
    if not unit:
        remedy = f"Put the unit in its name, as in {quantity.column}."
        if sheet.cells.columns.str.fullmatch(f"(?:{name}_)?units?").any():
            sheet.refuse(sheet.header_line, f"{name} has its unit in another column. {remedy}")
        announce(f"{sheet.path}: {name} has no unit, and is read as {quantity.unit}. {remedy}")
    return cells, usual
