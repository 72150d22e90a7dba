"""The four analyses of a campaign, each as one call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mageec_energy.dataset import Dataset
from mageec_energy.dataset.flag_matrix import FlagMatrix
from mageec_energy.features.names import DYNAMIC_PREFIX, MILEPOST_FEATURES
from mageec_energy.learn.effects import flag_effects, planned_ratios
from mageec_energy.learn.feature_study import study_features
from mageec_energy.learn.inputs import TableError
from mageec_energy.learn.pca import Components, principal_components
from mageec_energy.learn.usefulness import Features, compare_features

if TYPE_CHECKING:
    from mageec_energy.learn.clusters import Selection

DEFAULT_KS = (1, 2, 4, 8, 12, 16, 24, 32)
_HELD_OUT_TENTHS = 3


@dataclass(frozen=True)
class Pca:
    raw: Components
    standardised: Components


@dataclass(frozen=True)
class FeatureStudy:
    # From `study_features`.
    features: pd.DataFrame
    # From `compare_features`, or why there is no comparison.
    usefulness: pd.DataFrame | str


@dataclass(frozen=True)
class Behaviour:
    selection: "Selection"
    # By cluster: prior, mean length, and each instruction class's share.
    clusters: pd.DataFrame
    # By program: its commonest cluster with count, share and prior.
    programs: pd.DataFrame
    # By program: the features cluster_0, cluster_1, ...
    shares: pd.DataFrame
    traces: int
    # The campaign's programs that could not be traced.
    left_out: list[str]
    # Those that were traced as they are now, which is not as they were measured.
    changed: list[str]
    usefulness: pd.DataFrame | str


def analyse_pca(data: Dataset, *, all_features: bool = False) -> Pca:
    """Of MILEPOST's 56 features, or of all if asked or if the campaign has none of those."""
    features = _features(data)
    if not all_features and not (milepost := features.filter(MILEPOST_FEATURES)).empty:
        features = milepost
    return Pca(*(principal_components(features, standardise=scaled) for scaled in (False, True)))


def analyse_flags(data: Dataset) -> pd.DataFrame:
    """Main effects, as `flag_effects` gives them, from the sets that all programs share."""
    return flag_effects(planned_ratios(data), _families(data))


def analyse_features(data: Dataset, *, seed: int = 0) -> FeatureStudy:
    features, ratios = _features(data), planned_ratios(data)
    # A single flag or a level is something that a reader can act on.
    simple = FlagMatrix(ratios.columns).lengths <= 1
    study = study_features(features, ratios.loc[:, simple], seed=seed)
    dynamic = features.columns.str.startswith(DYNAMIC_PREFIX)
    groups = {
        "all": features,
        "MILEPOST's 56": features.filter(MILEPOST_FEATURES),
        "static": features.loc[:, ~dynamic],
        "dynamic": features.loc[:, dynamic],
    }
    distinct = {
        name: group
        for name, group in groups.items()
        if name == "all" or 0 < group.shape[1] < features.shape[1]
    }
    return FeatureStudy(study, _usefulness(data, distinct, ratios, features.index))


def analyse_behaviour(
    data: Dataset, sources: Sequence[str] = (), *, ks: Sequence[int] = DEFAULT_KS, seed: int = 0
) -> Behaviour:
    """Cluster the programs' instruction traces. `sources` finds those that are not bundled.

    The number of clusters is the one of `ks` that held-out families find likeliest.
    """
    # Imported here, since the emulator and scikit-learn are slow to load.
    from mageec_energy.features.dynamic import INSTRUCTION_CLASSES
    from mageec_energy.learn import clusters
    from mageec_energy.learn.markov import MarkovMixture, count_traces
    from mageec_energy.learn.traces import campaign_traces

    traces, changed = campaign_traces(data, sources, seed)
    owners = pd.Index(np.repeat(list(traces), [len(runs) for runs in traces.values()]))
    runs = (run for runs in traces.values() for run in runs)
    counts = count_traces(runs, range(len(INSTRUCTION_CLASSES)))
    selection = clusters.select_clusters(
        counts, ks, folds=_HELD_OUT_TENTHS, groups=_families(data)[owners], seed=seed
    )
    mixture = selection.mixtures[selection.k_by_held_out]
    by_program = clusters.cluster_counts(mixture, counts, owners)
    features = _features(data)
    made: dict[tuple[str, ...], pd.DataFrame] = {}

    def shares(train: "pd.Index[str]") -> pd.DataFrame:
        if (key := tuple(train)) not in made:
            refit = MarkovMixture(len(mixture.priors_), random_state=seed)
            refit.fit(counts[owners.isin(train)])
            made[key] = clusters.cluster_shares(clusters.cluster_counts(refit, counts, owners))
        return made[key]

    groups: dict[str, Features] = {"cluster shares alone": shares}
    if not features.empty:
        both = {"those and cluster shares": lambda train: shares(train).join(features)}
        groups = {"the campaign's features": features, **both, **groups}
    return Behaviour(
        selection,
        clusters.describe_clusters(mixture, counts, INSTRUCTION_CLASSES),
        clusters.commonest_clusters(by_program, mixture.priors_),
        clusters.cluster_shares(by_program),
        len(counts),
        [name for name in data.programs["program"] if name not in traces],
        changed,
        _usefulness(data, groups, planned_ratios(data), by_program.index),
    )


def _features(data: Dataset) -> pd.DataFrame:
    table = data.features.set_index("program").drop(columns="family")
    return table.dropna(axis=1, how="all").dropna(how="all")


def _families(data: Dataset) -> pd.Series:
    return data.features.set_index("program")["family"]


def _usefulness(
    data: Dataset, groups: Mapping[str, Features], ratios: pd.DataFrame, programs: "pd.Index[str]"
) -> pd.DataFrame | str:
    try:
        return compare_features(
            groups, ratios[ratios.index.isin(programs)], data.folds, _families(data)
        )
    except TableError as error:
        return str(error)
