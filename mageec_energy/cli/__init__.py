"""The command line: one thin module per command.

Modules import the product inside their functions, so that `--help` loads none of it.
"""

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Annotated

import typer

from mageec_energy import __version__
from mageec_energy.errors import MageecError

# Much more would let dead emulators, of half a megabyte each, pile up.
_ALLOCATIONS_PER_COLLECTION = 5000

# Command name -> module, in the order that --help lists them.
COMMANDS = {
    "measure": "measure",
    "run": "run",
    "tune": "tune",
    "export": "export",
    "import": "import_runs",
    "predict": "predict",
    "evaluate": "evaluate",
    "analyse": "analyse",
    "calibrate": "calibrate",
    "report": "report",
    "programs": "programs",
    "flags": "flags",
    "boards": "boards",
    "features": "features",
    "probe": "probe",
    "setup": "setup",
    "doctor": "doctor",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mageec-energy {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the compiler flags that make a program use the least energy on an STM32 board."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, module_name in COMMANDS.items():
        module = importlib.import_module(f"{__name__}.{module_name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def main() -> None:
    # Our threads already fill the cores, and idle BLAS threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The libraries load a great many objects that never become garbage. By default, Python looks
    # through them again and again, and once more at exit.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()(prog_name="mageec-energy")
    except (MageecError, OSError) as error:
        sys.exit(f"error: {error}")
