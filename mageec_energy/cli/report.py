from pathlib import Path
from typing import Annotated

import typer

from mageec_energy.cli import options
from mageec_energy.cli.findings import File, Sources
from mageec_energy.cli.output import note, print_json


def command(
    file: File = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")
    ] = Path("report.html"),
    behaviour: Annotated[
        bool, typer.Option(help="Cluster instruction traces, which is the slow part.")
    ] = True,
    sources: Sources = None,
    as_json: options.Json = False,
) -> None:
    """Write one offline HTML page with a campaign's gains, flag effects and analyses."""
    from mageec_energy.dataset import load
    from mageec_energy.learn.wording import origin
    from mageec_energy.report.page import write_report

    data, name = load(file), file.name if file else None
    sections = write_report(
        data, output, name, behaviour=behaviour, sources=sources or (), announce=note
    )
    if as_json:
        findings = {section.title: section.findings for section in sections}
        about = {"campaign": str(file or "reference"), "source": data.source}
        print_json({**about, "report": str(output), "findings": findings})
    else:
        print(f"{origin(data, name)}\nSaved the report as {output}.")
