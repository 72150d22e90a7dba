"""Score predictors on programs whose whole family they have not seen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mageec_energy.dataset import Dataset
from mageec_energy.dataset.folds import assign_folds
from mageec_energy.dataset.similarity import Similarity
from mageec_energy.learn.inputs import TableError, column_medians, require
from mageec_energy.learn.prediction.examples import (
    Predictor,
    examples,
    is_estimate,
    training_logs,
)
from mageec_energy.learn.prediction.methods import METHODS, predictor_for
from mageec_energy.learn.prediction.scores import LabelAccuracy, score
from mageec_energy.learn.prediction.shortlist import shortlists
from mageec_energy.learn.wording import quantity

VALIDATIONS = ("10-fold", "leave-one-out")
TOP = 10
_LEAST_PROGRAMS = 8

# From known programs' features and ratios, and new programs' features: a flag set for each.
Propose = Callable[[pd.DataFrame, pd.DataFrame, pd.DataFrame], Sequence[str]]


@dataclass(frozen=True)
class Evaluation:
    """Printing it gives the main scores, under a line on what they are."""

    # A row for each method and baseline: `ratio` (geometric mean, against the baseline), `harmed`
    # and `label_accuracy`, each with a 95% interval in `_low` and `_high`.
    scores: pd.DataFrame
    # Programs x the same rows: the flags that each chose, and the ratio of that build.
    choices: pd.DataFrame
    ratios: pd.DataFrame
    folds: int
    summary: str

    def __str__(self) -> str:
        table = self.scores[["ratio", "ratio_low", "ratio_high", "harmed"]].rename_axis(None)
        shown = table.to_string(
            float_format="{:.3f}".format, formatters={"harmed": "{:.1%}".format}
        )
        return f"{self.summary}\n{shown}"


def evaluate(
    data: Dataset,
    methods: Any = tuple(METHODS),
    *,
    validation: str = "10-fold",
    dynamic: bool = False,
    sources: Sequence[str] = (),
    seed: int = 0,
    announce: Callable[[str], None] = lambda message: None,
) -> Evaluation:
    """Score one method, a list of them, or a dict of them by name, beside the plain baselines.

    A method is the name of one of ours, a scikit-learn estimator, or a `Propose` function.
    `dynamic` lets them see features that take a run to get. A set that the campaign did not share
    is built and emulated, and `sources` then finds the programs that are not bundled.
    """
    require(
        validation in VALIDATIONS,
        f"Unknown validation '{validation}'. Give {' or '.join(VALIDATIONS)}.",
    )
    named = _named(methods)
    X, ratios, families = examples(data, dynamic)
    _check(X, ratios, families, data.baseline)
    folds = families.map(assign_folds(families)) if validation == "10-fold" else families
    splits = [(folds != fold).to_numpy() for fold in folds.unique()]

    choices = _baselines(ratios, splits)
    for name, method in named.items():
        require(name not in [*choices, "oracle"], f"'{name}' names another row. Rename the method.")
        announce(f"{name} ...")
        if _is_function(method):
            folded = [_proposed(name, method, X, ratios, train) for train in splits]
        else:
            folded = [_fitted(name, method, seed, X, ratios, families, train) for train in splits]
        choices = choices.join(pd.concat(folded).add_prefix(name))
    choices["oracle"] = ratios.idxmin(axis=1)

    results = _results(data, choices, ratios, sources)
    accuracy = LabelAccuracy(data, list(ratios.columns))
    scores = {
        name: score(results[name].to_numpy(), accuracy.of(choices[name]), families)
        for name in choices.columns
    }
    summary = (
        f"{len(X)} programs in {families.nunique()} families, held out in {len(splits)} folds. "
        f"Ratio is the geometric mean of {quantity(data)} against {data.baseline}, with its 95% "
        "interval. Harmed is over 2% worse, or broken."
    )
    if left_out := len(data.programs) - len(X):
        summary += f" Left out: {left_out}, for lack of a good baseline or of some shared sets."
    table = pd.DataFrame.from_dict(scores, "index").rename_axis("method")
    return Evaluation(table, choices, results, len(splits), summary)


def _named(methods: Any) -> dict[str, Any]:
    if isinstance(methods, Mapping):
        named = {str(name): method for name, method in methods.items()}
    else:
        listed = methods if isinstance(methods, list | tuple) else [methods]
        named = {
            each if isinstance(each, str) else getattr(each, "__name__", type(each).__name__): each
            for each in listed
        }
        require(
            len(named) == len(listed), "Two methods have one name. Give a dict of them by name."
        )
    for name, method in named.items():
        require(
            method in METHODS if isinstance(method, str) else _is_learner(method),
            f"Unknown method '{name}'. Give one of {', '.join(METHODS)}; an estimator, such as "
            "SVR(); or a function of (X, ratios, new).",
        )
    return named


def _is_learner(method: Any) -> bool:
    return not isinstance(method, type) and (hasattr(method, "fit") or callable(method))


def _is_function(method: Any) -> bool:
    return callable(method) and not hasattr(method, "fit")


def _check(X: pd.DataFrame, ratios: pd.DataFrame, families: pd.Series, baseline: str) -> None:
    require(
        len(X) >= _LEAST_PROGRAMS
        and families.nunique() >= 3
        and len(X) - families.value_counts().max() >= 3,
        f"Comparing predictors takes {_LEAST_PROGRAMS} programs with a good {baseline} build, in "
        f"3 families or more. This campaign has {len(X)}, in {families.nunique()}. Measure more.",
    )
    require(
        ratios.shape[1] > 1,
        "These programs share no flag set but the baseline; those that `tune` chose do not count. "
        "Run `measure` on them, with --samples.",
    )
    require(
        X.shape[1],
        "There are no features here. `measure` records them, and `import` takes --features.",
    )


def _baselines(ratios: pd.DataFrame, splits: list[np.ndarray]) -> pd.DataFrame:
    plain = dict.fromkeys(flags for flags in ("-O2", ratios.columns[0]) if flags in ratios)
    choices = pd.DataFrame({flags: flags for flags in plain}, ratios.index)
    for train in splits:
        best = ratios.columns[int(training_logs(ratios[train]).mean(axis=0).argmin())]
        choices.loc[~train, "best fixed set"] = best
    return choices


def _proposed(
    name: str, propose: Propose, X: pd.DataFrame, ratios: pd.DataFrame, train: np.ndarray
) -> pd.DataFrame:
    X = X.fillna(pd.Series(column_medians(X[train].to_numpy(float)), X.columns))
    sets = list(propose(X[train], ratios[train], X[~train]))
    require(
        len(sets) == (~train).sum() and all(isinstance(flags, str) for flags in sets),
        f"{name} must return a string of flags for each row of its third argument, in order.",
    )
    return pd.DataFrame({"": sets}, X.index[~train])


def _fitted(
    name: str,
    method: Any,
    seed: int,
    X: pd.DataFrame,
    ratios: pd.DataFrame,
    families: pd.Series,
    train: np.ndarray,
) -> pd.DataFrame:
    try:
        return _held_out(predictor_for(method, seed), X, ratios, families, train)
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        # These are how scikit-learn's estimators refuse a table.
        raise TableError(
            f"{name} cannot learn from this campaign. Choose a regressor or classifier that "
            f"takes any real numbers. It said: {error}"
        ) from error


def _held_out(
    predictor: Predictor,
    X: pd.DataFrame,
    ratios: pd.DataFrame,
    families: pd.Series,
    train: np.ndarray,
) -> pd.DataFrame:
    outlook = predictor.fit(X[train], ratios[train], families[train]).outlook(X[~train])
    static = X.loc[:, ~is_estimate(X)]
    weights = Similarity(static[train]).weights(static[~train])
    lists = shortlists(outlook, ratios[train], weights, TOP)
    best_of_top = [
        listed[results[ratios.columns.get_indexer(pd.Index(listed))].argmin()]
        for listed, results in zip(lists, ratios[~train].fillna(np.inf).to_numpy(), strict=True)
    ]
    sets = np.array(outlook.sets, object)
    return pd.DataFrame(
        {
            "": sets[outlook.choose(abstain=False)],
            ", abstaining": sets[outlook.choose(abstain=True)],
            f", best of {TOP}": best_of_top,
        },
        X.index[~train],
    )


def _results(
    data: Dataset, choices: pd.DataFrame, ratios: pd.DataFrame, sources: Sequence[str]
) -> pd.DataFrame:
    """The ratio of each chosen build: as recorded or, for a set that is not shared, emulated."""
    columns = np.column_stack([ratios.columns.get_indexer(pd.Index(choices[c])) for c in choices])
    results = np.take_along_axis(ratios.to_numpy(float), columns, axis=1)
    if (unshared := columns < 0).any():
        # Imported here, since the emulator is slow to load.
        from mageec_energy.learn.prediction.unrecorded import emulate_ratios

        programs, sets = choices.index[unshared.nonzero()[0]], choices.to_numpy()[unshared]
        results[unshared] = emulate_ratios(data, list(zip(programs, sets, strict=True)), sources)
    return pd.DataFrame(results, choices.index, choices.columns)
