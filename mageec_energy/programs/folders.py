"""The programs at a path: a file, a manifest, a folder, a folder of programs or a suite."""

import logging
import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from mageec_energy.errors import InputError
from mageec_energy.programs.compilation import CMAKE_FOLDER
from mageec_energy.programs.csource import CFile, Helpers, c_files, compiled_alone
from mageec_energy.programs.manifest import MANIFEST_NAME, read_manifest
from mageec_energy.programs.program import Program
from mageec_energy.programs.suites import Suite, is_in_suite, suite_at

MAX_ENTRIES = 50_000

_INCLUDE_FOLDERS = ("include", "inc")

_log = logging.getLogger(__name__)


class Folders:
    """Finds the programs at one path after another, and reads each suite only once."""

    def __init__(self) -> None:
        self._suites: dict[Suite, dict[Path, list[Program]]] = {}

    def programs_at(self, path: Path) -> list[Program]:
        # A linked file keeps its own name and folder, as it does for the compiler.
        path = path.resolve() if path.is_dir() else path.absolute().parent.resolve() / path.name
        found = self._in_suite(path) or (_in_folder(path) if path.is_dir() else [_in_file(path)])
        if not found:
            raise InputError(f"{path} holds no .c file. Name a C file or the folder of one.")
        for source in dict.fromkeys(source for program in found for source in program.sources):
            CFile(source).check()
        return found

    def _in_suite(self, path: Path) -> list[Program]:
        """The programs meant by a suite's src/, or by a folder or file inside it."""
        for folder in [path, *path.parents][:3]:
            if folder.name == "src" and (suite := suite_at(folder.parent)):
                if suite not in self._suites:
                    self._suites[suite] = _by_path(suite.programs())
                return self._suites[suite].get(path, [])
        return []


def _by_path(programs: list[Program]) -> dict[Path, list[Program]]:
    found = defaultdict(list)
    for program in programs:
        for path in {program.root.parent, program.root, *program.sources}:
            found[path].append(program)
    return found


def _in_file(path: Path) -> Program:
    if not path.is_file():
        raise InputError(f"{path} is not a regular file, or is a link to nothing.")
    if path.suffix.lower() == ".toml":
        return _from_manifest(path)
    if path.suffix.lower() == ".json":
        raise InputError(
            f"Only `features` takes a compilation database such as {path}. To measure, "
            f"list the sources in a {MANIFEST_NAME}."
        )
    if path.suffix.lower() != ".c":
        raise InputError(
            f"{path} is not a .c file, a {MANIFEST_NAME} or a folder. For a project, list its "
            f"sources, include_dirs and defines in a {MANIFEST_NAME}."
        )
    return Program(path.stem, path.stem, path.parent, (path,))


def _from_manifest(path: Path) -> Program:
    program = read_manifest(path)
    sources = program.sources or tuple(file.path for file in _files_under(path.parent))
    if not sources:
        raise InputError(f"{path} lists no sources, and its folder holds no .c file.")
    include_dirs = program.include_dirs or _includes(path.parent)
    return replace(program, sources=sources, include_dirs=include_dirs)


def _in_folder(folder: Path) -> list[Program]:
    if (folder / MANIFEST_NAME).is_file():
        return [_from_manifest(folder / MANIFEST_NAME)]
    if (suite := suite_at(folder)) and (programs := suite.programs()):
        return programs
    files = _files_under(folder)
    entries = [file for file in files if file.defines_benchmark]
    described = {path for path in _folders_under(folder) if (path / MANIFEST_NAME).is_file()}
    if len(entries) > 1 or described:
        return _collection(folder, files, described | {entry.path.parent for entry in entries})
    sources = tuple(file.path for file in files)
    return [Program(folder.name, folder.name, folder, sources, _includes(folder))] if files else []


def _collection(folder: Path, files: list[CFile], homes: set[Path]) -> list[Program]:
    """Several programs, whose own files are in `homes`: `folder` itself or folders below it."""
    children = {folder / home.relative_to(folder).parts[0] for home in homes - {folder}}
    loose = [file for file in files if children.isdisjoint(file.path.parents)]
    helpers = [file for file in loose if not file.defines_benchmark]
    programs = [
        Program(file.path.stem, file.path.stem, folder, (file.path,))
        for file in loose
        if file.defines_benchmark
    ]
    programs += [program for child in sorted(children) for program in _in_folder(child)]
    includes = [path for path in _includes(folder) if children.isdisjoint(path.parents)]
    shared = Helpers(helpers)
    programs = [_sharing(program, shared, includes) for program in programs]
    used = {source for program in programs for source in program.sources}
    for helper in helpers:
        if helper.path not in used:
            helper.check()
            _log.warning("Left out %s: it has no benchmark(), and no program uses it.", helper.path)
    return programs


def _sharing(program: Program, helpers: Helpers, includes: list[Path]) -> Program:
    """`program` with `includes` and the helpers it uses, unless it lists its own."""
    if (program.root / MANIFEST_NAME).is_file() or is_in_suite(program):
        return program
    sources = helpers.added_to([CFile(path) for path in program.sources])
    folders = [*program.include_dirs, *includes]
    folders += [path.parent for path in sources if path not in program.sources]
    return replace(program, sources=sources, include_dirs=tuple(dict.fromkeys(folders)))


def _includes(folder: Path) -> tuple[Path, ...]:
    below = [path for path in _folders_under(folder) if path.name.lower() in _INCLUDE_FOLDERS]
    return (folder, *below)


def _files_under(folder: Path) -> list[CFile]:
    return compiled_alone([file for path in _folders_under(folder) for file in c_files(path)])


def _folders_under(top: Path) -> list[Path]:
    folders, entries = [], 0
    for folder, children, files in os.walk(top):
        children[:] = [name for name in children if name[0] != "." and name != CMAKE_FOLDER]
        folders.append(Path(folder))
        if (entries := entries + len(children) + len(files)) > MAX_ENTRIES:
            raise InputError(
                f"{top} holds over {MAX_ENTRIES:,} files. Name the program's own folder, "
                f"or list its sources and include_dirs in a {MANIFEST_NAME}."
            )
    return sorted(folders)
