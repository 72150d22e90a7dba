"""Sections on what a campaign found: gains, trade-offs, failures and provenance."""

from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd

from mageec_energy import __version__
from mageec_energy.dataset import Dataset
from mageec_energy.dataset.summary import summarise
from mageec_energy.flags.syntax import BASELINES
from mageec_energy.learn.inputs import require
from mageec_energy.learn.wording import quantity
from mageec_energy.report import plots
from mageec_energy.report.section import CHANGE, CODE, TEXT, WHOLE, Section, Table
from mageec_energy.report.sharing import shareable
from mageec_energy.results import Source, Status
from mageec_energy.words import counted

_OPEN_ROWS = 30
_REASON_CHARACTERS = 300


def gains_table(data: Dataset) -> pd.DataFrame:
    """Each program's best build against the baseline, the greatest gain first."""
    labels = data.labels
    best, base = (labels[f"{which}_{data.objective}"] for which in ("best", "baseline"))
    table = labels[["program", "family", "best_flags"]]
    table = table.assign(base=1e6 * base, best=1e6 * best, change=best / base - 1)
    return table.sort_values(["change", "program"], ignore_index=True)


def mean_change(changes: pd.Series) -> float:
    return float(np.expm1(np.log1p(changes).mean()))


def gains(data: Dataset) -> Section:
    table = gains_table(data)
    require(len(table), "No build of this campaign gave a figure. The failures say why.")
    compared, unit = table.dropna(subset="change"), "µJ" if data.objective == "energy_j" else "µs"
    findings, plot = [], None
    if len(compared):
        findings.append(
            f"The best set found for each program changes {quantity(data)} by "
            f"{mean_change(compared['change']):+z.1%} against {data.baseline}, as a geometric mean "
            f"over {counted(len(compared), 'program')}."
        )
        label = f"{quantity(data)}, best set against {data.baseline} (%)"
        plot = partial(plots.gains, table=compared, label=label)
    levels = data.ratios.filter(BASELINES).drop(columns=data.baseline, errors="ignore")
    if changes := [
        f"{level} {mean_change(ratios - 1):+z.1%}"
        for level, ratios in levels.dropna(axis=1, how="all").items()
    ]:
        findings.append(f"The standard levels against {data.baseline}: {', '.join(changes)}.")
    if without := len(data.programs) - len(compared):
        findings.append(
            f"Left out, with no figure at {data.baseline}: {counted(without, 'program')}."
        )
    if data.source is not Source.MODEL:
        findings.append(
            "The lowest of many noisy readings flatters itself: measure a winner again."
        )
    columns = {
        "program": ("program", TEXT),
        "family": ("family", TEXT),
        "base": (f"{data.baseline} ({unit})", ",.2f"),
        "best": (f"best ({unit})", ",.2f"),
        "change": ("change", CHANGE),
        "best_flags": ("best set", CODE),
    }
    detail = len(table) > _OPEN_ROWS
    return Section("Gains", findings, [Table("Each program", table, columns, detail)], plot)


def trade_offs(data: Dataset) -> Section:
    figures = ["energy_j", "time_s", "code_bytes"]
    builds = data.builds[data.builds["energy_j"] > 0]
    values = builds[figures].astype(float).set_index(builds["program"].astype(str))
    base = values[(builds["flags"] == data.baseline).to_numpy()]
    ratios = (values / base.reindex(values.index)).replace([0, np.inf], np.nan)
    ratios = ratios.dropna(subset="energy_j").reset_index().drop_duplicates(ignore_index=True)
    require(
        ratios[figures[1:]].notna().any(axis=None),
        f"This needs energy beside time or size, at {data.baseline} and other flag sets.",
    )
    findings = [f"Each dot is a distinct build, as a multiple of its program's {data.baseline}."]
    for name, word in (("time_s", "fastest"), ("code_bytes", "smallest")):
        if (known := ratios.dropna(subset=name)).empty:
            continue
        chosen = known.sort_values([name, "energy_j"]).groupby("program")["energy_j"].first()
        excess = chosen / known.groupby("program")["energy_j"].min() - 1
        findings.append(
            f"Taking each program's {word} build costs {mean_change(excess):.1%} more "
            f"{quantity(data)} than taking its most frugal, and at worst {excess.max():.1%}."
        )
    if data.source is Source.MODEL:
        findings.append(
            "The model prices much the same events that take time, so here energy follows time by "
            "construction. Only a probe can show where they part."
        )
    plot = partial(plots.trade_offs, ratios=ratios, label=quantity(data), baseline=data.baseline)
    return Section("Energy, time and size", findings, plot=plot)


def failures(data: Dataset) -> Section:
    statuses = data.builds["status"].astype(str)
    counts = statuses[statuses != Status.OK].value_counts()
    total = counted(len(statuses), "build")
    if counts.empty:
        return Section("Failures", [f"None of {total} failed."])
    rows = [
        {
            "program": summary.program,
            **asdict(failure),
            # A compiler's later lines quote the source.
            "reason": shareable(failure.reason.partition("\n")[0])[:_REASON_CHARACTERS],
        }
        for summary in summarise(data)
        for failure in summary.failures
    ]
    columns = {
        "program": ("program", TEXT),
        "status": ("status", TEXT),
        "builds": ("builds", WHOLE),
        "flags": ("for example", CODE),
        "reason": ("reason", CODE),
    }
    kinds = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    finding = f"{counts.sum():,} of {total} failed and have no energy or time: {kinds}."
    table = Table("By program", pd.DataFrame(rows), columns, len(rows) > _OPEN_ROWS)
    return Section("Failures", [finding], [table])


def provenance(data: Dataset) -> Section:
    facts = {
        **data.setup,
        "readings": f"{len(data.runs):,}",
        "report": f"mageec-energy {__version__}",
    }
    table = pd.DataFrame({"fact": list(facts), "value": list(facts.values())})
    columns = {"fact": ("fact", TEXT), "value": ("value", CODE)}
    return Section("Provenance", [], [Table("Set-up", table, columns)])
