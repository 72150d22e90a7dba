"""A program described by a mageec.toml."""

import glob
import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from mageec_energy.errors import InputError
from mageec_energy.programs.compilation import is_language_option, split_command
from mageec_energy.programs.program import Program, os_text
from mageec_energy.tomlfile import Table, read_toml

MANIFEST_NAME = "mageec.toml"

# A quoted string, or else a second define, as in "A=1 B=2".
_SECOND_DEFINE = re.compile(r'"(?:\\.|[^"\\])*"|(\s(?:-D|\w+=(?!=)))')


def _one_line(text: str) -> str:
    if not text.strip() or min(text) < " ":
        raise ValueError("give one line of text that is not empty (write paths with /)")
    return os_text(text.strip())


_Text = Annotated[str, AfterValidator(_one_line)]
_Texts = Annotated[
    tuple[_Text, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Manifest(Table):
    name: _Text | None = None
    family: _Text | None = None
    sources: _Texts = ()
    include_dirs: _Texts = ()
    defines: _Texts = ()
    options: _Texts = ()
    check_calls: int = Field(default=1, ge=1, le=1_000_000)
    reinitialise: bool = False


def read_manifest(path: Path) -> Program:
    """The program as the manifest gives it. It has no sources if the manifest lists none."""
    manifest = read_toml(path, Manifest)
    name = manifest.name or path.parent.name
    sources = [found for pattern in manifest.sources for found in _sources(pattern, path)]
    folders = _values(manifest.include_dirs, "-I", path)
    return Program(
        name=name,
        family=manifest.family or name,
        root=path.parent,
        sources=tuple(dict.fromkeys(sources)),
        include_dirs=tuple(_include_dir(folder, path) for folder in folders),
        defines=tuple(_define(define, path) for define in _values(manifest.defines, "-D", path)),
        options=tuple(_option(word, path) for text in manifest.options for word in text.split()),
        check_calls=manifest.check_calls,
        reinitialise=manifest.reinitialise,
    )


def _sources(pattern: str, manifest: Path) -> list[Path]:
    root, pattern = manifest.parent, pattern.replace("\\", "/")
    # Path.glob takes no absolute pattern.
    names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    paths = [root / name for name in sorted(names) or [pattern]]
    if found := [path for path in paths if path.suffix == ".c" and path.is_file()]:
        return found
    raise InputError(
        f"{manifest}: sources: '{pattern}' matches no .c file. Paths start at this file's folder."
    )


def _values(texts: tuple[str, ...], option: str, manifest: Path) -> list[str]:
    """Each text is one value, or else options pasted from a makefile, such as `-DA -DB=2`."""
    values = []
    for text in texts:
        if not text.startswith(option):
            values.append(text)
            continue
        words = iter(split_command(text, str(manifest)))
        for word in words:
            if not word.startswith(option):
                raise InputError(f"{manifest}: '{word}' in '{text}' is not a {option} option.")
            values.append(word.removeprefix(option) or next(words, ""))
    return values


def _include_dir(name: str, manifest: Path) -> Path:
    folder = manifest.parent / name.replace("\\", "/")
    if not folder.is_dir():
        raise InputError(f"{manifest}: include_dirs: there is no folder {folder}.")
    return folder.resolve()


def _define(text: str, manifest: Path) -> str:
    name = text.partition("=")[0].partition("(")[0]
    if not name.isidentifier() or any(_SECOND_DEFINE.findall(text)):
        raise InputError(
            f"{manifest}: defines: write '{text}' as NAME or NAME=VALUE, one in each string."
        )
    return text


def _option(word: str, manifest: Path) -> str:
    if not is_language_option(word):
        raise InputError(
            f"{manifest}: options: '{word}' is not a language option such as -std=c99 or -fwrapv. "
            "Use include_dirs and defines for -I and -D, and `measure --flags` to optimise. "
            "Leave out those for the core, warnings, debugging and sections."
        )
    return word
