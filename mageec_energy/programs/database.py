"""Read a compile_commands.json, as CMake, Meson and Bear write it."""

import json
import logging
import re
import shutil
from pathlib import Path

from mageec_energy.errors import InputError
from mageec_energy.programs.compilation import Compilation, compilations_in, split_command
from mageec_energy.programs.program import os_text

MAX_BYTES = 200_000_000

_GCC_NAME = re.compile(r"(.+-)?(gcc|cc)(-?[\d.]+)?(-posix|-win32)?")
_SHAPE = 'a list of objects with "directory", "file" and either "arguments" or "command"'

_log = logging.getLogger(__name__)


def read_database(path: Path, compiler: str | None = None) -> list[Compilation]:
    """The C files in the database at `path`, each with its own compiler or with `compiler`."""
    entries = _entries(path)
    found = [
        _compilations(entry, path.resolve().parent, f"{path}, entry {number}")
        for number, entry in enumerate(entries, start=1)
    ]
    if not any(found):
        raise InputError(f"{path} compiles no C file. Other languages are not counted.")
    if others := found.count([]):
        _log.warning("Left out %d of %d entries, which do not compile C.", others, len(found))
    compilations = dict.fromkeys(each for entry in found for each in entry)
    return [_with_gcc(each, compiler, path) for each in compilations]


def _entries(path: Path) -> list[object]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES:,} bytes. Is it the right file?")
        entries = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}. Generate it again.") from error
    if not isinstance(entries, list):
        raise InputError(f"{path} is not a compilation database, which is {_SHAPE}.")
    return entries


def _compilations(entry: object, base: Path, origin: str) -> list[Compilation]:
    match entry:
        case {"directory": str(directory), "file": str(file), "arguments": [*words]} if all(
            isinstance(word, str) for word in words
        ):
            pass
        case {"directory": str(directory), "file": str(file), "command": str(command)}:
            words = split_command(command, origin)
        case _:
            raise InputError(f"{origin} is incomplete. A compilation database is {_SHAPE}.")
    if "\0" in "".join([directory, *words]):
        raise InputError(f"{origin} holds a NUL character. Generate the file again.")
    found = compilations_in([os_text(word) for word in words], base / os_text(directory))
    # A command that compiles several files has an entry for each.
    return [each for each in found if Path(each.source).name == Path(os_text(file)).name] or found


def _with_gcc(compilation: Compilation, compiler: str | None, database: Path) -> Compilation:
    name = compilation.compiler
    remedy = "Name a GCC to use in its place with --compiler."
    if compiler is None and not _GCC_NAME.fullmatch(Path(name).name):
        raise InputError(f"{database} compiles with {name}, and features need GCC. {remedy}")
    wanted = compiler or (str(compilation.directory / name) if "/" in name else name)
    if (found := shutil.which(wanted)) is None:
        raise InputError(f"The compiler {wanted} is not installed here. {remedy}")
    return compilation._replace(compiler=str(Path(found).absolute()))
