"""What a method's choices come to: energy, harm and agreement with the labels."""

from statistics import fmean

import numpy as np
import pandas as pd

from mageec_energy.arrays import Floats
from mageec_energy.dataset import Dataset
from mageec_energy.dataset.flag_matrix import switch_of
from mageec_energy.dataset.labels import ANY, LABEL_PREFIX
from mageec_energy.flags.syntax import OFF, ON, parse_flags
from mageec_energy.learn.intervals import mean_of
from mageec_energy.learn.prediction.examples import HARM


class LabelAccuracy:
    """The share of a program's decided labels that a flag set agrees with."""

    def __init__(self, data: Dataset, sets: list[str]) -> None:
        self._labels = data.labels.set_index("program").astype(str).to_dict("index")
        self._level = parse_flags(sets[0])[0]
        # A set spells out what differs from its level, which tells what the level itself has.
        self._unspelt: dict[str, str] = {}
        for flags in sets:
            self._unspelt |= {
                name: OFF if state == ON else ON
                for name, state in (self._spelt(flags) or {}).items()
            }

    def of(self, chosen: pd.Series) -> Floats:
        """For the set that each program was given. NaN where no label bears on it."""
        return np.array([self._share(str(program), flags) for program, flags in chosen.items()])

    def _share(self, program: str, flags: str) -> float:
        if (spelt := self._spelt(flags)) is None:
            return np.nan
        states = self._unspelt | spelt
        labels = self._labels[program]
        right = [labels[name] == states[name] for name in states if labels.get(name, ANY) != ANY]
        return fmean(right) if right else np.nan

    def _spelt(self, flags: str) -> dict[str, str] | None:
        level, settings = parse_flags(flags)
        switches = (switch_of(*setting) for setting in settings.items())
        states = {LABEL_PREFIX + name: ON if sign > 0 else OFF for name, sign in switches}
        return states if level == self._level else None


def score(ratios: Floats, accuracies: Floats, families: pd.Series) -> dict[str, float]:
    """Means over programs, each with its 95% interval. A failed build has a ratio of NaN."""
    logs = np.log(ratios)
    figures = {
        # A build that fails has done harm, and leaves its user with the baseline.
        "ratio": np.nan_to_num(logs),
        "harmed": 1.0 - (logs <= HARM),
        "label_accuracy": accuracies,
    }
    means: dict[str, float] = {}
    for name, values in figures.items():
        known = ~np.isnan(values)
        bounds = np.full(3, np.nan)
        if known.sum() > len(values) / 2:
            mean = mean_of(values[known], families[known])
            bounds = np.array([mean.mean, mean.low, mean.high])
        bounds = np.exp(bounds) if name == "ratio" else bounds.clip(0, 1)
        means |= dict(zip([name, f"{name}_low", f"{name}_high"], bounds.tolist(), strict=True))
    return means
