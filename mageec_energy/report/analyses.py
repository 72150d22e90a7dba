"""Sections for the four analyses."""

from functools import partial

import pandas as pd

from mageec_energy.dataset import Dataset
from mageec_energy.learn import feature_study
from mageec_energy.learn.analyses import Behaviour, FeatureStudy, Pca
from mageec_energy.learn.effects import ALONE, NOTICEABLE
from mageec_energy.learn.wording import quantity
from mageec_energy.report import plots
from mageec_energy.report.section import (
    CHANGE,
    CODE,
    SHARE,
    TEXT,
    WHOLE,
    Section,
    Table,
    records,
)
from mageec_energy.words import counted

# MAGEEC found that five components held 99%, and judged that 150 programs were needed to be sure.
_COMPONENTS, _ENOUGH_VARIANCE, _ENOUGH_PROGRAMS = 5, 0.99, 150
_SHOWN, _NAMED = 12, 5
_INTERVAL = {"change": ("change", CHANGE), "low": ("95% from", CHANGE), "high": ("to", CHANGE)}


def pca(result: Pca) -> Section:
    kinds = {"raw": result.raw, "standardised": result.standardised}
    programs, features = len(result.raw.scores), len(result.raw.loadings)
    findings = [f"{counted(features, 'feature')} vary over {counted(programs, 'program')}."]
    tables, document = [], {"programs": programs, "constant": result.raw.constant}
    for name, found in kinds.items():
        first = found.loadings.iloc[:, :_COMPONENTS]
        needed = found.needed_for(_ENOUGH_VARIANCE)
        findings.append(
            f"{name.capitalize()}: {found.held_by(_COMPONENTS):.2%} of the variance is in the "
            f"first {first.shape[1]}, and 99% takes {counted(needed, 'component')}."
        )
        variance = found.explained.to_frame().assign(cumulative=found.explained.cumsum())
        heaviest = [", ".join(map(str, first[pc].abs().nlargest(4).index)) for pc in first]
        columns = {
            "component": ("component", TEXT),
            "explained": ("variance", ".2%"),
            "cumulative": ("cumulative", ".2%"),
            "heaviest": ("heaviest features", TEXT),
        }
        loadings = {"feature": ("feature", TEXT), **{pc: (pc, "+z.3f") for pc in first.columns}}
        tables += [
            Table(name.capitalize(), variance.head(_COMPONENTS).assign(heaviest=heaviest), columns),
            Table(f"Loadings, {name}", first, loadings, detail=True),
        ]
        document[name] = {
            "variance_in_five": found.held_by(_COMPONENTS),
            "components_for_99": needed,
            "variance": records(variance),
            "loadings": records(found.loadings),
        }
    findings.append(
        "Raw counts grow with a program's size, so their first component is mostly size."
    )
    if programs < _ENOUGH_PROGRAMS:
        findings.append(f"With under {_ENOUGH_PROGRAMS} programs, few components can seem enough.")
    plot = partial(
        plots.scree,
        explained={name: found.explained for name, found in kinds.items()},
        loadings={name: found.loadings for name, found in kinds.items()},
    )
    return Section("Principal components", findings, tables, plot, document)


def flags(effects: pd.DataFrame, data: Dataset) -> Section:
    sure, alone = effects[effects["sure"]], effects["method"] == ALONE
    idle = alone & (effects["best"] == 0) & (effects["worst"] == 0)
    findings = [
        f"Of {counted(len(effects), 'flag setting')}, {(sure['change'] < 0).sum()} surely lower "
        f"{quantity(data)} and {(sure['change'] > 0).sum()} surely raise it, on average over "
        "programs. One 95% interval in twenty misses by chance, and 'sure' allows for that."
    ]
    if alone.any():
        findings.append(
            f"Tried alone against a bare level: {alone.sum()}, of which {idle.sum()} changed no "
            f"program. Helped and harmed count the programs changed by over {NOTICEABLE:.0%}."
        )
    if not alone.all():
        findings.append(
            f"Estimated by regression over sets of several flags: {(~alone).sum()}. "
            "Measuring with --design one-at-a-time gives each effect directly."
        )
    if effects["programs"].max() == 1:
        findings.append("With one program, a flag tried alone has no interval.")
    # The largest of many rough estimates are mostly noise, so those have to be sure as well.
    sound = alone | effects["sure"]
    ranked = effects[sound] if sound.any() else effects
    shown = pd.concat(
        [ranked.query("change < 0").head(_SHOWN), ranked.query("change > 0").tail(_SHOWN)]
    )
    columns = {
        "flag": ("flag", CODE),
        "against": ("at", CODE),
        "method": ("method", TEXT),
        **_INTERVAL,
        "sure": ("sure", TEXT),
        "helped": ("helped", WHOLE),
        "harmed": ("harmed", WHOLE),
        "best": ("best", CHANGE),
        "worst": ("worst", CHANGE),
    }
    tables = [
        Table("The largest effects", shown, columns),
        Table("Every flag", effects, columns, detail=True),
    ]
    label = f"change in {quantity(data)}, with its 95% interval (%)"
    plot = partial(plots.effects, table=shown if len(shown) else effects.head(_SHOWN), label=label)
    return Section("Flag effects", findings, tables, plot, {"effects": records(effects)})


def features(result: FeatureStudy, data: Dataset) -> Section:
    study = result.features
    counts = study["verdict"].value_counts()
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    findings = [f"{counted(len(study), 'feature')}: {verdicts}."]
    if constant := list(study.index[study["verdict"] == feature_study.CONSTANT]):
        findings.append(f"Constant: {', '.join(map(str, constant))}.")
    findings.append(
        f"A redundant feature has a rank correlation of {feature_study.REDUNDANT_ABOVE} or more "
        f"with a better one. A predictive one follows what some flag does to {quantity(data)}, "
        "more closely than shuffling the programs can explain."
    )
    tested = study[study["verdict"] != feature_study.REDUNDANT].dropna(subset="correlation")
    if tested.empty:
        findings.append(
            f"None was tested against flags, which needs {feature_study.MIN_PROGRAMS} programs "
            "or more, measured at several levels or with single flags."
        )
    columns = {
        "feature": ("feature", TEXT),
        "verdict": ("verdict", TEXT),
        "correlation": ("correlation", "+.2f"),
        "p_value": ("p", ".3f"),
        "target": ("with the effect of", CODE),
    }
    more = {"like": ("repeats", TEXT), "missing": ("missing", WHOLE)}
    notes, usefulness, scores = _usefulness(result.usefulness, data)
    tables = [
        Table("The most predictive", tested.head(_SHOWN), columns),
        *usefulness,
        Table("Every feature", study, columns | more, detail=len(tested) > 0),
    ]
    label = f"strongest rank correlation with a flag's effect on {quantity(data)} (grey: unproven)"
    plot = partial(plots.correlations, table=tested.head(2 * _SHOWN), label=label)
    document = {"features": records(study), "usefulness": scores}
    return Section("Features", findings + notes, tables, plot if len(tested) else None, document)


def behaviour(result: Behaviour, data: Dataset) -> Section:
    selection, programs = result.selection, result.programs
    findings = [
        f"{counted(result.traces, 'trace')} from {counted(len(programs), 'program')}, each the "
        "classes of the instructions between two jumps on the emulated Cortex-M0.",
        f"Held-out likelihood chooses {counted(selection.k_by_held_out, 'cluster')}, which the "
        f"tables use. BIC chooses {selection.k_by_bic}.",
    ]
    if len(selection.scores) > 1 and selection.k_by_held_out == selection.scores.index[-1]:
        findings.append("That is the most tried, so more may fit better: ask with --clusters.")
    exceptions = {
        "Left out, as not running or not found (see --source)": result.left_out,
        "Changed since they were measured, and traced as they are now": result.changed,
    }
    findings += [
        f"{what}: {counted(len(names), 'program')} ({', '.join(names[:_NAMED])}"
        f"{', ...' * (len(names) > _NAMED)})."
        for what, names in exceptions.items()
        if names
    ]
    scores = {
        "k": ("k", WHOLE),
        "log_likelihood": ("log-likelihood", WHOLE),
        "parameters": ("parameters", WHOLE),
        "bic": ("BIC", WHOLE),
        "held_out": ("held out, per trace", ".3f"),
    }
    mixes = result.clusters.drop(columns=["prior", "length"])
    cluster, prior = {"cluster": ("cluster", WHOLE)}, {"prior": ("prior", SHARE)}
    described = (
        cluster | prior | {"length": ("length", ".1f")} | {c: (c, ".0%") for c in mixes.columns}
    )
    ties = {"program": ("program", TEXT), **cluster, "count": ("traces", WHOLE)}
    ties |= {"share": ("share", SHARE), **prior}
    notes, usefulness, compared = _usefulness(result.usefulness, data)
    tables = [
        Table("Choosing k", selection.scores, scores),
        *usefulness,
        Table("Each program's commonest cluster", programs, ties, len(programs) > 2 * _SHOWN),
        Table("Clusters", result.clusters, described, detail=True),
    ]
    document = {
        "k": selection.k_by_held_out,
        "k_by_bic": selection.k_by_bic,
        "scores": records(selection.scores),
        "clusters": records(result.clusters),
        "programs": records(programs.join(result.shares)),
        "left_out": result.left_out,
        "changed": result.changed,
        "usefulness": compared,
    }
    plot = partial(plots.behaviour, scores=selection.scores, mixes=mixes)
    return Section("Behaviour", findings + notes, tables, plot, document)


def _usefulness(scores: pd.DataFrame | str, data: Dataset) -> tuple[list[str], list[Table], object]:
    if isinstance(scores, str):
        return [scores], [], None
    columns = {
        "features": ("features", TEXT),
        "ratio": (f"over {data.baseline}", ".4f"),
        **_INTERVAL,
    }
    title = f"{quantity(data).capitalize()} of the set chosen for held-out families, against row 1"
    return [], [Table(title, scores, columns)], records(scores)
