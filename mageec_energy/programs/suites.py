"""Benchmark suites laid out as BEEBS and Embench are: src/<program>/, and a shared support.h."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mageec_energy.programs.automake import words_of
from mageec_energy.programs.compilation import is_language_option
from mageec_energy.programs.csource import CFile, Helpers, c_files, compiled_alone
from mageec_energy.programs.program import Program

# The suite's own harness, board glue and stand-ins for the C library. Ours take their place.
_HARNESS = re.compile(r"main|board.*|chip.*|dummy.*")
# BEEBS's empty pattern for new programs.
_TEMPLATE = "template"
# Both suites are older than C23, and than GCC 14 making these warnings errors.
_OLD_C = (
    "-std=gnu17",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
)
# Embench's build passes these: CPU_MHZ up to version 1.0, GLOBAL_SCALE_FACTOR since. 1 is the
# least work that each program's check accepts.
_EMBENCH_DEFINES = ("CPU_MHZ=1", "GLOBAL_SCALE_FACTOR=1", "WARMUP_HEAT=1")
_REPEAT_FACTOR = re.compile(rb"#\s*define\s+(?:BOARD_)?REPEAT_FACTOR\s+\(?(\d+)")


@dataclass(frozen=True)
class Suite:
    root: Path
    support: Path

    def programs(self) -> list[Program]:
        folders = sorted(path for path in (self.root / "src").iterdir() if path.is_dir())
        helpers = Helpers([f for f in c_files(self.support) if not _HARNESS.fullmatch(f.path.stem)])
        listed = {folder: self._listed_sources(folder) for folder in folders}
        lenders = {file.path.resolve().parent for files in listed.values() for file in files}
        programs = []
        for folder, sources in listed.items():
            # A folder that lists no sources and lends its files to others is not a program.
            sources = sources or ([] if folder in lenders else compiled_alone(c_files(folder)))
            if sources and folder.name != _TEMPLATE:
                programs.append(self._program(folder, helpers.added_to(sources)))
        return programs

    @cached_property
    def _repeat_factor(self) -> int | None:
        """How often BEEBS calls a program before checking it. Embench has no such number.

        Checks that depend on it were written for the boards' 32, not for support.h's 4096.
        """
        boards = sorted(self.root.glob("config/*/boards/*/boardsupport.h"))
        for header in [*boards, self.support / "support.h"]:
            if found := _REPEAT_FACTOR.search(header.read_bytes()):
                return int(found[1])
        return None

    def _words(self, folder: Path, suffix: str) -> list[str]:
        makefile = folder / "Makefile.am"
        return words_of(makefile, suffix, self.root) if makefile.is_file() else []

    def _listed_sources(self, folder: Path) -> list[CFile]:
        names = dict.fromkeys(self._words(folder, "_SOURCES"))
        paths = [Path(os.path.normpath(folder / name)) for name in names if name.endswith(".c")]
        return [CFile(path) for path in paths if path.parent != self.support]

    def _program(self, folder: Path, sources: tuple[Path, ...]) -> Program:
        flags = list(dict.fromkeys(self._words(folder, "CFLAGS") + self._words(folder, "CPPFLAGS")))
        includes = [(folder / flag[2:]).resolve() for flag in flags if flag.startswith("-I")]
        defines = tuple(flag[2:] for flag in flags if flag.startswith("-D") and flag[2:])
        repeats = self._repeat_factor
        return Program(
            name=folder.name,
            # Programs named alike, such as sglib-queue and sglib-rbtree, share much of their code,
            # within a suite and between the two.
            family=folder.name.partition("-")[0] or folder.name,
            root=folder,
            sources=sources,
            include_dirs=(*includes, self.support),
            defines=defines if repeats else (*_EMBENCH_DEFINES, *defines),
            options=(*_OLD_C, *filter(is_language_option, flags)),
            # BEEBS initialises before each of its calls, and checks the last.
            check_calls=repeats or 1,
            reinitialise=bool(repeats),
        )


def suite_at(folder: Path) -> Suite | None:
    """The suite whose top folder is `folder`, if it is one."""
    if not (folder / "src").is_dir():
        return None
    if (folder / "support/support.h").is_file():
        return Suite(folder, folder / "support")
    # BEEBS 2.0 and 2.1. Other projects have a file of this name too.
    header = folder / "include/support.h"
    if header.is_file() and b"REPEAT_FACTOR" in header.read_bytes():
        return Suite(folder, header.parent)
    return None


def is_in_suite(program: Program) -> bool:
    return program.root.parent.name == "src" and suite_at(program.root.parent.parent) is not None
