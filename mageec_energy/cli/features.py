"""`features`: features of programs, of a compilation database or of a build."""

import csv
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mageec_energy.cli.options import BoardName, Jobs, Json
from mageec_energy.cli.output import note, print_json, print_table
from mageec_energy.errors import InputError
from mageec_energy.spreadsheet import guard_text

if TYPE_CHECKING:
    from mageec_energy.features.survey import Subject, Survey

_LABELS = ("program", "family", "function")
_IN_BRIEF = ("functions", "ft1", "ft16", "ft19", "ft20", "ft21", "ft24", "loops", "max_loop_depth")
_DYNAMIC_IN_BRIEF = ("dyn_instructions", "dyn_library_share", "dyn_share")
_LEGEND = (
    "ft1 blocks, ft16 edges, ft19 calls, ft20 conditions, ft21 assignments, ft24 statements. "
    "--csv and --json give every feature."
)


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PROGRAM]... | -- BUILD COMMAND",
            help="A bundled name, glob or family, 'all', a path or a compile_commands.json.",
            show_default=False,
        ),
    ] = None,
    board: BoardName = "stm32f0",
    per_function: Annotated[
        bool, typer.Option("--per-function", help="One row for each function.")
    ] = False,
    normalised: Annotated[
        bool, typer.Option("--normalised", "--normalized", help="Divide counts by ft24.")
    ] = False,
    dynamic: Annotated[
        bool, typer.Option("--dynamic", help="Add what one emulated run of each program shows.")
    ] = False,
    whole: Annotated[
        bool, typer.Option("--whole", help="One row for a whole build or database, not one a file.")
    ] = False,
    compiler: Annotated[
        str | None, typer.Option(metavar="GCC", help="Use in place of a database's compiler.")
    ] = None,
    jobs: Jobs = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the results as CSV.")] = False,
    as_json: Json = False,
) -> None:
    """Count MILEPOST's static features. After --, run a build and count what it compiles."""
    from mageec_energy.features.survey import survey

    if as_csv and as_json:
        raise typer.BadParameter("give --csv or --json, not both.")
    words, build, build_error = words or [], _build_command(), None
    if compiler and not any(map(_is_database, words[: len(words) - len(build)])):
        raise typer.BadParameter("--compiler goes with a compile_commands.json.")
    if len(words) > len(build) > 0:
        raise typer.BadParameter("give programs, or a build command after --, not both.")
    if dynamic and (build or any(map(_is_database, words))):
        raise typer.BadParameter("--dynamic needs programs to run, not a build or a database.")
    if build:
        subjects, build_error = _watched(build, whole)
        result = survey(subjects, jobs)
    elif dynamic:
        result = _emulated(words, board, jobs)
    else:
        result = survey(_named(words, board, compiler, whole), jobs)

    verb = "compile and run" if dynamic else "compile"
    for name, message in result.failures.items():
        note(f"{name} does not {verb}, and is left out:\n{message}")
    if not result.counted:
        done = "ran" if dynamic else "compiled"
        raise InputError(f"Nothing {done}, so there are no features. See the messages above.")
    _print(result.rows(per_function, normalised), as_csv, as_json)
    note(f"Files counted: {result.files:,}. Functions: {result.functions:,}.")
    if build_error:
        raise build_error


def _build_command() -> list[str]:
    # typer drops the --, and with it the difference between a program and a command.
    if "--" not in sys.argv:
        return []
    if not (build := sys.argv[sys.argv.index("--") + 1 :]):
        raise typer.BadParameter("give a build command after --, such as: -- make -j4")
    return build


def _is_database(word: str) -> bool:
    return word.lower().endswith(".json")


def _watched(build: list[str], whole: bool) -> tuple[list["Subject"], InputError | None]:
    from mageec_energy.features.survey import project_subjects
    from mageec_energy.programs.watch import watch_build

    compilations, exit_code = watch_build(build)
    error = InputError(f"The build failed with exit code {exit_code}, so files may be missing.")
    return project_subjects(compilations, whole), error if exit_code else None


def _emulated(words: list[str], board: str, jobs: int | None) -> "Survey":
    from mageec_energy.boards import find_board
    from mageec_energy.features.dynamic_survey import dynamic_survey
    from mageec_energy.programs.find import find_programs

    return dynamic_survey(find_programs(words), find_board(board), jobs)


def _named(words: list[str], board: str, compiler: str | None, whole: bool) -> list["Subject"]:
    from mageec_energy.boards import find_board
    from mageec_energy.features.survey import program_subjects, project_subjects
    from mageec_energy.programs.database import read_database
    from mageec_energy.programs.find import find_programs

    specs = [word for word in words if not _is_database(word)]
    subjects = []
    if specs or not words:
        subjects += program_subjects(find_programs(specs), find_board(board))
    for database in filter(_is_database, words):
        subjects += project_subjects(read_database(Path(database), compiler), whole)
    return subjects


def _print(rows: Sequence[dict[str, object]], as_csv: bool, as_json: bool) -> None:
    if as_json:
        print_json(rows)
    elif as_csv:
        _print_csv(rows)
    else:
        numbers = (*_IN_BRIEF, *_DYNAMIC_IN_BRIEF)
        shown = (*_LABELS, *numbers)
        brief = [{name: _rounded(row[name]) for name in shown if name in row} for row in rows]
        print_table(brief, right=numbers)
        note(_LEGEND)


def _rounded(value: object) -> object:
    return f"{value:.3f}" if isinstance(value, float) else value


def _print_csv(rows: Sequence[dict[str, object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([list(row) for row in rows[:1]])
    for row in rows:
        writer.writerow(guard_text(v) if isinstance(v, str) else v for v in row.values())
