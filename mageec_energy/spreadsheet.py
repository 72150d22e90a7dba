"""Guard the text of a CSV cell, so that no spreadsheet takes it for a formula (CWE-1236)."""

import re

# A spreadsheet that expects semicolons or tabs does not see our quotes, so it starts a cell after
# each of those, and after each line break.
_CELL_START = r"(^|[;\t\r\n])"
# Text that looks guarded already is guarded again, so that unguarding gives it back.
_FORMULA_AHEAD = r"""(?=[ "']*[-=+@])"""
_UNGUARDED = re.compile(_CELL_START + _FORMULA_AHEAD)
_GUARDED = re.compile(f"{_CELL_START}'{_FORMULA_AHEAD}")


def guard_text(text: str) -> str:
    return _UNGUARDED.sub(r"\1'", text)


def unguard_text(text: str) -> str:
    return _GUARDED.sub(r"\1", text)


def guard_flags(flags: str) -> str:
    """An apostrophe would open a quotation in the shell. A space or '' changes nothing there."""
    guarded = _UNGUARDED.sub(r"\1''", flags)
    return " " + guarded.removeprefix("''") if flags.startswith("-") else guarded
