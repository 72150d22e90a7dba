"""`probe`: use an instrument by itself, with no target flashed."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mageec_energy.cli import probe_flash
from mageec_energy.cli.options import Json
from mageec_energy.cli.output import note, print_json, print_table
from mageec_energy.cli.probe_options import Extras, Kind, Pin, Points, Serial, Shunts, probe_table

if TYPE_CHECKING:
    from mageec_energy.probes.settings import ProbeSettings

app = typer.Typer(help="List, read, rename and flash energy probes.", no_args_is_help=True)

RigName = Annotated[
    str | None,
    typer.Option("--rig", metavar="NAME", help="Use this rig's probe. [default: the only rig]"),
]
PoweredBoard = Annotated[
    str | None,
    typer.Option("--board", metavar="BOARD", help="What --set supply_v=VOLTS is to power."),
]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV, in pyenergy's columns.")]


@app.command("list")
def list_probes(as_json: Json = False) -> None:
    """List the probes that are attached. Nothing on them is changed."""
    from mageec_energy.probes.kinds import attached_probes

    units = attached_probes()
    if as_json:
        print_json([asdict(unit) for unit in units])
        return
    print_table([{"kind": u.kind, "serial": u.serial, "device": u.description} for u in units])
    for problem in dict.fromkeys(unit.problem for unit in units if unit.problem):
        note(problem)
    if not units:
        note("No probe is attached. If one is, `mageec-energy doctor` looks for the cause.")


@app.command()
def read(
    rig: RigName = None,
    kind: Kind = None,
    serial: Serial = None,
    points: Points = None,
    shunts: Shunts = None,
    pin: Pin = None,
    extras: Extras = None,
    board: PoweredBoard = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Longest wait.")] = 60,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Ignore the trigger; measure this long.")
    ] = None,
    as_csv: Csv = False,
    as_json: Json = False,
) -> None:
    """Measure one trigger pulse."""
    from mageec_energy.cli.probe_output import print_reading
    from mageec_energy.probes.live import read_for, read_pulse

    _check_one_format(as_csv, as_json)
    settings = _chosen(rig, probe_table(kind, serial, points, shunts, pin, extras), board)
    if duration is None:
        waiting = f"Waiting up to {timeout:g} s for a trigger pulse."
        if settings.switches_power():
            waiting += " Opening the probe powered the target; to run it again, reset it now."
        reading = read_pulse(settings, timeout, lambda: note(waiting))
    else:
        reading = read_for(settings, duration)
    print_reading(reading, as_csv, as_json)
    for advice in settings.range_advice(reading):
        note(f"warning: {advice}")


@app.command()
def watch(
    rig: RigName = None,
    kind: Kind = None,
    serial: Serial = None,
    points: Points = None,
    shunts: Shunts = None,
    extras: Extras = None,
    board: PoweredBoard = None,
    interval: Annotated[
        float, typer.Option("--interval", "-t", metavar="SECONDS", help="Between lines.")
    ] = 0.1,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="[default: until Ctrl-C]")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Save power over time: .csv, .png, .svg, .pdf."
        ),
    ] = None,
    as_csv: Csv = False,
    as_json: Json = False,
) -> None:
    """Show live power, ignoring the trigger."""
    from contextlib import closing

    from mageec_energy.cli.probe_output import watch_printer
    from mageec_energy.probes import live
    from mageec_energy.probes.power_log import power_log

    _check_one_format(as_csv, as_json)
    settings = _chosen(rig, probe_table(kind, serial, points, shunts, None, extras), board)
    with (
        power_log(output) as log,
        watch_printer(as_csv, as_json) as show,
        closing(live.watch(settings, interval, duration)) as updates,
    ):
        for update in updates:
            log(update)
            show(update)


@app.command()
def rename(
    old: Annotated[str, typer.Argument(metavar="OLD", help="Its serial now; EE00 when new.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Four letters or digits.")],
) -> None:
    """Give a MAGEEC monitor a new serial."""
    from mageec_energy.probes.mageec.discovery import rename_monitor
    from mageec_energy.rigs.config import rig_file

    rename_monitor(old, new)
    print(f"Monitor {old} is now {new}.")
    if rig_file().exists() and old != new:
        note(f"Change the serial in any rig of {rig_file()} that uses it.")


app.command("flash")(probe_flash.command)


def _check_one_format(as_csv: bool, as_json: bool) -> None:
    if as_csv and as_json:
        raise typer.BadParameter("give --csv or --json, not both.")


def _chosen(rig: str | None, table: dict[str, Any], board: str | None) -> "ProbeSettings":
    from mageec_energy.errors import InputError
    from mageec_energy.probes.kinds import probe_settings
    from mageec_energy.rigs.config import check_supply, find_rig, real_rigs

    if rig is not None and table:
        raise typer.BadParameter("give --rig, or options that describe the probe, not both.")
    if table:
        settings = probe_settings(table, "The options")
        check_supply(settings, board)
        return settings
    if board is not None:
        raise typer.BadParameter("--board goes with --set supply_v=VOLTS; a rig knows its board.")
    if rig is None and not real_rigs():
        raise InputError(
            "No real rig is configured. Run `mageec-energy setup`, or describe the probe: for a "
            "MAGEEC monitor, --point 1 --shunt 1."
        )
    name, found = find_rig(rig)
    if found.virtual:
        raise InputError(f"Rig '{name}' is virtual, and `probe` reads only real instruments.")
    return found.probe
