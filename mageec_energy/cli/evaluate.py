import pkgutil
from typing import Annotated, Any

import typer

from mageec_energy.cli import options
from mageec_energy.cli.findings import File, Full, Sources, show
from mageec_energy.cli.output import note
from mageec_energy.errors import InputError


def command(
    file: File = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            metavar="NAME",
            help="One of ours, or your estimator or function as MODULE:NAME; repeatable. "
            "[default: all ours]",
        ),
    ] = None,
    validation: Annotated[str, typer.Option(help="10-fold or leave-one-out.")] = "10-fold",
    dynamic: Annotated[
        bool, typer.Option("--dynamic", help="Also use the features that take a run to get.")
    ] = False,
    sources: Sources = None,
    seed: options.Seed = 0,
    full: Full = False,
    as_json: options.Json = False,
) -> None:
    """Compare ways to predict flags, holding out whole families of programs."""
    from mageec_energy.learn.prediction.evaluate import evaluate
    from mageec_energy.learn.prediction.methods import METHODS
    from mageec_energy.report.evaluation import evaluation

    chosen = {name: _imported(name) if ":" in name else name for name in methods or METHODS}
    how: dict[str, Any] = {"validation": validation, "dynamic": dynamic, "seed": seed}
    show(
        file,
        lambda data: evaluation(
            evaluate(data, chosen, sources=sources or (), announce=note, **how), data
        ),
        None,
        full,
        as_json,
    )


def _imported(name: str) -> Any:
    try:
        found = pkgutil.resolve_name(name)
        return found() if isinstance(found, type) else found
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise InputError(f"Cannot make an estimator from {name}: {error}.") from error
