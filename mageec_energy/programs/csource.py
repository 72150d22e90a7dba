"""A rough look inside C files, enough to tell which of them belong together."""

import codecs
import logging
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from mageec_energy.errors import InputError

MAX_BYTES = 100_000_000

_COMMENT_OR_STRING = re.compile(
    rb"""/\*.*?(?:\*/|\Z)|//[^\r\n]*|"(?:\\.|[^"\\\r\n])*+"|'(?:\\.|[^'\\\r\n])*+'""", re.DOTALL
)
# Comments and strings match too, with no name, so that an #include inside one does not.
_INCLUDE = re.compile(rb'#\s*include\s*"([^"\r\n]+)"|' + _COMMENT_OR_STRING.pattern, re.DOTALL)
_BENCHMARK = re.compile(rb"\bbenchmark\s*\(\s*(?:void\s*)?\)\s*\{")
_OPENING_COMMENT = re.compile(rb"\s*/[*/][*\s]*(.*?)(?:\*/|[\r\n]|\Z)")
_NAME = re.compile(rb"[A-Za-z_]\w*")
# A function or variable that starts a line and is not static, extern or a typedef.
_EXPORTED = re.compile(
    rb"^(?!static\b|extern\b|typedef\b)(?:\w++[\s*]++){1,8}(\w++)\s*+(?:[\[=;]|\([^;{]*+\{)",
    re.MULTILINE,
)

_log = logging.getLogger(__name__)


class CFile:
    """Read as bytes: everything that matters here is ASCII in any encoding GCC takes."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def check(self) -> None:
        """Refuse a huge file, and explain one whose errors from GCC would not name the cause."""
        # GCC reports one that it cannot open, and the other programs then go on.
        start = self._read(2) if os.access(self.path, os.R_OK) else b""
        if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            _log.warning("%s is UTF-16, which GCC cannot read. Save it as UTF-8.", self.path)

    def _read(self, size: int = -1) -> bytes:
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise InputError(f"{self.path} is over {MAX_BYTES:,} bytes. Is it C source?")
            with self.path.open("rb") as file:
                return file.read(size)
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from error

    @cached_property
    def _text(self) -> bytes:
        return self._read().removeprefix(codecs.BOM_UTF8)

    @cached_property
    def _code(self) -> bytes:
        return _COMMENT_OR_STRING.sub(b" ", self._text)

    @cached_property
    def defines_benchmark(self) -> bool:
        return b"benchmark" in self._text and _BENCHMARK.search(self._code) is not None

    @cached_property
    def includes(self) -> set[str]:
        """The names, without their folders, in `#include "..."` lines."""
        return {Path(os.fsdecode(name)).name for name in _INCLUDE.findall(self._text) if name}

    @cached_property
    def exported(self) -> set[bytes]:
        return set(_EXPORTED.findall(self._code))

    @cached_property
    def imported(self) -> set[bytes]:
        """Every name that it mentions and does not export."""
        return set(_NAME.findall(self._code)) - self.exported

    @property
    def first_comment(self) -> str:
        """The first line of the comment that opens it."""
        comment = _OPENING_COMMENT.match(self._text)
        return comment[1].decode(errors="replace").strip() if comment else ""


class Helpers:
    """Files that join each program that includes their header or names what they define."""

    def __init__(self, files: Sequence[CFile]) -> None:
        # By the name of a header, as text, or of a function or variable, as bytes.
        self._providers: dict[str | bytes, list[CFile]] = defaultdict(list)
        for file in files:
            for name in {f"{file.path.stem}.h"} | file.exported:
                self._providers[name].append(file)

    def added_to(self, sources: Sequence[CFile]) -> tuple[Path, ...]:
        """`sources`, then the helpers that they use, directly or through one another."""
        needed = list(sources)
        for source in needed if self._providers else ():  # grows as it is walked
            names = source.includes | source.imported
            used = {file for name in names for file in self._providers.get(name, ())}
            needed += sorted(used.difference(needed), key=lambda file: file.path)
        return tuple(source.path for source in needed)


def compiled_alone(files: Sequence[CFile]) -> list[CFile]:
    """Those of `files` that no other one includes."""
    included = {name for file in files for name in file.includes - {file.path.name}}
    return [file for file in files if file.path.name not in included]


def c_files(folder: Path) -> list[CFile]:
    paths = sorted(folder.glob("*.c"))
    return [CFile(path) for path in paths if path.is_file() and not path.name.startswith(".")]


def about(sources: Sequence[Path]) -> str:
    """What a program says of itself, at the top of the file with benchmark() in it."""
    return next((file.first_comment for file in map(CFile, sources) if file.defines_benchmark), "")
