"""Cluster traces with a mixture of first-order Markov chains, fitted by EM.

A chain sees a trace only through its first state and its transition counts. So the traces
become one sparse matrix of counts, and each step of EM is a product with it.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from mageec_energy.arrays import Floats
from mageec_energy.learn.inputs import Integers, require
from mageec_energy.words import counted

MAX_STATES = 1000


@dataclass(frozen=True)
class TraceCounts:
    """Traces counted once, to be fitted many times.

    With n states, a row of `matrix` is an (n + 1) x (n + 1) table of steps from row to column.
    The last row is the start, and the last column is the end.
    """

    states: tuple[Any, ...]
    matrix: Any

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def __getitem__(self, rows: Any) -> "TraceCounts":
        return TraceCounts(self.states, self.matrix[rows])


Traces = Iterable[Any] | TraceCounts


def count_traces(traces: Traces, states: Sequence[Any] | None = None) -> TraceCounts:
    """A trace is a list or array of states, or a string of one-letter states."""
    if isinstance(traces, TraceCounts):
        require(states is None or tuple(states) == traces.states, "These traces have other states.")
        return traces
    listed = [list(trace) if isinstance(trace, str) else trace for trace in traces]
    lengths = np.array([len(trace) for trace in listed])
    require(listed and lengths.all(), "Give at least one trace, and leave out empty ones.")
    steps = np.concatenate(listed)
    require(not pd.isna(steps).any(), "A trace has a missing state. Split the trace there.")
    known = pd.Index(np.sort(pd.unique(steps)) if states is None else list(states))
    require(len(known) <= MAX_STATES, f"There are over {MAX_STATES:,} states. Merge rare ones.")
    codes = known.get_indexer(steps)
    require(
        codes.min() >= 0,
        f"The state '{steps[codes.argmin()]}' is unknown. Name every state in `states`.",
    )
    edge, ends = len(known), np.cumsum(lengths)
    cells = np.insert(codes, ends - lengths, edge) * (edge + 1) + np.insert(codes, ends, edge)
    bounds = np.append(0, np.cumsum(lengths + 1))
    matrix = sparse.csr_array((np.ones(len(cells)), cells, bounds), (len(listed), (edge + 1) ** 2))
    matrix.sum_duplicates()
    return TraceCounts(tuple(known.tolist()), matrix)


def parameter_count(clusters: int, states: int) -> int:
    return clusters - 1 + clusters * (states - 1 + states**2)


def bic(log_likelihood: float, clusters: int, states: int, traces: int) -> float:
    """The Bayesian information criterion, signed so that higher is better."""
    return log_likelihood - parameter_count(clusters, states) / 2 * math.log(traces)


class MarkovMixture(BaseEstimator):  # type: ignore[misc]
    """`n_clusters` chains, the likeliest of `restarts` runs of EM from random starts.

    A run ends when the log-likelihood per trace gains less than `tol`. `smoothing` is added to
    every count, so that a step never seen in training is unlikely and not impossible.

    Learns `priors_` (k), `starts_` (k, n) and `transitions_` (k, n, n + 1), whose last column is
    the end state. Clusters are in order of falling prior.
    """

    def __init__(
        self,
        n_clusters: int = 2,
        states: Sequence[Any] | None = None,
        restarts: int = 5,
        max_iter: int = 200,
        tol: float = 1e-4,
        smoothing: float = 0.01,
        random_state: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.states = states
        self.restarts = restarts
        self.max_iter = max_iter
        self.tol = tol
        self.smoothing = smoothing
        self.random_state = random_state

    def fit(self, traces: Traces, y: None = None) -> Self:
        counts = count_traces(traces, self.states)
        require(
            1 <= self.n_clusters <= len(counts),
            f"Cannot make {counted(self.n_clusters, 'cluster')} of "
            f"{counted(len(counts), 'trace')}. Ask for 1 to {len(counts):,}.",
        )
        require(
            min(self.restarts, self.max_iter, self.smoothing) > 0,
            "restarts, max_iter and smoothing must be above 0.",
        )
        rng = np.random.default_rng(self.random_state)
        matrix, copies = _distinct(counts.matrix)
        runs = [self._run(matrix, copies, rng) for _ in range(self.restarts)]
        history, priors, chains = max(runs, key=lambda run: run[0][-1])
        order = np.argsort(-priors, kind="stable")
        self.states_, self.priors_, self._chains = counts.states, priors[order], chains[order]
        self.starts_, self.transitions_ = self._chains[:, -1, :-1], self._chains[:, :-1]
        self.history_, self.log_likelihood_ = np.array(history), history[-1]
        self.converged_ = len(history) < self.max_iter
        return self

    def predict_proba(self, traces: Traces) -> Floats:
        return self._expect(traces)[0].T

    def predict(self, traces: Traces) -> Integers:
        """Each trace's likeliest cluster."""
        return np.asarray(self.predict_proba(traces).argmax(axis=1))

    def score_samples(self, traces: Traces) -> Floats:
        """Each trace's log-likelihood."""
        return self._expect(traces)[1]

    def score(self, traces: Traces, y: None = None) -> float:
        return float(self.score_samples(traces).mean())

    def bic(self, traces: Traces) -> float:
        scores = self.score_samples(traces)
        return bic(float(scores.sum()), len(self.priors_), len(self.states_), len(scores))

    def _expect(self, traces: Traces) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        return _expectation(count_traces(traces, self.states_).matrix, self.priors_, self._chains)

    def _run(
        self, matrix: Any, copies: Floats, rng: np.random.Generator
    ) -> tuple[list[float], Floats, Floats]:
        # Each chain starts between the average and one trace. Random shares of many traces would
        # give k copies of the average, from which EM escapes slowly.
        seeds = rng.choice(len(copies), self.n_clusters, len(copies) < self.n_clusters)
        totals = matrix[seeds].toarray() + matrix.T @ copies / copies.sum()
        sizes = np.ones(self.n_clusters)
        history: list[float] = []
        while True:
            priors, chains = self._maximisation(sizes, totals)
            shares, scores = _expectation(matrix, priors, chains)
            history.append(float(scores @ copies))
            settled = len(history) > 1 and history[-1] - history[-2] < self.tol * copies.sum()
            if settled or len(history) == self.max_iter:
                return history, priors, chains
            shares *= copies
            sizes, totals = shares.sum(axis=1), shares @ matrix

    def _maximisation(self, sizes: Floats, totals: Floats) -> tuple[Floats, Floats]:
        side = math.isqrt(totals.shape[1])
        chains = totals.reshape(-1, side, side) + self.smoothing
        chains[:, -1, -1] = 0  # no trace is empty
        priors = sizes + self.smoothing
        return priors / priors.sum(), chains / chains.sum(axis=2, keepdims=True)


def _expectation(matrix: Any, priors: Floats, chains: Floats) -> tuple[Floats, Floats]:
    """Each cluster's (row) share of each trace, and each trace's log-likelihood."""
    logs = np.log(chains, out=np.zeros_like(chains), where=chains > 0).reshape(len(priors), -1)
    joint = np.ascontiguousarray((matrix @ logs.T).T) + np.log(priors)[:, None]
    peak = joint.max(axis=0)
    shares = np.exp(joint - peak)
    total = shares.sum(axis=0)
    return shares / total, peak + np.log(total)


def _distinct(matrix: Any) -> tuple[Any, Floats]:
    """The distinct rows, and how often each comes. Loops repeat the same trace many times."""
    # Equal rows have equal random projections, and unequal rows all but never do.
    keys = matrix @ np.random.default_rng(0).random((matrix.shape[1], 2))
    _, first, copies = np.unique(keys @ [1, 1j], return_index=True, return_counts=True)
    return matrix[first], copies.astype(float)
