"""Each plot, drawn on a figure that it is handed. Changes are in per cent."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mageec_energy.report.sharing import shareable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#66707a"
_WIDTH_IN = 10
_MOST_ROWS, _MOST_POINTS, _LONGEST_LABEL = 30, 20_000, 48
_MOST_COMPONENTS, _LOADINGS_SHOWN = 25, 5


def gains(figure: Figure, table: pd.DataFrame, label: str) -> None:
    """A row for each program or, if they are many, for each family with a dot for each program."""
    by = "program" if len(table) <= _MOST_ROWS else "family"
    if table[by].nunique() > _MOST_ROWS:
        axes = _panels(figure, 1, 3.4)[0]
        axes.bar(np.arange(len(table)), 100 * table["change"], 1, color=BLUE)
        axes.set(xlabel="programs, by gain", ylabel=label)
        return
    means = np.expm1(np.log1p(table["change"]).groupby(table[by]).mean()).sort_values()
    axes = _rows(figure, means.index)
    axes.barh(np.arange(len(means)), 100 * means, 0.7, color="#a9d0e8", label="geometric mean")
    if by == "family":
        rows = means.index.get_indexer(pd.Index(table[by]))
        axes.scatter(100 * table["change"], rows, 14, BLUE, label="one program")
        axes.legend(loc="lower left")
    axes.set_xlabel(label)


def trade_offs(figure: Figure, ratios: pd.DataFrame, label: str, baseline: str) -> None:
    others = {"time_s": "time", "code_bytes": "image size"}
    names = [name for name in others if ratios[name].notna().any()]
    shown = ratios.sample(min(len(ratios), _MOST_POINTS), random_state=0)
    opacity = float(np.clip(20 / np.sqrt(len(shown)), 0.15, 0.8))
    for axes, name in zip(_panels(figure, len(names), 3.8), names, strict=True):
        points = shown[name], shown["energy_j"]
        axes.scatter(*points, 8, BLUE, alpha=opacity, linewidths=0, rasterized=True)
        axes.axhline(1, color=GREY, linewidth=0.8)
        axes.axvline(1, color=GREY, linewidth=0.8)
        axes.set(xlabel=f"{others[name]} over {baseline}'s", ylabel=f"{label} over {baseline}'s")
        axes.loglog(base=2)
        for axis, values in zip((axes.xaxis, axes.yaxis), points, strict=True):
            axis.set_major_formatter("{x:.3g}")
            if values.max() < 4 * values.min():
                axis.set_ticks(np.geomspace(values.min(), values.max(), 5))


def effects(figure: Figure, table: pd.DataFrame, label: str) -> None:
    usual = table["against"] == table["against"].mode()[0]
    axes = _rows(figure, table["flag"].where(usual, table["flag"] + " (" + table["against"] + ")"))
    rows, colours = np.arange(len(table)), np.where(table["change"] < 0, BLUE, ORANGE).tolist()
    axes.hlines(rows, 100 * table["low"], 100 * table["high"], colours)
    axes.scatter(100 * table["change"], rows, 18, colours)
    axes.set_xlabel(label)


def scree(
    figure: Figure, explained: dict[str, pd.Series], loadings: dict[str, pd.DataFrame]
) -> None:
    figure.set_size_inches(_WIDTH_IN, 5.6)
    grid = figure.add_gridspec(1 + len(loadings), len(explained), height_ratios=[2.4, 1, 1])
    for place, (name, shares) in enumerate(explained.items()):
        axes, percents = figure.add_subplot(grid[0, place]), 100 * shares.iloc[:_MOST_COMPONENTS]
        numbers = np.arange(1, len(percents) + 1)
        axes.bar(numbers, percents, color=BLUE, label="each")
        axes.plot(numbers, percents.cumsum(), ".-", color=ORANGE, label="cumulative")
        axes.axhline(99, color=GREY, linewidth=0.8, linestyle="--", label="99%")
        axes.set(title=name.capitalize(), xlabel="component", ylabel="variance (%)")
        axes.locator_params(axis="x", integer=True)
        axes.legend(loc="center right")

        first = loadings[name].iloc[:, :_LOADINGS_SHOWN].T
        axes = figure.add_subplot(grid[1 + place, :])
        image = axes.imshow(first, "RdBu_r", aspect="auto", vmin=-0.6, vmax=0.6)
        axes.set_xticks(range(first.shape[1]), _short(first.columns), rotation=90, size=6)
        axes.set_yticks(range(len(first)), first.index, size=7)
        axes.set_title(f"Loadings, {name}", size=9)
        axes.grid(False)
        figure.colorbar(image, ax=axes, pad=0.01, aspect=6, extend="both")


def correlations(figure: Figure, table: pd.DataFrame, label: str) -> None:
    axes = _rows(figure, table.index)
    colours = np.where(table["verdict"] == "predictive", BLUE, "#b8c0c8").tolist()
    axes.barh(np.arange(len(table)), table["correlation"].abs(), 0.7, color=colours)
    axes.set_xlabel(label)


def behaviour(figure: Figure, scores: pd.DataFrame, mixes: pd.DataFrame) -> None:
    left, middle, right = _panels(figure, 3, 3.6)
    left.plot(scores.index, scores["held_out"], ".-", color=BLUE)
    left.set(title="Held-out log-likelihood per trace", xlabel="clusters")
    middle.plot(scores.index, scores["bic"] / 1000, ".-", color=BLUE)
    middle.set(title="BIC, in thousands (higher is better)", xlabel="clusters")
    figure.colorbar(right.imshow(100 * mixes, "Blues", aspect="auto", vmin=0), ax=right)
    right.set_xticks(range(mixes.shape[1]), mixes.columns, rotation=45, ha="right")
    right.set(title="Instruction mix (%)", ylabel="cluster")
    right.locator_params(axis="y", integer=True)
    right.grid(False)


def calibration(figure: Figure, errors: pd.DataFrame, splits: pd.DataFrame) -> None:
    left, right = _panels(figure, 2, 3.8)
    shown = errors.sample(min(len(errors), _MOST_POINTS), random_state=0)
    kinds = {
        "published_error": ("published", ORANGE, "x"),
        "error": ("fitted, held out", BLUE, "."),
    }
    for column, (name, colour, marker) in kinds.items():
        points = shown["energy_j"], 100 * shown[column]
        left.scatter(
            *points, 14, colour, marker=marker, label=name, linewidths=0.7, rasterized=True
        )
    left.set(xscale="log", xlabel="measured energy (J)", ylabel="predicted - measured (%)")
    left.xaxis.set_major_formatter("{x:g}")
    left.xaxis.set_minor_formatter("")
    left.legend()
    right.vlines(splits.index, 100 * splits["low"], 100 * splits["high"], BLUE)
    right.scatter(splits.index, 100 * splits["mean"], 18, BLUE)
    right.set(xlabel="split", ylabel="mean error, with its 95% interval (%)")
    right.locator_params(axis="x", integer=True)
    for axes in (left, right):
        axes.axhline(0, color=GREY, linewidth=0.8)


def _panels(figure: Figure, count: int, height_in: float) -> list[Axes]:
    figure.set_size_inches(_WIDTH_IN, height_in)
    return list(figure.subplots(1, count, squeeze=False)[0])


def _rows(figure: Figure, names: Iterable[str]) -> Axes:
    labels = _short(names)
    axes = _panels(figure, 1, 0.9 + 0.19 * len(labels))[0]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.axvline(0, color=GREY, linewidth=0.8)
    return axes


def _short(names: Iterable[str]) -> list[str]:
    texts = map(shareable, names)
    return [t if len(t) <= _LONGEST_LABEL else t[: _LONGEST_LABEL - 3] + "..." for t in texts]
