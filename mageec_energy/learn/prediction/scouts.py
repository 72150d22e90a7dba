"""Spare some compiles: try a few unlike flag sets first, and skip the twins of those that lose."""

import numpy as np
from numpy.typing import NDArray

from mageec_energy.arrays import Floats

_TWIN_SHARE = 1 / 3
# A set is skipped if its scout is further behind than the two were apart in this share of programs.
_USUAL_SHARE = 0.98
_LEAST_PROGRAMS = 50


class Scouts:
    """Scores are programs x flag sets, lower being better. The first set is the baseline."""

    def __init__(self, known_scores: Floats) -> None:
        scores = known_scores[np.isfinite(known_scores).all(axis=1)]
        count = scores.shape[1]
        # With too few programs to learn from, each set is its own scout.
        self.sets = list(range(count))
        self._scout_of, self._usual_gaps = np.arange(count), np.zeros(count)
        if len(scores) >= _LEAST_PROGRAMS:
            apart = np.array([(scores - own[:, None]).std(axis=0) for own in scores.T])
            # Twins differ by less than this share of what either differs from the baseline.
            twins = apart <= _TWIN_SHARE * np.minimum.outer(apart[0], apart[0])
            chosen = [0]
            while not (covered := twins[chosen].any(axis=0)).all():
                # The set with the most twins that lack a scout, and of those the most central.
                lacking = twins & ~covered
                chosen.append(np.lexsort([(apart * lacking).sum(1), -lacking.sum(1)])[0])
            # Those that change the code most take longest, so they start first.
            self.sets = sorted(map(int, chosen), key=lambda scout: -apart[0, scout])
            self._scout_of = np.array(self.sets)[apart[self.sets].argmin(axis=0)]
            gaps = abs(scores - scores[:, self._scout_of])
            self._usual_gaps = np.quantile(gaps, _USUAL_SHARE, axis=0)

    def contenders(self, scores: Floats) -> NDArray[np.bool_]:
        """The scouts, and the sets that may yet beat them. It reads only the scouts' scores."""
        scouted, best = scores[:, self._scout_of], scores[:, self.sets].min(axis=1, keepdims=True)
        # A scout that gave no build tells nothing about its twins.
        wanted = np.isinf(scouted) | (scouted - self._usual_gaps < best)
        wanted[:, self.sets] = True
        return np.asarray(wanted)
