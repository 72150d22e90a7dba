import shlex
from pathlib import Path
from typing import Annotated

import typer

from mageec_energy.cli import options
from mageec_energy.cli.findings import show
from mageec_energy.cli.output import note


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A campaign from a rig.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The model to write.")
    ] = Path("model.toml"),
    splits: Annotated[
        int, typer.Option(min=1, max=1000, help="Random half splits of the programs to test on.")
    ] = 10,
    seed: options.Seed = 0,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The plot of errors. [default: beside the model, .png]"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Fit the emulator's energy model to your own board's measurements."""
    from mageec_energy.learn.calibration import calibrate
    from mageec_energy.report.calibration import calibration

    show(
        file,
        lambda data: calibration(calibrate(data, output, splits=splits, seed=seed)),
        plot or output.parent / f"{output.stem}.png",
        full=True,
        as_json=as_json,
    )
    note(
        f"Saved the model. To use it: mageec-energy measure --model {shlex.quote(str(output))} ..."
    )
