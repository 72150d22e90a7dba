"""A binary classifier that is a short evolved program."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mageec_energy.arrays import Floats
from mageec_energy.learn import register_machine as machine
from mageec_energy.learn.inputs import require, row_weights

# Which instructions matter is kept as the bits of one integer.
MAX_LENGTH = 62


class LinearGPClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Linear genetic programming on one island. `NVersionClassifier` evolves many.

    A program has `length` instructions, and pays `parsimony` for each that affects its answer.
    Inputs are standardised, and a missing cell counts as its column's mean.
    """

    def __init__(
        self,
        population: int = 30,
        generations: int = 300,
        length: int = 12,
        parsimony: float = 0.01,
        random_state: int | None = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.length = length
        self.parsimony = parsimony
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        require(1 <= self.length <= MAX_LENGTH, f"Give a length of 1 to {MAX_LENGTH}.")
        require(self.population >= 2, "Give a population of 2 or more.")
        require(self.generations >= 0, "Give 0 or more generations.")
        table, labels = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        require(
            len(self.classes_) <= 2,
            f"Only binary classification is supported, and there are {len(self.classes_)} "
            "classes. Wrap this learner in sklearn.multiclass.OneVsRestClassifier.",
        )
        weights = row_weights(sample_weight, len(table))
        self._learn_scale(table)
        programs = np.zeros((self.population, self.length, 4), np.int32)
        fittest = machine.evolve(
            self._memory(table, self.length),
            (2 * codes - 1).astype(np.float32),
            (weights / weights.sum()).astype(np.float32),
            programs,
            self.generations,
            float(self.parsimony),
            np.random.default_rng(self.random_state),
        )
        self.program_ = programs[fittest].copy()
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The program's answer: above 0 for the second class."""
        check_is_fitted(self)
        table = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        memory = self._memory(table, len(self.program_))
        rows = np.zeros(machine.REGISTERS, np.int32)
        return np.array(memory[machine.run(self.program_, memory, rows)], float)

    def predict_proba(self, X: ArrayLike) -> Floats:
        answer = self.decision_function(X)
        if len(self.classes_) == 1:
            return np.ones((len(answer), 1))
        second = 0.5 + 0.5 * answer / (1 + np.abs(answer))
        return np.column_stack([1 - second, second])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def listing(self, names: Sequence[str] | None = None) -> str:
        """The instructions that affect r0, one a line. Inputs are the standardised ones."""
        check_is_fitted(self)
        numbered = [f"x{column}" for column in range(self.n_features_in_)]
        inputs = getattr(self, "feature_names_in_", numbered) if names is None else names
        registers = (f"r{number}" for number in range(machine.REGISTERS))
        words = [*registers, *inputs, *machine.CONSTANTS]
        live = machine.effective(self.program_)
        return "\n".join(
            f"r{target} = {machine.SPELLINGS[operation].format(words[left], words[right])}"
            for line, (operation, target, left, right) in enumerate(self.program_)
            if live >> line & 1
        )

    def _learn_scale(self, table: Floats) -> None:
        known = np.isfinite(table)
        counts = np.maximum(known.sum(axis=0), 1)
        self.mean_ = table.sum(axis=0, where=known) / counts
        spread = np.sqrt(np.square(table - self.mean_).sum(axis=0, where=known) / counts)
        # A column that never varied says nothing, whatever it holds later.
        self.scale_ = np.where(spread > 1e-12 * np.abs(self.mean_), spread, np.inf)

    def _memory(self, table: Floats, length: int) -> machine.Floats:
        scaled = (table - self.mean_) / self.scale_
        return machine.load_memory(np.where(np.isnan(scaled), 0, scaled), length)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags
