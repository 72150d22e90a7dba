"""Bayesian optimisation of one program's flags, starting from what other programs taught."""

import math
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from mageec_energy.arrays import Floats
from mageec_energy.flags.space import FlagSpace
from mageec_energy.flags.syntax import BASELINE, spell
from mageec_energy.search.beliefs import Beliefs, beliefs_from
from mageec_energy.search.encoding import Encoding, Rows
from mageec_energy.search.history import History, OutOfBuilds, Trial
from mageec_energy.search.knowledge import Prior
from mageec_energy.search.moves import Moves
from mageec_energy.search.shrink import shrink
from mageec_energy.search.surrogate import Surrogate

# The search's constants were chosen on what tests/speed/bench_search.py lists as DEVELOPMENT.
_OPENING_SETS = 5
_MUTANTS, _MOST_STEPS, _CROSSES = 300, 12, 75
# The most promising candidates are themselves changed a little, and judged again.
_CLIMBS, _CLIMBERS, _CLIMB_MUTANTS, _CLIMB_STEPS = 2, 10, 150, 3
# The chance that a parent is the best set, and failing that the next best.
_GREED = 0.6
_OWN_DONORS = 12
# Several passes often do the same harm, so that only turning them all off shows a gain. Small
# steps never find that. While they stall, every few builds are a leap instead.
_FIRST_LEAP, _LEAP_EVERY, _STALLED_BUILDS, _PROGRESS = 21, 3, 5, 0.003
_LEAPS = 40
# A step whose believed mean effect is this bad is in a leap about a third as often.
_LEAP_AVERSION = 0.015
_LENGTH_COST = 0.01
_SHRINK_SHARE = 0.08
# A step that left the image as it was may still matter once other flags have changed.
_INERT_FADE = 0.1
# The surrogate's cost is cubic in the builds it sees, so it sees only this many of the best.
_REMEMBERED = 300


class Search:
    def __init__(self, space: FlagSpace, prior: Prior, history: History, seed: int) -> None:
        self._encoding, self._history = Encoding(space), history
        self._rng = np.random.default_rng(seed)
        self._moves = Moves(self._encoding, self._rng)
        self._beliefs = beliefs_from(prior, self._encoding)
        self._portfolio = self._nearest(prior.portfolio)
        self._winners = self._nearest(prior.winners)
        self._winner_weights = np.array(list(prior.winners.values()))
        # 1 for a step that may matter to this program, fading each time that it does not.
        self._alive = np.ones(len(self._beliefs.mean))
        self._rows: list[Rows] = []
        self._costs: list[float] = []
        self._first_with_image: dict[str, Floats] = {}
        self._seen: set[bytes] = set()

    def run(self) -> Trial:
        """Spend the history's budget, trying -O3 first, and return the best."""
        history = self._history
        for trial in sorted(history.trials.values(), key=lambda trial: len(trial.flags)):
            self._learn(trial)
        known_good = self._portfolio[: int(min(_OPENING_SETS, history.budget / 4))]
        with suppress(OutOfBuilds):
            for flags in (BASELINE, *map(self._encoding.decode, known_good)):
                self._try(flags)
            while history.builds_left > self._reserve() and (row := self._propose()) is not None:
                self._try(self._encoding.decode(row))
                self._seen.add(row.tobytes())
        if np.isfinite(self._costs).any():
            needed = self._chances_needed()
            shrink(history, lambda word: needed.get(word, 0.5))
        return history.best

    def _nearest(self, flag_sets: Iterable[str]) -> Rows:
        rows = map(self._encoding.nearest, flag_sets)
        baseline = self._encoding.baseline
        return np.array([baseline if row is None else row for row in rows], np.int8).reshape(
            -1, len(baseline)
        )

    def _reserve(self) -> float:
        """Builds to keep back for shrinking the best set."""
        return min(1.5 * (self._history.best.length - 1), _SHRINK_SHARE * self._history.budget)

    def _try(self, flags: str) -> None:
        if flags not in self._history.trials:
            self._learn(self._history.trial(flags))

    def _learn(self, trial: Trial) -> None:
        if (row := self._encoding.encode(trial.flags)) is None:
            return
        self._seen.add(row.tobytes())
        self._rows.append(row)
        self._costs.append(trial.cost)
        if trial.image_sha256:
            point = self._encoding.features(row)
            twin = self._first_with_image.setdefault(trial.image_sha256, point)
            self._alive[(twin != point) & (self._alive > _INERT_FADE**1.5)] *= _INERT_FADE

    def _faded(self) -> Beliefs:
        mean, variance, active, appeal = self._beliefs
        alive, half_alive = self._alive, np.sqrt(self._alive)
        return Beliefs(mean * alive, variance * alive, active * half_alive, appeal * half_alive)

    def _surrogate(self) -> tuple[Surrogate, Rows]:
        """The model, and the sets that it was fitted to, best first."""
        rows, costs = np.array(self._rows), np.array(self._costs)
        order = np.lexsort((self._encoding.spelt(rows).sum(axis=1), costs))[:_REMEMBERED]
        points = self._encoding.features(rows[order])
        return Surrogate(points, costs[order], self._faded(), self._history.noise), rows[order]

    def _propose(self) -> Rows | None:
        if not np.isfinite(self._costs).any():
            # Nothing has worked yet, so there is nothing to build on but another level.
            return self._first_unseen(self._encoding.levels)
        surrogate, ranked = self._surrogate()

        def by_promise(rows: Rows) -> Rows:
            # Of two sets that promise the same, the shorter is the better answer.
            brevity = (1 - _LENGTH_COST) ** self._encoding.spelt(rows).sum(axis=1)
            promise = surrogate.expected_gain(self._encoding.features(rows)) * brevity
            return rows[np.argsort(-promise, kind="stable")]

        if self._should_leap():
            return self._first_unseen(by_promise(self._leaps(ranked)))
        rows = by_promise(self._candidates(ranked))
        for _ in range(_CLIMBS):
            climbers = self._rng.choice(rows[:_CLIMBERS], _CLIMB_MUTANTS)
            mutants = self._moves.mutate(climbers, self._faded().appeal, _CLIMB_STEPS)
            rows = by_promise(np.vstack([rows[:_CLIMBERS], mutants]))
        return self._first_unseen(rows)

    def _first_unseen(self, rows: Rows) -> Rows | None:
        return next((row for row in rows if row.tobytes() not in self._seen), None)

    def _parents(self, ranked: Rows, count: int) -> Rows:
        return ranked.take(self._rng.geometric(_GREED, count) - 1, axis=0, mode="clip")

    def _candidates(self, ranked: Rows) -> Rows:
        """The best sets changed a little, crossed with each other, and with others' winners."""
        rng, weights = self._rng, self._winner_weights
        donors = rng.choice(np.vstack([ranked[:_OWN_DONORS], self._portfolio]), _CROSSES)
        if len(weights):
            winners = rng.choice(self._winners, _CROSSES, p=weights / weights.sum())
            donors = np.vstack([donors, winners])
        crossed = self._moves.cross(self._parents(ranked, len(donors)), donors)
        parents = self._parents(ranked, _MUTANTS)
        return np.vstack([self._moves.mutate(parents, self._faded().appeal, _MOST_STEPS), crossed])

    def _should_leap(self) -> bool:
        builds = self._history.builds
        if builds < _FIRST_LEAP or builds % _LEAP_EVERY:
            return False
        return min(self._costs) > min(self._costs[:-_STALLED_BUILDS]) - _PROGRESS

    def _leaps(self, ranked: Rows) -> Rows:
        harm, active = self._beliefs.mean.clip(0), self._beliefs.active
        appeal = np.sqrt(active) * np.exp(-harm / _LEAP_AVERSION)
        return self._moves.leap(self._parents(ranked, _LEAPS), appeal)

    def _chances_needed(self) -> dict[str, float]:
        """A rough guess, which only decides the order in which flags are taken out."""
        encoding, (surrogate, (best, *_)) = self._encoding, self._surrogate()
        undone = encoding.features(best) != encoding.features(encoding.levels[best[-1]])

        def by_option(values: Floats) -> Floats:
            steps = (values * undone)[: len(encoding.steps)]
            return np.asarray(np.bincount(encoding.step_columns, steps), float)

        active = 0.8 * by_option(self._alive * self._beliefs.active).clip(max=1)
        harm = by_option(surrogate.effects()).clip(0)
        return {
            spell(*setting): max(active[column], 1 - math.exp(-harm[column] / _PROGRESS))
            for column, setting in encoding.settings_of(best).items()
        }
