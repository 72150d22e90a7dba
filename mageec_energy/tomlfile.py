"""Read a TOML file that a user typed into a checked model."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import pydantic

from mageec_energy.errors import InputError

MAX_BYTES = 1_000_000


class Table(pydantic.BaseModel):
    """One TOML table. An unknown key is an error that lists the known ones."""

    model_config = pydantic.ConfigDict(frozen=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        spelt = {key.lower().replace("-", "_"): value for key, value in given.items()}
        if len(spelt) < len(given):
            raise ValueError("a key is given twice, in two spellings; remove one")
        for key in spelt:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'; the keys are {', '.join(cls.model_fields)}")
        return spelt


T = TypeVar("T", bound=Table)


def read_toml(path: Path, model: type[T]) -> T:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES:,} bytes. Is it the right file?")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}.{_line_at_fault(text, error)} "
            'Lines look like key = "text" or key = 1.5.'
        ) from error
    return check_table(table, model, str(path))


def _line_at_fault(text: str, error: Exception) -> str:
    """The line, with the look-alikes that word processors put in pasted text spelt out."""
    if not (number := re.search(r"at line (\d+),", str(error))):
        return ""
    line = text.split("\n")[int(number[1]) - 1][:100]
    return f" It reads `{line.encode('ascii', 'namereplace').decode()}`."


def check_table(table: dict[str, Any], model: type[T], origin: str) -> T:
    """Validate `table`; the error names `origin`, each wrong key and what it allows."""
    try:
        return model.model_validate(table)
    except pydantic.ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'top level'}: "
            f"{problem['msg'].removeprefix('Value error, ')}"
            for problem in error.errors()
        ]
        raise InputError(f"{origin}: " + "; ".join(problems) + ".") from error
