"""Flag sets of one compiler as rows of numbers, and as the steps that lead to them from -O3."""

import numpy as np
from numpy.typing import NDArray

from mageec_energy.arrays import Floats
from mageec_energy.flags.space import LEVELS, FlagSpace, Option
from mageec_energy.flags.syntax import BASELINE, PARAM, join_flags, parse_flags

# For each option the position of its value, whether the set spells it or its level gives it. The
# last column is the position of the level.
Rows = NDArray[np.int8]


class Encoding:
    """A step is an option's move to its next value, going away from the value that -O3 gives.

    A limit of 16 times its default has taken the steps to 2 and 4 times too, so that what is
    learnt about one value says something of its neighbours.
    """

    def __init__(self, space: FlagSpace) -> None:
        self._names = list(space.options)
        self._values = [_values_of(option) for option in space.options.values()]
        self._positions = {
            (name, value): (column, position)
            for column, (name, values) in enumerate(zip(self._names, self._values, strict=True))
            for position, value in enumerate(values)
        }
        self.levels: Rows = np.array(
            [
                [
                    *(
                        self._positions[o.name, o.defaults[level]][1]
                        for o in space.options.values()
                    ),
                    n,
                ]
                for n, level in enumerate(LEVELS)
            ],
            np.int8,
        )
        self.baseline: Rows = self.levels[LEVELS.index(BASELINE)]
        # The setting at which each step ends, its column, and its position there.
        self.steps = [
            s for s, (column, at) in self._positions.items() if at != self.baseline[column]
        ]
        self.step_columns, self.step_ends = np.transpose([self._positions[s] for s in self.steps])
        # Signed: below the baseline's value, or above it.
        self.step_distances = self.step_ends - self.baseline[self.step_columns]

    def encode(self, flags: str) -> Rows | None:
        """None if the set is not one that this space can make."""
        offered = all(setting in self._positions for setting in parse_flags(flags)[1].items())
        return self.nearest(flags) if offered else None

    def nearest(self, flags: str) -> Rows | None:
        """The set without the settings that this compiler lacks. None if it lacks the level."""
        level, settings = parse_flags(flags)
        if level not in LEVELS:
            return None
        row: Rows = self.levels[LEVELS.index(level)].copy()
        for column, position in filter(None, map(self._positions.get, settings.items())):
            row[column] = position
        return row

    def decode(self, row: Rows) -> str:
        return join_flags(LEVELS[row[-1]], dict(self.settings_of(row).values()))

    def settings_of(self, row: Rows) -> dict[int, tuple[str, str]]:
        """What the set spells out, by column."""
        columns = map(int, np.flatnonzero(self.spelt(row)))
        return {c: (self._names[c], self._values[c][row[c]]) for c in columns}

    def spelt(self, rows: Rows) -> NDArray[np.bool_]:
        """Where a set differs from its level."""
        return np.asarray(rows != self.levels[rows[..., -1]])

    def features(self, rows: Rows) -> Floats:
        """1 for each step that a set has taken, and then 1 for its level."""
        taken = (rows[..., self.step_columns] - self.step_ends) * self.step_distances >= 0
        return np.concatenate([taken, rows[..., -1:] == self.levels[:, -1]], axis=-1, dtype=float)


def _values_of(option: Option) -> tuple[str, ...]:
    """With every level's own, since a number's values are spread around -O3's alone."""
    values = tuple(dict.fromkeys([*option.values, *option.defaults.values()]))
    return tuple(sorted(values, key=int)) if option.name.startswith(PARAM) else values
