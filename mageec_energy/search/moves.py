"""Random ways to make new flag sets from good ones. Each changes the rows that it is given."""

import numpy as np
from numpy.typing import NDArray

from mageec_energy.arrays import Floats
from mageec_energy.flags.space import LEVELS
from mageec_energy.search.encoding import Encoding, Rows

_RELEVEL_CHANCE = 0.05
# Shares of a set's flags to drop, which keeps out flags that once rode along with a good one.
_DROP_SHARES = (0, 0.05, 0.2)
_LEAP_STEPS = (12, 24, 40)
_LEAP_LEVELS = {"-O1": 0.25, "-O2": 0.15, "-O3": 0.45, "-Os": 0.15}


class Moves:
    def __init__(self, encoding: Encoding, rng: np.random.Generator) -> None:
        self._encoding, self._rng = encoding, rng

    def mutate(self, rows: Rows, appeal: Floats, most_steps: int) -> Rows:
        """Each row with a few flags dropped, and from one to `most_steps` options changed."""
        rng, count = self._rng, len(rows)
        chosen = rng.random(count) < _RELEVEL_CHANCE
        rows[chosen] = self._at_levels(rows[chosen], rng.integers(len(LEVELS), size=chosen.sum()))
        dropped = rng.random(rows.shape) < rng.choice(_DROP_SHARES, (count, 1))
        np.copyto(rows, self._encoding.levels[rows[:, -1]], where=dropped)
        for step in range(most_steps):
            self._toggle(rows[count * step // most_steps :], appeal)
        return rows

    def cross(self, rows: Rows, donors: Rows) -> Rows:
        """Each row with some of its donor's flags, since flags often pay only together."""
        taken = self._rng.random(rows.shape) < self._rng.random((len(rows), 1))
        np.copyto(rows, donors, where=taken & self._encoding.spelt(donors))
        return rows

    def leap(self, rows: Rows, appeal: Floats) -> Rows:
        """The rows at any one level, with many options changed."""
        level = self._rng.choice(len(LEVELS), p=[_LEAP_LEVELS[level] for level in LEVELS])
        rows = self._at_levels(rows, np.full(len(rows), level))
        for _ in range(self._rng.choice(_LEAP_STEPS)):
            self._toggle(rows, appeal)
        return rows

    def _at_levels(self, rows: Rows, levels: NDArray[np.integer]) -> Rows:
        """Some options follow the new level. The rest stay as the old one had them."""
        follows = self._rng.random(rows.shape) < self._rng.random((len(rows), 1))
        follows[:, -1] = True
        return np.where(follows & ~self._encoding.spelt(rows), self._encoding.levels[levels], rows)

    def _toggle(self, rows: Rows, appeal: Floats) -> None:
        """In each row, give one option a value, or put it back if it has that value."""
        encoding, each = self._encoding, np.arange(len(rows))
        appeal = appeal[: len(encoding.steps)]
        steps = self._rng.choice(len(appeal), len(rows), p=appeal / appeal.sum())
        columns, ends = encoding.step_columns[steps], encoding.step_ends[steps]
        rows[each, columns] = np.where(
            rows[each, columns] == ends, encoding.baseline[columns], ends
        )
