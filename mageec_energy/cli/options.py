"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

_PROGRAM_HELP = "A bundled name, glob or family, 'all', or a path."
Programs = Annotated[
    list[str] | None, typer.Argument(metavar="[PROGRAM]...", help=_PROGRAM_HELP, show_default=False)
]
RequiredPrograms = Annotated[list[str], typer.Argument(metavar="PROGRAM...", help=_PROGRAM_HELP)]
BoardName = Annotated[
    str, typer.Option("--board", metavar="BOARD", help="One of those that `boards` lists.")
]
Campaign = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="The campaign file.")
]
Emulate = Annotated[bool, typer.Option("--emulate", help="Use the emulator, even with a rig.")]
Model = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Emulate with this energy model, from `calibrate`."),
]
Rigs = Annotated[
    list[str] | None,
    typer.Option(
        "--rig", metavar="NAME", help="A wired rig; repeatable. [default: all with this board]"
    ),
]
EraseLimit = Annotated[
    int | None,
    typer.Option(min=1, help="Erases that a chip may have in all. [default: 90% of its rating]"),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, max=1024, help="Builds at once. [default: one a core]"),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Build on this Dask scheduler's workers.")
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Timeout = Annotated[
    float,
    typer.Option(
        "--timeout", metavar="SECONDS", min=0.001, max=1e6, help="Longest run, in the chip's time."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the results as one JSON document.")]
Repeats = Annotated[
    int | None,
    typer.Option(min=1, help="Measurements of each build. [default: 1 emulated, more on a probe]"),
]
