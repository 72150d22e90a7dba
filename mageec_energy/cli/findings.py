"""What `analyse`, `calibrate` and `report` share: their options, and printing a section."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mageec_energy.cli.output import note, print_json, print_table
from mageec_energy.report.sharing import one_line

if TYPE_CHECKING:
    from mageec_energy.dataset import Dataset
    from mageec_energy.report.section import Section

File = Annotated[
    Path | None,
    typer.Argument(
        metavar="[FILE]", help="A campaign. [default: the reference campaign]", show_default=False
    ),
]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save the plot, as .png, .svg or .pdf.")
]
Full = Annotated[bool, typer.Option("--full", help="Print the long tables too.")]
Sources = Annotated[
    list[str] | None,
    typer.Option("--source", metavar="PATH", help="Where your own programs are; repeatable."),
]


def show(
    file: Path | None,
    make: Callable[["Dataset"], "Section"],
    plot: Path | None,
    full: bool,
    as_json: bool,
) -> None:
    from mageec_energy.dataset import load
    from mageec_energy.learn.wording import origin

    if plot:
        from mageec_energy.report import drawing

        drawing.picture_format(plot)
    data = load(file)
    caption = origin(data, file.name if file else None)
    section = make(data)
    if as_json:
        print_json(
            {"campaign": str(file or "reference"), "source": data.source, **section.document}
        )
    else:
        _print_section(caption, section, full)
    if plot and section.plot:
        drawing.save_plot(section.plot, caption, plot)
        note(f"Saved the plot as {plot}.")
    elif plot:
        note(f"There is nothing to plot, so {plot} was not written.")


def _print_section(caption: str, section: "Section", full: bool) -> None:
    print(one_line(caption))
    for finding in map(one_line, section.findings):
        print(textwrap.fill(finding, 100, break_long_words=False, break_on_hyphens=False))
    tables = [table for table in section.tables if not table.frame.empty]
    for table in tables:
        if full or not table.detail:
            print(f"\n{table.title}:")
            print_table(table.rows(), table.numeric)
    if not full and (hidden := [table.title.lower() for table in tables if table.detail]):
        print(f"\nAdd --full for: {'; '.join(hidden)}.")
