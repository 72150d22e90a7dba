"""Flag sets as numbers: which switches each one throws, and which sets differ by just one."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from mageec_energy.flags.syntax import OFF, ON, PARAM, parse_flags
from mageec_energy.results import Status


def switch_of(name: str, value: str) -> tuple[str, int]:
    """A setting as a two-way switch, and +1 for on or -1 for off.

    Each value of a valued option is a switch of its own, such as `max-unroll-times=4`.
    """
    if value in (ON, OFF) and not name.endswith("="):
        return name, 1 if value == ON else -1
    return (f"{name.removeprefix(PARAM).removesuffix('=')}={value}" if value else name), 1


class FlagMatrix:
    """One row for each flag set, and one column for each setting that any of them makes."""

    def __init__(self, flag_sets: Iterable[str]) -> None:
        columns: dict[tuple[str, str], int] = {}
        levels, indices, ends = [], [], [0]
        for flags in flag_sets:
            level, settings = parse_flags(flags)
            levels.append(level)
            indices += [columns.setdefault(setting, len(columns)) for setting in settings.items()]
            ends.append(len(indices))
        self.settings = list(columns)
        self.level_of_set, self.levels = pd.factorize(np.array(levels, object))
        self.uses = sparse.csr_array(
            (np.ones(len(indices)), np.array(indices, np.int32), np.array(ends, np.int32)),
            shape=(len(levels), len(columns)),
        )
        switches = [switch_of(*setting) for setting in columns]
        self.switches = sorted({name for name, _ in switches})
        self.switch_of_setting = pd.Index(self.switches).get_indexer(
            pd.Index([n for n, _ in switches])
        )
        self.sign_of_setting = np.array([sign for _, sign in switches], np.int8)
        self._option_of_setting = pd.factorize(np.array([name for name, _ in columns], object))[0]

    @cached_property
    def lengths(self) -> NDArray[np.int32]:
        return np.asarray(np.diff(self.uses.indptr))

    @cached_property
    def pairs(self) -> sparse.csr_array:
        """Entry (a, b) is 1 + s where set a makes setting s, and b is the same but for that.

        Set b leaves the option alone or, if s turns it on, may turn it off.
        """
        # Each set is named by the sum of a random number for each of its parts, so that the name
        # of a set with one part less is a subtraction away.
        rng = np.random.default_rng(0)
        of_setting, of_level = (
            rng.integers(2**64, size=len(parts), dtype=np.uint64)
            for parts in (self.settings, self.levels)
        )
        sets, settings = np.repeat(np.arange(len(self.lengths)), self.lengths), self.uses.indices
        names = of_level[self.level_of_set]
        np.add.at(names, sets, of_setting[settings])
        column = {setting: number for number, setting in enumerate(self.settings)}
        off = np.array([column.get((n, OFF), -1) if v == ON else -1 for n, v in self.settings], int)

        without = names[sets] - of_setting[settings]
        flips = off[settings] >= 0
        wanted = np.concatenate([without, without[flips] + of_setting[off[settings[flips]]]])
        sets, settings = (np.concatenate([part, part[flips]]) for part in (sets, settings))
        distinct, first = np.unique(names, return_index=True)
        found = pd.Index(distinct).get_indexer(pd.Index(wanted))
        hit = found >= 0
        return sparse.csr_array(
            (settings[hit] + 1, (sets[hit], first[found[hit]])), shape=(len(names), len(names))
        )

    def settings_of(self, flag_set: int) -> NDArray[np.int32]:
        return np.asarray(self.uses.indices[slice(*self.uses.indptr[flag_set : flag_set + 2])])

    def other_values(self, settings: NDArray[np.int32]) -> NDArray[np.intp]:
        """The switches for other values of these settings' options, which cannot be on as well."""
        same_option = np.isin(self._option_of_setting, self._option_of_setting[settings])
        return np.setdiff1d(self.switch_of_setting[same_option], self.switch_of_setting[settings])

    def pairs_among(self, sets: NDArray[np.intp]) -> tuple[NDArray[np.intp], ...]:
        """Positions in `sets` (which is sorted) of each pair's two sets, and its setting."""
        found = self.pairs[sets].tocoo()
        other = np.searchsorted(sets, found.col).clip(max=len(sets) - 1)
        present = sets[other] == found.col
        return found.row[present], other[present], found.data[present] - 1


class Costs:
    """The good builds of a campaign, as rows of a FlagMatrix and logarithms of `objective`."""

    def __init__(self, builds: pd.DataFrame, objective: str) -> None:
        self.builds = builds[(builds["status"] == Status.OK) & (builds[objective] > 0)]
        flags = self.builds["flags"].cat.remove_unused_categories()
        self.matrix = FlagMatrix(flags.cat.categories)
        self.sets = np.asarray(flags.cat.codes, np.intp)
        self.logs = np.log(self.builds[objective].to_numpy(float))

    def by_program(self) -> Iterator[tuple[str, NDArray[np.intp]]]:
        """Each program with the positions of its builds, in the order of their sets."""
        for program, found in self.builds.groupby("program", observed=True).indices.items():
            rows = np.asarray(found, np.intp)
            yield str(program), rows[np.argsort(self.sets[rows])]
