from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from mageec_energy.cli import options
from mageec_energy.cli.output import print_json, resumable


def command(
    context: typer.Context,
    board: options.BoardName,
    programs: options.Programs = None,
    samples: Annotated[
        int | None,
        typer.Option(min=0, help="Flag sets to sample, beside the standard levels. [default: 100]"),
    ] = None,
    design: Annotated[
        str, typer.Option(help="mixed, random, one-at-a-time or factorial.")
    ] = "mixed",
    flags: Annotated[
        list[str] | None,
        typer.Option(help="A flag set to measure; repeatable. Without --samples, only these."),
    ] = None,
    shrink: Annotated[
        bool, typer.Option("--shrink", help="Then test each flag of each program's best set.")
    ] = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Prepare the --flags sets for `predict --from`.")
    ] = False,
    seed: options.Seed = 0,
    repeats: options.Repeats = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    emulate: options.Emulate = False,
    model: options.Model = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Keep each build's power trace (streaming probes).")
    ] = False,
    rigs: options.Rigs = None,
    erase_limit: options.EraseLimit = None,
    timeout_s: options.Timeout = 30,
    output: options.Campaign = Path("campaign.h5"),
    as_json: options.Json = False,
) -> None:
    """Build programs under many flag sets, run them, and record time and energy.

    With no PROGRAM, takes a small starter set. Run it again to resume or extend a campaign.
    """
    from mageec_energy.campaign.measure import measure
    from mageec_energy.cli.settings import settings_from
    from mageec_energy.cli.summary import print_summary
    from mageec_energy.dataset.summary import summarise
    from mageec_energy.flags.syntax import tidy_flags

    settings = settings_from(context)
    with resumable(output):
        data = measure(
            programs or (),
            settings,
            samples=samples,
            design=design,
            flags=flags or (),
            seed=seed,
            shrink=shrink,
            estimate=estimate,
        )
    if as_json:
        print_json([asdict(summary) for summary in summarise(data)])
    else:
        print_summary(data, output, [tidy_flags(text) for text in flags or ()])
