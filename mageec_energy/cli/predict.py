from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mageec_energy.cli import options
from mageec_energy.cli.output import note, print_json
from mageec_energy.report.sharing import one_line

if TYPE_CHECKING:
    from mageec_energy.learn.prediction.predict import Prediction


def command(
    programs: options.RequiredPrograms,
    campaign: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Learn from this. [default: the reference]"),
    ] = None,
    board: Annotated[
        str | None, typer.Option("--board", metavar="BOARD", help="[default: the campaign's]")
    ] = None,
    top: Annotated[int, typer.Option(metavar="K", min=1, help="How many sets to propose.")] = 1,
    as_json: options.Json = False,
) -> None:
    """Propose flags for a program without running it."""
    from mageec_energy.dataset import load
    from mageec_energy.learn.prediction.predict import predict
    from mageec_energy.learn.wording import origin, quantity

    data = load(campaign)
    note(origin(data, campaign.name if campaign else None))
    predictions = predict(programs, data, board=board, top=top, announce=note)
    if not predictions[0].knows_board:
        note(
            f"It has no data for {board}, so the first choice is {data.baseline}. Try the sets of "
            "--top on your board, or measure a campaign there and give it with --from."
        )
    for prediction in predictions:
        if prediction.unfamiliar:
            note(f"{prediction.program} is unlike any program it knows, so check with `measure`.")
    if as_json:
        print_json([asdict(prediction) for prediction in predictions])
    else:
        print("\n\n".join(_describe(each, data.baseline, quantity(data)) for each in predictions))


def _describe(prediction: "Prediction", baseline: str, quantity: str) -> str:
    lines = [f"{prediction.program}:", f"  CFLAGS += {prediction.flags}"]
    if prediction.flags != baseline:
        lines.append(
            f"  Forecast {quantity}: {prediction.expected_ratio - 1:+.0%} against {baseline}, "
            f"with a chance of {prediction.chance_of_harm:.0%} of being over 2% worse."
        )
    if prediction.abstained:
        lines.append(f"  Not sure enough of: {' '.join(prediction.abstained)}")
    if prediction.similar:
        lines.append(f"  Most like: {', '.join(prediction.similar)}")
    if others := prediction.candidates[1:]:
        lines += ["  Also worth measuring:", *(f"    {flags}" for flags in others)]
    return "\n".join(map(one_line, lines))
