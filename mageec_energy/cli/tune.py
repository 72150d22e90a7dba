from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mageec_energy.cli import options
from mageec_energy.cli.output import print_json, resumable, si
from mageec_energy.words import counted

if TYPE_CHECKING:
    from mageec_energy.campaign.tune import Tuned


def command(
    context: typer.Context,
    programs: options.RequiredPrograms,
    board: options.BoardName,
    budget: Annotated[int, typer.Option(min=1, help="Builds for each program.")] = 60,
    objective: Annotated[str, typer.Option(help="energy, time or size.")] = "energy",
    max_bytes: Annotated[
        int | None, typer.Option("--max-bytes", min=1, help="The largest image to accept.")
    ] = None,
    seed: options.Seed = 0,
    repeats: options.Repeats = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    emulate: options.Emulate = False,
    model: options.Model = None,
    rigs: options.Rigs = None,
    erase_limit: options.EraseLimit = None,
    timeout_s: options.Timeout = 30,
    output: options.Campaign = Path("campaign.h5"),
    as_json: options.Json = False,
) -> None:
    """Search for each program's best flags. Run it again to resume, or with a larger budget."""
    from mageec_energy.campaign.goal import Goal
    from mageec_energy.campaign.tune import tune
    from mageec_energy.cli.settings import settings_from

    settings = settings_from(context)
    with resumable(output):
        results = tune(
            programs, settings, budget=budget, goal=Goal(objective, max_bytes), seed=seed
        )
    if as_json:
        print_json([asdict(result) for result in results])
    else:
        print("\n\n".join(map(_describe, results)))
    if not any(result.flags for result in results):
        raise typer.Exit(1)


def _describe(result: "Tuned") -> str:
    heading = f"{result.program}, after {counted(result.builds, 'build')}"
    if not (result.energy_j and result.time_s and result.code_bytes):
        return f"{heading}: no flags found; {result.reason}"
    how = result.source.adjective
    figures = [
        ("energy", f"{si(result.energy_j, 'J')} {how}", result.energy_j, result.baseline_energy_j),
        ("time", f"{si(result.time_s, 's')} {how}", result.time_s, result.baseline_time_s),
        ("size", f"{result.code_bytes:,} bytes", result.code_bytes, result.baseline_code_bytes),
    ]
    lines = [
        f"{heading}:",
        *(f"  {name:8}{text}{_change(value, before)}" for name, text, value, before in figures),
        f"  CFLAGS += {result.flags}",
    ]
    if result.within_noise and result.flags != "-O3":
        lines.append(
            "  Measured afresh, its gain over -O3 is within noise. Raise --repeats to tell."
        )
    return "\n".join(lines)


def _change(value: float, baseline: float | None) -> str:
    return f", {value / baseline - 1:+.1%} against -O3" if baseline else ""
