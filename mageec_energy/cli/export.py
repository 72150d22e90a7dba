from pathlib import Path
from typing import Annotated

import typer

from mageec_energy.cli.output import note
from mageec_energy.words import counted


def command(
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="OUT", help="Ends in .csv, .parquet, .arff, .mat or .npz."
        ),
    ],
    campaign: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A campaign. [default: the reference campaign]"),
    ] = None,
    table: Annotated[
        str, typer.Option("--table", metavar="TABLE", help="runs, features, labels or ratios.")
    ] = "runs",
) -> None:
    """Write one table of a campaign as CSV, Parquet, ARFF, MATLAB or NumPy."""
    from mageec_energy.dataset import load
    from mageec_energy.dataset.export import export

    data = load(campaign)
    rows = export(data, table, output)
    note(
        f"Wrote {counted(rows, 'row')} of {table} to {output}, from the {data.source.adjective} "
        f"results in {campaign or 'the reference campaign'}."
    )
