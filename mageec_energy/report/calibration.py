"""The section for a calibrated energy model."""

from functools import partial

from matplotlib.figure import Figure

from mageec_energy.learn.calibration import MIN_PROGRAMS, Calibration
from mageec_energy.report import plots
from mageec_energy.report.section import CHANGE, TEXT, WHOLE, Section, Table, records
from mageec_energy.words import counted

_REHEARSAL = (
    "This is a rehearsal: the readings are simulated, and say nothing of a real board. The virtual "
    "chip draws what the published model says, so a sound fit gives those prices back."
)


def calibration(result: Calibration) -> Section:
    how = "simulated" if result.simulated else "measured"
    splits = result.splits
    ours, published = result.mean_absolute(), result.mean_absolute("published_error")
    unbiased = int(((splits["low"] <= 0) & (splits["high"] >= 0)).sum())
    findings = [
        f"Fitted to {counted(result.images, 'image')} of {counted(result.programs, 'program')}.",
        f"Mean absolute error on held-out programs: {ours:.2%}. The published model's, on the "
        f"same images: {published:.2%}.",
        f"The 95% interval of the mean error holds zero in {unbiased} of "
        f"{counted(len(splits), 'split')}. Agreement shows stability, not correctness.",
    ]
    if result.simulated:
        findings.insert(0, _REHEARSAL)
    elif ours >= published:
        findings.append("The fit is no better than the published model, so keep to that one.")
    if result.programs < 4 * MIN_PROGRAMS:
        findings.append(
            f"Half of {result.programs} programs is little to fit six prices to. "
            f"Measure {4 * MIN_PROGRAMS} or more."
        )
    headings = {"fitted_nj": "fitted (nJ)", "low_nj": "95% from", "high_nj": "to"}
    prices = {
        name: (text, ".4f") for name, text in (headings | {"published_nj": "published"}).items()
    }
    errors = {
        "split": ("split", WHOLE),
        "mean": ("mean error", CHANGE),
        "low": ("95% from", CHANGE),
        "high": ("to", CHANGE),
        "t": ("t", "z.2f"),
        "degrees_of_freedom": ("df", WHOLE),
        "p_value": ("p", ".3f"),
    }
    tables = [
        Table("Energy per event", result.prices, {"event": ("event", TEXT), **prices}),
        Table(f"Predicted - {how}, on the half of the programs held out", splits, errors),
    ]
    document = {
        "simulated": result.simulated,
        "programs": result.programs,
        "images": result.images,
        "event_nj": dict(result.model.event_nj),
        "prices": records(result.prices),
        "mean_absolute_error": ours,
        "published_mean_absolute_error": published,
        "splits": records(splits),
    }
    return Section("Calibration", findings, tables, partial(_plot, result, how), document)


def _plot(result: Calibration, how: str, figure: Figure) -> None:
    plots.calibration(figure, result.errors, result.splits)
    figure.axes[0].set(xlabel=f"{how} energy (J)", ylabel=f"predicted - {how} (%)")
