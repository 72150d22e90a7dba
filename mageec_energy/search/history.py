"""The builds that a search has seen, and the budget that they have used."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mageec_energy.dataset.evidence import best_build, pooled_noise, tie_margin
from mageec_energy.flags.syntax import split_flags


@dataclass(frozen=True)
class Trial:
    flags: str
    # The logarithm of what is being minimised; infinite if the build is of no use.
    cost: float
    image_sha256: str = ""
    # The standard error of `cost`.
    noise: float = 0.0

    @cached_property
    def length(self) -> int:
        return len(split_flags(self.flags))


def _noise_of(trials: Iterable[Trial]) -> float:
    return pooled_noise(np.square([trial.noise for trial in trials if trial.noise]))


def best_of(trials: Sequence[Trial]) -> Trial:
    """By the same rule as the labels table's best set."""
    costs, lengths = np.array([t.cost for t in trials]), np.array([t.length for t in trials])
    return trials[best_build(costs, lengths, _noise_of(trials))]


class OutOfBuilds(Exception):
    pass


class History:
    def __init__(
        self, build: Callable[[str], Trial], budget: float = math.inf, known: Iterable[Trial] = ()
    ) -> None:
        """`known` trials, from earlier commands, cost nothing."""
        self._build, self.budget = build, budget
        self.trials = {trial.flags: trial for trial in known}
        self.builds = 0

    @property
    def builds_left(self) -> float:
        return self.budget - self.builds

    @property
    def noise(self) -> float:
        return _noise_of(self.trials.values())

    @property
    def best(self) -> Trial:
        return best_of(list(self.trials.values()))

    @property
    def good_enough(self) -> float:
        return min(trial.cost for trial in self.trials.values()) + tie_margin(self.noise)

    def trial(self, flags: str) -> Trial:
        if flags not in self.trials:
            if self.builds_left <= 0:
                raise OutOfBuilds
            self.trials[flags] = self._build(flags)
            self.builds += 1
        return self.trials[flags]
