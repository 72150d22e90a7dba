"""Results go to stdout, everything else to stderr."""

import json
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

_PREFIXES = ((1.0, ""), (1e-3, "m"), (1e-6, "u"), (1e-9, "n"))


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def resumable(campaign: Path) -> Iterator[None]:
    """On Ctrl-C, say how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        note(f"\nInterrupted. Every finished result is in {campaign}. To resume, run:")
        note(shlex.join(["mageec-energy", *sys.argv[1:]]))
        raise


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def print_table(rows: Sequence[Mapping[str, object]], right: Sequence[str] = ()) -> None:
    """Aligned columns under the keys of the first row. Those in `right` align to the right."""
    if not rows:
        return
    names = list(rows[0])
    lines = [names, *([_cell(row[name]) for name in names] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = [
            cell.rjust(width) if name in right else cell.ljust(width)
            for name, cell, width in zip(names, line, widths, strict=True)
        ]
        print("  ".join(cells).rstrip())


def si_prefix(value: float) -> tuple[float, str]:
    """The scale and prefix that show `value` as 1 or more."""
    return next((pair for pair in _PREFIXES if abs(value) >= pair[0]), _PREFIXES[-1])


def si(value: float, unit: str) -> str:
    scale, prefix = si_prefix(value)
    return f"{value / scale:.5g} {prefix}{unit}"


def _cell(value: object) -> str:
    return "-" if value is None else str(value)
