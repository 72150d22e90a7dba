"""One command or public call, and how to make an input of any size for it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# Writes what it needs into the folder, and returns the Python source to time there.
Prepare = Callable[[Path, int], str]


@dataclass(frozen=True)
class Case:
    name: str
    prepare: Prepare
    # What a size counts, such as "runs".
    unit: str = ""
    # Small, large, and ten times large. One size for what takes no input.
    sizes: tuple[int, ...] = (1,)
    # The least that the job could cost, or a peer doing it. It runs at the second size, after
    # the case itself and in the same folder.
    floor_name: str = ""
    floor: Prepare | None = None
