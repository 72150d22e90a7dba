"""The predictor that `predict` uses. It needs only numpy, and fits in milliseconds."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mageec_energy.arrays import Floats
from mageec_energy.dataset.similarity import Similarity
from mageec_energy.learn.prediction.examples import (
    ESTIMATE,
    HARM,
    Outlook,
    is_estimate,
    spot_checks,
    training_logs,
)
from mageec_energy.learn.prediction.scouts import Scouts

# Beyond a few per cent, estimates overstate more and more. They are damped from here.
_ESTIMATE_SCALE = 0.1
# Each set's risk is drawn towards that of all sets, as if by this many further programs.
_POOLING_PROGRAMS = 10
# A run is `optimised_away` below 1/25 of the work of -O0, which typically costs three times as
# much as -O3. An estimate this low means that the compiler has worked out the answer itself.
_FOLDED_RATIO = 3 / 25


class EstimatePredictor:
    """Trusts each set's estimate as far as such estimates held on the known programs.

    Where a campaign has no estimates, it goes by what each set did for similar programs.
    """

    def fit(self, X: pd.DataFrame, ratios: pd.DataFrame, groups: pd.Series) -> Self:
        estimated = [name.removeprefix(ESTIMATE) for name in X.columns[is_estimate(X)]]
        self.sets_ = [ratios.columns[0], *(estimated or ratios.columns[1:])]
        self.logs_ = training_logs(ratios[self.sets_])
        self.estimated_, self.caution_ = bool(estimated), 0.0
        if estimated:
            self._learn_trust(np.nan_to_num(self._estimates(X), posinf=0))
            self.caution_ = self._by_estimates(X).least_caution(self.logs_)
            self.scouts_ = Scouts(self._by_estimates(X).scores(abstain=True))
        else:
            self.similarity_, (rows, unrelated) = Similarity(X), spot_checks(groups)
            known = self._by_similarity(self.similarity_.weights(X.iloc[rows]) * unrelated)
            self.caution_ = known.least_caution(self.logs_[rows])
        return self

    def outlook(self, X: pd.DataFrame) -> Outlook:
        """It uses only the estimates that are `worth_estimating`, whichever others `X` has."""
        if not self.estimated_:
            return self._by_similarity(self.similarity_.weights(X))
        outlook = self._by_estimates(X)
        return replace(
            outlook, expected=np.where(self.worth_estimating(X), outlook.expected, np.nan)
        )

    def worth_estimating(self, X: pd.DataFrame) -> NDArray[np.bool_]:
        """Programs x `sets_`: the scouts, and the sets that their estimates leave a chance."""
        return self.scouts_.contenders(self._by_estimates(X).scores(abstain=True))

    def _by_estimates(self, X: pd.DataFrame) -> Outlook:
        expected = self._estimates(X)
        expected[np.isfinite(expected)] *= self.slope_
        return Outlook(self.sets_, expected, np.tile(self.risks_, (len(X), 1)), self.caution_)

    def _learn_trust(self, estimates: Floats) -> None:
        self.slope_ = max(0.0, (estimates * self.logs_).sum() / max((estimates**2).sum(), 1e-12))
        promising, harmful = estimates < 0, self.logs_ > HARM
        misled = (promising & harmful).sum(axis=0)
        pooled = (misled.sum() + 1) / (promising.sum() + 2)
        self.risks_ = (misled + _POOLING_PROGRAMS * pooled) / (
            promising.sum(axis=0) + _POOLING_PROGRAMS
        )
        self.risks_[0] = 0

    def _estimates(self, X: pd.DataFrame) -> Floats:
        """Damped logarithms. Infinite for a set that gave no build, or one with its work folded."""
        ratios = X.reindex(columns=[ESTIMATE + flags for flags in self.sets_[1:]]).to_numpy(float)
        logs = np.pad(np.log(np.where(ratios > _FOLDED_RATIO, ratios, np.inf)), ((0, 0), (1, 0)))
        return np.asarray(_ESTIMATE_SCALE * np.arcsinh(logs / _ESTIMATE_SCALE))

    def _by_similarity(self, weights: Floats) -> Outlook:
        shares = weights / weights.sum(axis=1, keepdims=True).clip(1e-12)
        # A few harmless builds do not show that a set is safe, so half a harmed program is added.
        witnesses = 1 / (shares**2).sum(axis=1, keepdims=True).clip(1e-12)
        risks = (witnesses * (shares @ (self.logs_ > HARM)) + 0.5) / (witnesses + 1)
        risks[:, 0] = 0
        return Outlook(self.sets_, shares @ self.logs_, risks, self.caution_)
