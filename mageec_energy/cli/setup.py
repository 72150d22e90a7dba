"""`setup`: add a rig to the rig file, from options or from prompts."""

from pathlib import Path
from typing import Annotated

import typer

from mageec_energy.cli.output import note
from mageec_energy.cli.probe_options import Extras, Kind, Pin, Points, Serial, Shunts, probe_table


def command(
    board: Annotated[
        str | None,
        typer.Option("--board", metavar="BOARD", help="With this option, nothing is asked."),
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="[default: the board's name]")
    ] = None,
    debugger: Annotated[
        str | None,
        typer.Option(metavar="SERIAL", help="[default: the one attached that no rig uses]"),
    ] = None,
    flasher: Annotated[
        str | None, typer.Option(metavar="pyocd|openocd", help="[default: the board's usual one]")
    ] = None,
    erase_limit: Annotated[
        int | None, typer.Option(metavar="N", help="[default: short of the chip's rating]")
    ] = None,
    kind: Kind = None,
    serial: Serial = None,
    points: Points = None,
    shunts: Shunts = None,
    pin: Pin = None,
    extras: Extras = None,
    measurementrc: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Start from pyenergy's ~/.measurementrc."),
    ] = None,
    virtual: Annotated[
        bool,
        typer.Option("--virtual", help="A simulated rig to rehearse on. Its figures are modelled."),
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace a rig of the same name.")
    ] = False,
) -> None:
    """Describe a wired rig: its board, debugger and probe. Nothing is flashed or powered."""
    from mageec_energy.boards import find_board
    from mageec_energy.cli import setup_prompts
    from mageec_energy.rigs.config import load_rigs, rig_file
    from mageec_energy.rigs.setup import add_rig, describe_rig

    if virtual:
        board, name = board or "stm32f0", name or "virtual"
        points, shunts = points or [1], shunts or [1.0]
    probe = probe_table(kind, serial, points, shunts, pin, extras)
    load_rigs()  # a broken rig file is reported before any question is asked
    if board is None:
        board = setup_prompts.ask_board()
        name, replace = setup_prompts.ask_name(name, find_board(board).name, replace)
        debugger = debugger or setup_prompts.ask_debugger(name, board)
        probe, measurementrc = setup_prompts.ask_probe(probe, board, measurementrc), None
    name = name or find_board(board).name
    rig = describe_rig(name, board, probe, measurementrc, debugger, flasher, erase_limit, virtual)
    if backup := add_rig(name, rig, replace):
        note(f"The earlier file is kept as {backup}.")
    print(f"Saved rig '{name}' in {rig_file()}.")
    debugger_text = rig.debugger_serial or "whichever single one is attached"
    note(f"Debugger: {debugger_text}. Probe: {', '.join(sorted(rig.probe.claims()))}.")
    if supplied_v := rig.probe.supplied_v():
        note(f"While a command uses the probe, it will power the chip at {supplied_v:g} V.")
    if virtual:
        note(f"It is simulated, so its figures are modelled. To use it, add --rig {name}.")
    note("Next, check it with `mageec-energy doctor`.")
