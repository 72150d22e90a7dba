"""A Gaussian process that guesses the cost of a flag set from the builds so far."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.special import ndtr

from mageec_energy.arrays import Floats
from mageec_energy.search.beliefs import Beliefs

# Flags interact, mostly through register allocation. This much cost is not a sum of effects.
_ROUGHNESS = 0.03
# How far one active flag moves a set from its neighbours' luck.
_DECORRELATION = 0.35
_LEAST_NOISE = 0.005
# Beyond this much worse than the best, how much worse matters less and less, and then not at all.
_NEAR_COST, _WORST_COST = 0.05, 0.5


class Surrogate:
    """Cost is a sum of one effect for each feature, plus a rough part that near sets share."""

    def __init__(self, points: Floats, costs: Floats, beliefs: Beliefs, noise: float) -> None:
        """`points` are the features of the builds, the cheapest first."""
        self._best, self._known = points[0], abs(points - points[0])
        self._mean = beliefs.mean * (1 - 2 * self._best)
        self._variance, self._reach = beliefs.variance, _DECORRELATION * beliefs.active
        excess = _NEAR_COST * np.log1p(np.minimum(costs - costs[0], _WORST_COST) / _NEAR_COST)
        covariance = self._kernel(self._known)
        covariance[np.diag_indices_from(covariance)] += max(noise, _LEAST_NOISE) ** 2
        self._factor = cho_factor(covariance, lower=True, check_finite=False)
        residuals = excess - self._known @ self._mean
        self._weights = cho_solve(self._factor, residuals, check_finite=False)

    def expected_gain(self, points: Floats) -> Floats:
        changes = abs(points - self._best)
        cross = self._kernel(changes)
        gain = -(changes @ self._mean + cross @ self._weights)
        explained = solve_triangular(self._factor[0], cross.T, lower=True, check_finite=False)
        prior = 1 + changes @ self._variance + _ROUGHNESS**2
        sd = np.sqrt((prior - (explained**2).sum(axis=0)).clip(1e-12))
        z = gain / sd
        return np.asarray(gain * ndtr(z) + sd * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))

    def effects(self) -> Floats:
        """What changing each feature of the best set is now believed to add to its cost."""
        return np.asarray(self._mean + self._variance * (self._weights @ self._known))

    def _kernel(self, changes: Floats) -> Floats:
        used = self._known.any(axis=0)
        known, shared = self._known[:, used], changes[:, used]
        overlap = (shared * self._reach[used]) @ known.T
        distance = (changes @ self._reach)[:, None] + self._known @ self._reach - 2 * overlap
        additive = (shared * self._variance[used]) @ known.T
        return np.asarray(1 + additive + _ROUGHNESS**2 * np.exp(-distance))
