"""Turn a section's plot into a picture. The only place that loads matplotlib."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.text import Text

from mageec_energy.errors import InputError
from mageec_energy.files import write_atomically
from mageec_energy.report.sharing import shareable

# Without the date of writing, the same campaign gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
}


def draw(plot: Callable[[Figure], None], caption: str, form: str) -> bytes:
    """`caption` goes in the picture, which may travel without the text around it."""
    style: Any = {
        # A name such as $x$ is text, not mathematics.
        "text.parse_math": False,
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.titlelocation": "left",
        "grid.color": "#e8ebee",
        "legend.frameon": False,
        "svg.hashsalt": "mageec-energy",
    }
    buffer = io.BytesIO()
    # Not the user's own settings, which may send text through LaTeX.
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(layout="constrained")
        plot(figure)
        figure.supxlabel(caption, x=0.995, ha="right", size=7.5, color="#66707a")
        for text in figure.findobj(Text):
            text.set_text(shareable(text.get_text()))
        figure.savefig(buffer, format=form, dpi=150, metadata=_METADATA[form])
    return buffer.getvalue()


def picture_format(path: Path) -> str:
    form = path.suffix.lower().removeprefix(".")
    if form not in _METADATA:
        raise InputError(f"Cannot save a plot as {path}. End its name in .png, .svg or .pdf.")
    return form


def save_plot(plot: Callable[[Figure], None], caption: str, path: Path) -> None:
    write_atomically(path, draw(plot, caption, picture_format(path)))
