"""scikit-learn's learners as predictors of flags. Scaling, PCA and tuning happen inside `fit`."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, ParameterGrid, cross_val_predict
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import get_tags

from mageec_energy.arrays import Floats
from mageec_energy.dataset.similarity import comparable
from mageec_energy.learn.inputs import group_codes
from mageec_energy.learn.prediction.default import EstimatePredictor
from mageec_energy.learn.prediction.examples import HARM, Outlook, Predictor, training_logs
from mageec_energy.learn.prediction.flag_votes import FlagVotes
from mageec_energy.search.portfolio import covering_sets

_CANDIDATE_SETS = 16
_INNER_FOLDS = 3
_FEATURE_COMPONENTS, _TARGET_COMPONENTS = 20, 5
# Costs go to the learner in tenths, which brings them to the scale of the 0-or-1 harm targets.
_COST_UNIT = 0.1


class RatioRegression:
    """Any regressor, asked for each promising set's cost and whether it does harm.

    `grid` holds settings of the regressor to choose among, and `pca` shortens its inputs.
    """

    def __init__(
        self, regressor: Any, grid: dict[str, list[Any]] | None = None, pca: bool = False
    ) -> None:
        self.regressor, self.grid, self.pca = regressor, grid or {}, pca

    def fit(self, X: pd.DataFrame, ratios: pd.DataFrame, groups: pd.Series) -> Self:
        logs = training_logs(ratios)
        covering = covering_sets(logs, np.ones(len(logs)), _CANDIDATE_SETS // 2)
        safest = logs.mean(axis=0).argsort()[: _CANDIDATE_SETS // 2]
        columns = list(dict.fromkeys([0, *covering, *safest]))
        self.sets_, logs = list(ratios.columns[columns]), logs[:, columns]
        inputs, targets = _inputs(X), np.hstack([logs / _COST_UNIT, logs > HARM])

        codes = group_codes(groups, len(X))
        splits = list(GroupKFold(min(_INNER_FOLDS, codes.max() + 1)).split(inputs, groups=codes))
        rows = min(len(train) for train, _ in splits)
        models = [
            self._model(setting, rows, inputs, targets) for setting in ParameterGrid(self.grid)
        ]
        with warnings.catch_warnings(), np.errstate(invalid="ignore", divide="ignore"):
            warnings.simplefilter("ignore", ConvergenceWarning)
            held_out = [cross_val_predict(model, inputs, targets, cv=splits) for model in models]
            best = int(np.argmin([((guess - targets) ** 2).mean() for guess in held_out]))
            self.model_ = models[best].fit(inputs, targets)
        self.caution_ = self._outlook(held_out[best], 0).least_caution(logs)
        return self

    def outlook(self, X: pd.DataFrame) -> Outlook:
        return self._outlook(self.model_.predict(_inputs(X)), self.caution_)

    def _outlook(self, guesses: Floats, caution: float) -> Outlook:
        expected, risk = np.split(guesses, 2, axis=1)
        return Outlook(self.sets_, expected * _COST_UNIT, risk.clip(0.01, 1), caution)

    def _model(
        self, setting: dict[str, Any], rows: int, inputs: Floats, targets: Floats
    ) -> Pipeline:
        regressor = clone(self.regressor).set_params(**setting)
        if "n_neighbors" in setting:
            regressor.set_params(n_neighbors=min(setting["n_neighbors"], rows))
        if not get_tags(regressor).target_tags.multi_output:
            # One fit for each target would be slow, and the targets move together.
            regressor = TransformedTargetRegressor(
                MultiOutputRegressor(regressor),
                transformer=PCA(min(_TARGET_COMPONENTS, rows, targets.shape[1])),
                check_inverse=False,
            )
        components = min(_FEATURE_COMPONENTS, rows, inputs.shape[1])
        return Pipeline(
            [
                ("fill", SimpleImputer(strategy="median", keep_empty_features=True)),
                ("scale", StandardScaler()),
                ("pca", PCA(components, svd_solver="full") if self.pca else "passthrough"),
                ("learn", regressor),
            ]
        )


def _inputs(X: pd.DataFrame) -> Floats:
    return np.asarray(comparable(X), float)


def predictor_for(method: Any, seed: int) -> Predictor:
    """One of ours by name, or a user's classifier to vote on flags, or a user's regressor."""
    if isinstance(method, str):
        return METHODS[method](seed)
    if is_classifier(method):
        return FlagVotes(method, members=5, seed=seed)
    # So that the same seed gives the same scores, where the user has not set one.
    unseeded = [
        n for n, v in method.get_params().items() if n.endswith("random_state") and v is None
    ]
    return RatioRegression(clone(method).set_params(**dict.fromkeys(unseeded, seed)))


METHODS: dict[str, Callable[[int], Predictor]] = {
    "estimate": lambda seed: EstimatePredictor(),
    "knn": lambda seed: RatioRegression(
        KNeighborsRegressor(), {"n_neighbors": [3, 10, 25]}, pca=True
    ),
    "tree": lambda seed: RatioRegression(
        DecisionTreeRegressor(random_state=seed), {"min_samples_leaf": [3, 10, 25]}
    ),
    "svm": lambda seed: RatioRegression(SVR(), {"C": [0.3, 3]}, pca=True),
    "neural": lambda seed: RatioRegression(
        MLPRegressor(hidden_layer_sizes=(24,), solver="lbfgs", max_iter=80, random_state=seed),
        {"alpha": [3, 30]},
        pca=True,
    ),
    "regression": lambda seed: RatioRegression(Ridge(), {"alpha": [10, 100, 1000]}),
    "boosted": lambda seed: RatioRegression(
        GradientBoostingRegressor(
            n_estimators=60, subsample=0.7, max_features=0.3, random_state=seed
        ),
        {"max_depth": [1, 3]},
    ),
    "nvgp": lambda seed: FlagVotes(seed=seed),
}
