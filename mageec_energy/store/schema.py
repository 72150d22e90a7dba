"""The tables of a campaign. docs/campaign-file.md describes the format."""

from dataclasses import dataclass

import pandas as pd

FORMAT = "mageec-energy campaign"
FORMAT_VERSION = 1

Value = str | int | float | None
Row = dict[str, Value]
# Many rows of floats at once. A single number stands for a whole column.
Block = dict[str, float | list[float]]

# A row replaces an earlier one with the same values in these columns.
KEYS = {
    "runs": ("program", "source_sha256", "flags", "repeat"),
    "programs": ("program", "source_sha256"),
    "estimates": ("program", "source_sha256", "flags"),
    "functions": ("program", "source_sha256", "function"),
    "drift": ("chip_id", "unix_time_s"),
    "traces": ("unix_time_s", "start_s"),
}

# Columns that every runs table has, in order, with what they hold. Others follow them.
RUN_COLUMNS = {
    "program": "the program's name",
    "flags": "the flag set, as passed to GCC",
    "repeat": "counts the measurements of one build, from 0",
    "status": "ok, or why there is no energy",
    "source": "model, probe or imported",
    "energy_j": "energy of one call of benchmark()",
    "time_s": "time of one call of benchmark()",
    "code_bytes": "size of the image in flash, runtime and libraries included",
    "image_sha256": "SHA-256 of the image as `objcopy -O binary` writes it",
    "cycles": "core clock cycles in the window",
    "instructions": "instructions in the window",
    "multiplies": "MULS instructions in the window",
    "taken_branches": "transfers of control in the window",
    "ram_reads": "registers loaded from RAM in the window",
    "ram_writes": "registers stored to RAM in the window",
    "flash_reads": "registers loaded from flash in the window",
    "check": "what vouched for the answer: self, or the level it was compared with",
    "reason": "why the status is not ok",
    "origin": "why the flag set was tried: design, search or shrink",
    "source_sha256": "identifies the version of the program's source",
}
# Beside its key, what each table has once it has rows.
NEEDED_COLUMNS = {
    "runs": tuple(RUN_COLUMNS),
    "programs": ("family", "revision"),
    "estimates": ("score",),
    "functions": ("share",),
    "drift": ("rig", "energy_j", "erases"),
    "traces": ("duration_s", "power_w"),
}
_TEXT_COLUMNS = (
    *("program", "flags", "status", "source", "check", "reason", "origin"),
    *("family", "function", "chip_id", "rig"),
)
_UNITS = {"_j": "J", "_s": "s", "_bytes": "B", "_hz": "Hz", "_a": "A", "_v": "V", "_w": "W"}


@dataclass(frozen=True)
class Contents:
    """A whole campaign. Text columns are categorical, and integers may be missing."""

    setup: dict[str, str]
    tables: dict[str, pd.DataFrame]


def setup_difference(found: dict[str, str], wanted: dict[str, str]) -> str:
    """The most telling way in which two set-ups differ, in words; empty if they do not."""
    for key in ("source", "board", *found, *wanted):
        if found.get(key) != wanted.get(key):
            return f"its {key} is {found.get(key)!r}, not {wanted.get(key)!r}"
    return ""


def unit_of(column: str) -> str:
    return next((unit for suffix, unit in _UNITS.items() if column.endswith(suffix)), "")


def is_text_column(name: str) -> bool:
    """Whether a key or a needed column holds text."""
    return name in _TEXT_COLUMNS or name.endswith("_sha256")


def empty_column(name: str) -> str:
    """The dtype of a standard column that no row has filled."""
    if is_text_column(name):
        return "category"
    return "float64" if unit_of(name) in ("J", "s") else "Int64"


def earlier_name(program: str, source_sha256: str) -> str:
    """What tables call a version of a program that a later one has replaced."""
    return f"{program}@{source_sha256[:8]}"
