"""The predictor that `predict` uses. It needs only numpy, and fits in milliseconds."""

from typing import Self

import numpy as np
import pandas as pd

from mageec_energy.arrays import Floats
from mageec_energy.dataset.similarity import Similarity
from mageec_energy.learn.prediction.examples import (
    ESTIMATE,
    HARM,
    Outlook,
    is_estimate,
    training_logs,
    unrelated,
)

# Beyond a few per cent, estimates overstate more and more. They are damped from here.
_ESTIMATE_SCALE = 0.1
# Each set's risk is drawn towards that of all sets, as if by this many further programs.
_POOLING_PROGRAMS = 10


class EstimatePredictor:
    """Trusts each set's estimate as far as such estimates held on the known programs.

    Where a campaign has no estimates, it goes by what each set did for similar programs.
    """

    def fit(self, X: pd.DataFrame, ratios: pd.DataFrame, groups: pd.Series) -> Self:
        estimated = [name.removeprefix(ESTIMATE) for name in X.columns[is_estimate(X)]]
        self.sets_ = [ratios.columns[0], *(estimated or ratios.columns[1:])]
        self.logs_ = training_logs(ratios[self.sets_])
        self.similarity_ = Similarity(X.loc[:, ~is_estimate(X)])
        self.estimated_, self.caution_ = bool(estimated), 0.0
        if estimated:
            self._learn_trust(np.nan_to_num(self._estimates(X)))
            known = self.outlook(X)
        else:
            known = self._by_similarity(self._weights(X) * unrelated(groups))
        self.caution_ = known.least_caution(self.logs_)
        return self

    def outlook(self, X: pd.DataFrame) -> Outlook:
        if not self.estimated_:
            return self._by_similarity(self._weights(X))
        expected = self.slope_ * self._estimates(X)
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
        table = X.reindex(columns=[ESTIMATE + flags for flags in self.sets_[1:]])
        logs = np.pad(np.log(table.to_numpy(float)), ((0, 0), (1, 0)))
        return np.asarray(_ESTIMATE_SCALE * np.arcsinh(logs / _ESTIMATE_SCALE))

    def _weights(self, X: pd.DataFrame) -> Floats:
        return self.similarity_.weights(X.loc[:, ~is_estimate(X)])

    def _by_similarity(self, weights: Floats) -> Outlook:
        shares = weights / weights.sum(axis=1, keepdims=True).clip(1e-12)
        # A few harmless builds do not show that a set is safe, so half a harmed program is added.
        witnesses = 1 / (shares**2).sum(axis=1, keepdims=True).clip(1e-12)
        risks = (witnesses * (shares @ (self.logs_ > HARM)) + 0.5) / (witnesses + 1)
        risks[:, 0] = 0
        return Outlook(self.sets_, shares @ self.logs_, risks, self.caution_)
