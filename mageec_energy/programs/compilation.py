"""One C file and how its project compiles it, taken from a compiler's command line."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mageec_energy.errors import InputError

# CMake keeps C files of its own here.
CMAKE_FOLDER = "CMakeFiles"

# Options that decide what a source means. All others, which optimise, warn, instrument or write
# files, are dropped.
_LANGUAGE_OPTION = re.compile(
    r"-std=.+|-ansi|-trigraphs|-undef|-pthread|-nostdinc|-Wno-error=.+"
    r"|-f(no-)?((un)?signed-(char|bitfields)|short-(enums|wchar)|(ms|plan9)-extensions|asm|wrapv"
    r"|gnu89-inline|freestanding|hosted|builtin(-.+)?|common|permissive|pack-struct(=\d+)?"
    r"|dollars-in-identifiers|single-precision-constant|lax-vector-conversions|openmp"
    r"|(input|exec|wide-exec)-charset=.+)|-fno-strict-(aliasing|overflow)"
)
_KEPT_WITH_VALUE = (
    *("-D", "-U", "-I", "-B", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"),
    *("-iprefix", "-iwithprefix", "-iwithprefixbefore", "-isysroot", "--sysroot"),
    *("-specs", "--specs"),
)
_DROPPED_WITH_VALUE = (
    *("-o", "-MF", "-MT", "-MQ", "-L", "-l", "-T", "-u", "-e", "-z", "--param", "-aux-info"),
    *("-Xlinker", "-Xassembler", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-wrapper", "-arch"),
    *("-Xclang", "-mllvm", "-target"),
)
_LAUNCHERS = {"ccache", "sccache", "distcc", "icecc"}
_MAX_RESPONSE_FILES = 100


class Compilation(NamedTuple):
    directory: Path
    compiler: str
    options: tuple[str, ...]
    source: str  # as the compiler is given it in `directory`

    def exists(self) -> bool:
        # Unlike Path's own tests, these give False for a name that cannot be looked up.
        folder_exists = os.path.isdir(self.directory)  # noqa: PTH112
        return folder_exists and os.path.isfile(self.directory / self.source)  # noqa: PTH113


def is_language_option(word: str) -> bool:
    return _LANGUAGE_OPTION.fullmatch(word) is not None


def compilations_in(command: Sequence[str], directory: Path) -> list[Compilation]:
    """A compilation for each C file that `command`, run in `directory`, compiles."""
    while command and Path(command[0]).name in _LAUNCHERS:
        command = command[1:]
    if not command or "++" in Path(command[0]).name:
        return []
    options: list[str] = []
    sources, language = [], "none"
    words = _expanded(command[1:], directory)
    for word in words:
        if word in _KEPT_WITH_VALUE:
            options += [word, next(words, "")]
        elif word in _DROPPED_WITH_VALUE:
            next(words, "")
        elif word.startswith("-x"):
            language = word[2:] or next(words, "none")
        elif word.startswith((*_KEPT_WITH_VALUE, "-m", "-Wp,-D", "-Wp,-U")):
            options.append(word)
        elif word.startswith("-"):
            options += [word] * is_language_option(word)
        elif language == "c" or (language == "none" and word.endswith(".c")):
            sources.append(word)
    return [Compilation(directory, command[0], tuple(options), source) for source in sources]


def _expanded(words: Sequence[str], directory: Path) -> Iterator[str]:
    """`words`, with each @file replaced by the words in it."""
    waiting, files_read = list(reversed(words)), 0
    while waiting:
        word = waiting.pop()
        if not word.startswith("@") or not (path := directory / word[1:]).is_file():
            yield word
            continue
        if (files_read := files_read + 1) > _MAX_RESPONSE_FILES:
            raise InputError(f"The option file {path} seems to include itself.")
        waiting += reversed(split_command(os.fsdecode(path.read_bytes()), str(path)))


def split_command(text: str, origin: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"{origin}: cannot split into words: {error}.") from error
