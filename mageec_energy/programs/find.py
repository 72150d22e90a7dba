"""Turn what a user typed (names, globs, families, paths) into programs with distinct names."""

import difflib
import fnmatch
import glob
import hashlib
import logging
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mageec_energy.errors import InputError
from mageec_energy.paths import FIRMWARE
from mageec_energy.programs.folders import Folders
from mageec_energy.programs.program import Program, printable
from mageec_energy.programs.suites import is_in_suite

BENCHMARKS = FIRMWARE / "benchmarks"
STARTER_SET = ("pid_loop", "fir_q15", "sha256", "crc32", "nmea_parser", "heap_sort", "dijkstra")

_log = logging.getLogger(__name__)


def bundled_programs() -> list[Program]:
    """Every program that comes with the package, by family and then by name."""
    programs = []
    for path in sorted(BENCHMARKS.glob("*/*")):
        family = path.parent.name
        if path.suffix == ".c":
            programs.append(Program(path.stem, family, path.parent, (path,)))
        elif sources := tuple(sorted(path.glob("*.c"))):
            programs.append(Program(path.name, family, path, sources))
    return programs


def find_programs(specs: Sequence[str]) -> list[Program]:
    """The programs that `specs` name, in that order, each once.

    A spec is a bundled name, a family, a glob over bundled names, `all`, or a path to a C file,
    a folder, a manifest or a suite. No specs at all give the starter set.
    """
    bundled, folders = bundled_programs(), Folders()
    found = [p for spec in specs or STARTER_SET for p in _matching(spec, bundled, folders)]
    return _named_apart(list(dict.fromkeys(found)), set(bundled))


def _matching(spec: str, bundled: list[Program], folders: Folders) -> list[Program]:
    if chosen := _bundled_matching(spec, bundled):
        if os.path.isdir(spec):  # noqa: PTH112 - Path.is_dir raises on a long name
            _log.warning("Taking '%s' as bundled. For the folder here, write ./%s", spec, spec)
        return chosen
    path = os.path.expanduser(spec)  # noqa: PTH111 - Path.expanduser raises on an unknown user
    # Not every shell expands a pattern over paths.
    paths = [path] if os.path.lexists(path) else sorted(glob.glob(path))  # noqa: PTH207
    if not paths:
        raise InputError(_unknown(spec, bundled))
    return [program for path in paths for program in folders.programs_at(Path(path))]


def _bundled_matching(spec: str, bundled: list[Program]) -> list[Program]:
    if spec == "all":
        return bundled
    named = [program for program in bundled if fnmatch.fnmatchcase(program.name, spec)]
    return named or [program for program in bundled if program.family == spec]


def _unknown(spec: str, bundled: list[Program]) -> str:
    if Path(spec).suffix or Path(spec).name != spec:
        return f"There is no file or folder {spec}. Check the path."
    known = sorted({"all"} | {name for p in bundled for name in (p.name, p.family)})
    close = difflib.get_close_matches(spec.lower(), known)
    close += [name for name in known if spec and spec.lower() in name and name not in close]
    hint = f" Did you mean {' or '.join(close[:4])}?" if close else ""
    return (
        f"No program, family, file or folder is called '{spec}'.{hint} "
        "`mageec-energy programs` lists the bundled ones."
    )


def _named_apart(programs: list[Program], bundled: set[Program]) -> list[Program]:
    """Put parent folders before each of the user's names that clash, until none does."""
    choices = [[p.name] if p in bundled else _longer_names(p) for p in programs]
    taken = {program.name for program in bundled}
    for program, names in zip(programs, choices, strict=True):
        # Even if only the suite is named: its crc32 must not pass for an edit of the bundled one.
        if program.name in taken and is_in_suite(program):
            del names[0]
    while True:
        uses = Counter(names[0] for names in choices)
        clashing = [names for names in choices if uses[names[0]] > 1 and len(names) > 1]
        if not clashing:
            return [_renamed(p, names[0]) for p, names in zip(programs, choices, strict=True)]
        for names in clashing:
            del names[0]


def _longer_names(program: Program) -> list[str]:
    folders = [part for part in program.root.parts[1:] if part not in (program.name, "src")]
    names = ["-".join([*folders[start:], program.name]) for start in range(len(folders), -1, -1)]
    # Programs in one folder, such as fir.c beside fir/, differ in no parent.
    names.append(f"{program.name}-{hashlib.sha256(ascii(program).encode()).hexdigest()[:8]}")
    return [printable(name) for name in names]


def _renamed(program: Program, name: str) -> Program:
    # The family stays. Namesakes are often versions of one program, to be held out together.
    return replace(program, name=name, family=printable(program.family))
