"""An N-version ensemble of any learner, which can answer "don't know"."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from mageec_energy.arrays import Floats
from mageec_energy.learn import voting
from mageec_energy.learn.genetic import LinearGPClassifier
from mageec_energy.learn.inputs import (
    Integers,
    column_medians,
    deal_folds,
    filled,
    group_codes,
    require,
    row_weights,
)


class NVersionClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`n_members` learners vote, and the ensemble decides only with `h` votes to spare.

    `member` is any classifier; by default each is a linear program evolved on its own island.
    A pool of `folds` x `n_members` is fitted, each without one fold of the rows, so that every
    row has `n_members` that never saw it. Their votes give `trade_off_`, and `h="auto"` takes its
    lowest Q. Ensembles are drawn from the pool until one passes the independent-fault test at
    `alpha`; if none of `max_draws` does, the closest is kept and `accepted_` is false.

    A member abstains where its probability is below `min_confidence`, or where its own `decide`
    does. Where the ensemble abstains, `predict` gives `default`, or else the most votes.
    """

    def __init__(
        self,
        member: Any = None,
        n_members: int = 15,
        h: int | Literal["auto"] = "auto",
        rho: float = 0.5,
        min_confidence: float | None = None,
        default: Any = None,
        folds: int = 3,
        alpha: float = 0.05,
        max_draws: int = 200,
        random_state: int | None = None,
    ) -> None:
        self.member = member
        self.n_members = n_members
        self.h = h
        self.rho = rho
        self.min_confidence = min_confidence
        self.default = default
        self.folds = folds
        self.alpha = alpha
        self.max_draws = max_draws
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Rows of one of the `groups`, such as a family of programs, stay in one fold."""
        member = LinearGPClassifier() if self.member is None else self.member
        self._check_settings(member, sample_weight is not None)
        table, labels = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        require(len(table) > 1, "An ensemble cannot learn from 1 sample. Give it more rows.")
        self.classes_, truth = np.unique(labels, return_inverse=True)
        self.medians_ = column_medians(table)
        table = filled(table, self.medians_)
        weights = None if sample_weight is None else row_weights(sample_weight, len(table))
        rng = np.random.default_rng(self.random_state)

        codes = group_codes(groups, len(table))
        folds = min(self.folds, codes.max() + 1)
        dealt = np.array([deal_folds(codes, folds, rng) for _ in range(self.n_members)])
        pool = [
            _fit_member(member, table, truth, weights, deal != fold, rng)
            for deal in dealt
            for fold in range(folds)
        ]
        ballots = np.array([self._ballot(fitted, table) for fitted in pool])
        by_fold = ballots.reshape(self.n_members, folds, -1)
        unseen = np.take_along_axis(by_fold, dealt[:, None], axis=1)[:, 0]

        self.trade_off_ = voting.trade_off(unseen, truth, self.rho, weights)
        self.h_ = int(self.trade_off_["q"].argmin()) if self.h == "auto" else self.h
        self.members_ = [pool[index] for index in self._draw(ballots != truth, rng)]
        return self

    def ballots(self, X: ArrayLike) -> Integers:
        """Each member's (row) index into `classes_` for each case, or `voting.ABSTAIN`."""
        check_is_fitted(self)
        table = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        table = filled(table, self.medians_)
        return np.array([self._ballot(member, table) for member in self.members_])

    def decide(self, X: ArrayLike) -> np.ma.MaskedArray[Any, Any]:
        """The labels, masked where the ensemble abstains."""
        ballots = self.ballots(X)
        leading = voting.tally(ballots, len(self.classes_)).argmax(axis=1)
        undecided = voting.vote(ballots, self.h_) == voting.ABSTAIN
        return np.ma.MaskedArray(self.classes_[leading], undecided)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        decided = self.decide(X)
        if self.default is None:
            return np.asarray(decided.data)
        return np.where(decided.mask, self.default, decided.data)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's share of the votes. An abstention is shared among the classes."""
        shares = voting.tally(self.ballots(X), len(self.classes_)) / len(self.members_)
        return np.asarray(
            shares + (1 - shares.sum(axis=1, keepdims=True)).clip(0) / shares.shape[1]
        )

    def _check_settings(self, member: Any, weighted: bool) -> None:
        voting.check_threshold(self.n_members, 0 if self.h == "auto" else self.h)
        require(
            self.folds >= 2 and self.max_draws >= 1, "Give 2 or more folds, and 1 or more draws."
        )
        name = type(member).__name__
        require(
            self.min_confidence is None or hasattr(member, "predict_proba"),
            f"{name} gives no probabilities, so leave out min_confidence.",
        )
        require(
            not weighted or has_fit_parameter(member, "sample_weight"),
            f"{name} takes no weights, so leave out sample_weight.",
        )

    def _ballot(self, member: Any, table: Floats) -> Integers:
        with config_context(assume_finite=True):
            cast = member.decide(table) if hasattr(member, "decide") else member.predict(table)
            unsure = np.ma.getmaskarray(cast)
            if self.min_confidence is not None:
                unsure = unsure | (member.predict_proba(table).max(axis=1) < self.min_confidence)
        return np.where(unsure, voting.ABSTAIN, np.ma.getdata(cast))

    def _draw(self, faults: NDArray[np.bool_], rng: np.random.Generator) -> Integers:
        draws = []
        for _ in range(self.max_draws):
            chosen = rng.choice(len(faults), self.n_members, replace=False)
            draws.append((voting.fault_test(faults[chosen]), chosen))
            if draws[-1][0].p_value >= self.alpha:
                break
        self.fault_test_, chosen = max(draws, key=lambda draw: draw[0].p_value)
        self.accepted_, self.draws_ = self.fault_test_.p_value >= self.alpha, len(draws)
        return chosen

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = self.member is not None
        return tags


def _fit_member(
    member: Any,
    table: Floats,
    truth: Integers,
    weights: Floats | None,
    rows: NDArray[np.bool_],
    rng: np.random.Generator,
) -> Any:
    counted = rows if weights is None else rows & (weights > 0)
    if len(np.unique(truth[counted])) < 2:
        # Many learners refuse rows of one class.
        counted = counted if counted.any() else rows
        return DummyClassifier().fit(table[counted], truth[counted])
    fresh = clone(member)
    seeds = [name for name in fresh.get_params() if name.endswith("random_state")]
    fresh.set_params(**{name: int(rng.integers(2**31)) for name in seeds})
    weighting = {} if weights is None else {"sample_weight": weights[counted]}
    return fresh.fit(table[counted], truth[counted], **weighting)
