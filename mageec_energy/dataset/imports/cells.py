"""Read one cell of text. A ValueError's words follow "<column> is <cell>, " in the message."""

import re
import unicodedata

from mageec_energy.dataset.imports.sheet import column_name
from mageec_energy.errors import InputError
from mageec_energy.flags.syntax import tidy_flags
from mageec_energy.results import Source, Status
from mageec_energy.spreadsheet import unguard_text

MAX_NAME_CHARACTERS = 500
MAX_FLAGS_CHARACTERS = 20_000

_LEVEL = r"O(?:[0-9]+|[sgz]|fast)"
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0!?]+|Err:\d+", re.IGNORECASE)
# What autocorrection makes of the hyphens that start an option.
_DASH = re.compile(r"(?<!\S)[\u2010-\u2015\u2212](param)?")
_AS_TEXT = "Format the column as text, and enter the flags again."
_STATUSES = {
    **{str(status): status for status in Status},
    **dict.fromkeys(("", "pass", "passed", "success", "true", "yes"), Status.OK),
    **dict.fromkeys(("fail", "failed", "error", "crash", "false", "no"), Status.FAULT),
    "optimized_away": Status.OPTIMISED_AWAY,
}


def read_name(cell: str) -> str:
    if len(cell) > MAX_NAME_CHARACTERS:
        raise ValueError(f"which is over the limit of {MAX_NAME_CHARACTERS} characters.")
    if any(unicodedata.category(character) == "Cc" for character in cell):
        raise ValueError("which holds a line break or a control character. Remove it.")
    visible = "".join(each for each in cell if unicodedata.category(each) != "Cf")
    return unicodedata.normalize("NFC", unguard_text(visible).strip())


def read_program(cell: str) -> str:
    if not (name := read_name(cell)):
        raise ValueError("but every row needs one. Fill it in, or remove the row.")
    if _SPREADSHEET_ERROR.fullmatch(name):
        raise ValueError("which is a spreadsheet's error. Enter the name again.")
    return name


def read_flags(cell: str) -> str:
    """The flag set as `measure` would store it, whatever was done to keep it from a formula."""
    if len(cell) > MAX_FLAGS_CHARACTERS:
        raise ValueError(f"which is over the limit of {MAX_FLAGS_CHARACTERS:,} characters.")
    if not cell:
        return cell
    text = cell[2:-1].replace('""', '"') if re.fullmatch('=".*"', cell) else cell.removeprefix("=")
    if not text.isascii():
        text = _DASH.sub(lambda dash: "--param" if dash[1] else "-", text)
    if re.match(_LEVEL + r"(?!\S)", text):
        text = "-" + text
    flags = _tidy(text)
    if _SPREADSHEET_ERROR.fullmatch(cell) or re.fullmatch(r"[-+.,0-9Ee]+", text):
        raise ValueError(f"so a spreadsheet took the flags for a formula and lost them. {_AS_TEXT}")
    if not flags.lstrip("'").startswith(("-", "@")) or not " ".join(flags.split()).isprintable():
        raise ValueError("which is not a set of compiler flags, such as -O2 -fno-inline.")
    if wrong := re.search(rf"(?<!\S)-(?!{_LEVEL}(?!\S))(?:[Oo]\S+|F[A-Z]+-\S+)", flags):
        raise ValueError(f"in which {wrong[0][:40]} has lost a space or its case. {_AS_TEXT}")
    return flags


def _tidy(text: str) -> str:
    # An apostrophe that is never closed is a spreadsheet's mark for text.
    for reading in (text, text.removeprefix("'")):
        try:
            return tidy_flags(reading)
        except InputError:
            continue
    raise ValueError("which has a quote that is not closed. Close it.")


def read_status(cell: str) -> str:
    if (status := _STATUSES.get(column_name(cell) or cell)) is None:
        raise ValueError(f"which is not a status. Use one of {', '.join(Status)}.")
    return str(status)


def read_source(cell: str) -> str:
    """Modelled figures stay modelled. Nothing vouches for any other, so it is `imported`."""
    is_modelled = re.search(r"(?<![a-z])(model|emulat|simulat)(?!.*\.c$)", cell.lower())
    return str(Source.MODEL if is_modelled else Source.IMPORTED)
