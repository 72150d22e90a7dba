"""Fit the emulator's energy model to measurements of the same images."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from sklearn.linear_model import LinearRegression

from mageec_energy.arrays import Floats
from mageec_energy.dataset import Dataset
from mageec_energy.emulator.model import PUBLISHED_MODEL, Counts, EnergyModel
from mageec_energy.emulator.model_file import model_text
from mageec_energy.files import write_atomically
from mageec_energy.learn.inputs import require
from mageec_energy.learn.intervals import CONFIDENCE
from mageec_energy.learn.regression import validate
from mageec_energy.results import Source
from mageec_energy.words import counted

# One for each price.
MIN_PROGRAMS = 6
_COUNTERS = [name for name in Counts._fields if name != "cycles"]
_RESAMPLES = 400
_ADVICE = "Measure more, and more varied, programs."


@dataclass(frozen=True)
class Calibration:
    """Every error is (predicted - measured) / measured."""

    model: EnergyModel
    # By event: fitted_nj with low_nj and high_nj, and published_nj.
    prices: pd.DataFrame
    # By split: the mean error on held-out programs, and its t interval.
    splits: pd.DataFrame
    # Each held-out image of each split: split, program, energy_j, error, published_error.
    errors: pd.DataFrame
    programs: int
    images: int
    # The readings are a virtual rig's, so the fit says nothing of any real board.
    simulated: bool = False

    def mean_absolute(self, column: str = "error") -> float:
        """Over held-out images, with every program counting alike."""
        return float(self.errors[column].abs().groupby(self.errors["program"]).mean().mean())


def has_probe_readings(data: Dataset) -> bool:
    """Whether a probe gave its energies, be it a real one or a virtual rig's."""
    return data.source is Source.PROBE or (data.source is Source.MODEL and "probe" in data.setup)


def calibrate(
    data: Dataset, output: Path | None = None, *, splits: int = 10, seed: int = 0
) -> Calibration:
    """Fit a model to a campaign from a rig, and write it to `output` if given."""
    require(
        output is None or output.suffix.lower() == ".toml",
        f"A model is a TOML file, so its name ends in .toml, unlike {output}.",
    )
    require(
        has_probe_readings(data),
        f"This campaign's energies are {data.source.adjective}, and a model can be calibrated "
        "only against a probe. Run `mageec-energy setup`, with --virtual to rehearse, and measure "
        "on that rig.",
    )
    build = ["program", "flags"]
    counts = data.runs.groupby(build, observed=True)[_COUNTERS].first()
    good = data.builds.dropna(subset="energy_j").drop_duplicates(["program", "image_sha256"])
    images = good.join(counts, on=build)
    require(
        images.empty or images["instructions"].notna().any(),
        f"This campaign on {data.setup['board']} has no event counts, which come only with a "
        "board that the emulator covers. Calibrate from a campaign on stm32f0.",
    )
    fitted = fit_energy_model(images, splits=splits, seed=seed)
    if data.source is Source.MODEL:
        name = f"rehearsal, fitted to simulated readings of {counted(fitted.programs, 'program')}"
        fitted = replace(fitted, model=replace(fitted.model, name=name), simulated=True)
    if output is not None:
        text = model_text(fitted.model, data.setup["board"], int(data.setup["clock_hz"]))
        write_atomically(output, text.encode())
    return fitted


def fit_energy_model(table: pd.DataFrame, *, splits: int = 10, seed: int = 0) -> Calibration:
    """`table` has a row for each image: `program`, `energy_j` and the emulator's counters.

    The fit is least squares in relative error, since energies span orders of magnitude. No price
    is negative, and each program weighs the same however many images it has.
    """
    needed = ["program", "energy_j", *_COUNTERS]
    absent = [name for name in needed if name not in table]
    require(not absent, f"The table needs these columns too: {', '.join(absent)}.")
    table = table[needed].dropna().query("energy_j > 0").reset_index(drop=True)
    codes, programs = pd.factorize(table["program"].astype(str))
    require(
        len(programs) >= MIN_PROGRAMS,
        f"Calibrating needs good readings of at least {MIN_PROGRAMS} programs, and there are "
        f"{len(programs)}. {_ADVICE}",
    )
    events = pd.DataFrame(Counts(0, *table[_COUNTERS].astype(float).to_numpy().T).events())
    # Events per measured nanojoule: with the right prices, each row sums to 1.
    rates = events.to_numpy() / (1e9 * table[["energy_j"]].to_numpy(float))
    _check_separable(rates, list(events.columns))
    by_program = table.groupby(codes).indices.values()
    equations = np.stack([_condensed(rates[rows]) for rows in by_program])
    prices = _fit(equations)
    require(prices[0] > 0, f"These readings give an instruction no cost at all. {_ADVICE}")
    low, high = _interval(equations, seed)
    published = np.array([PUBLISHED_MODEL.event_nj[event] for event in events.columns])

    checked = validate(
        rates,
        np.ones(len(rates)),
        LinearRegression(fit_intercept=False, positive=True),
        splits=splits,
        groups=codes,
        sample_weight=1 / np.bincount(codes)[codes],
        seed=seed,
    )
    rows = table[["energy_j"]].assign(
        program=programs[codes], published_error=rates @ published - 1
    )
    errors = checked.errors.join(rows, on="row").rename(columns={"delta": "error"})
    name = f"calibrated on {counted(len(programs), 'program')}"
    return Calibration(
        EnergyModel(
            name, {e: float(f"{nj:.6g}") for e, nj in zip(events.columns, prices, strict=True)}
        ),
        pd.DataFrame(
            {"fitted_nj": prices, "low_nj": low, "high_nj": high, "published_nj": published},
            events.columns.rename("event"),
        ),
        checked.splits,
        errors[["split", "program", "energy_j", "error", "published_error"]],
        len(programs),
        len(table),
    )


def _check_separable(rates: Floats, events: list[str]) -> None:
    unseen = [event for event, seen in zip(events, rates.T, strict=True) if not seen.any()]
    require(not unseen, f"No program has any {' or '.join(unseen)} to price. {_ADVICE}")
    require(
        np.linalg.matrix_rank(rates / rates.max(axis=0), rtol=1e-6) == len(events),
        f"These programs mix the events too much alike to price them apart. {_ADVICE}",
    )


def _condensed(rates: Floats) -> Floats:
    """Seven equations whose squared error, for any prices, is the mean of all these rows'."""
    equations = np.column_stack([rates, np.ones(len(rates))]) / np.sqrt(len(rates))
    size = equations.shape[1]
    return np.asarray(np.linalg.qr(np.vstack([equations, np.zeros((size, size))]), mode="r"))


def _fit(equations: Floats) -> Floats:
    """`equations` holds those of each program, whose last column is the right-hand side."""
    rows = equations.reshape(-1, equations.shape[-1])
    return np.asarray(nnls(rows[:, :-1], rows[:, -1])[0])


def _interval(equations: Floats, seed: int) -> Floats:
    """Percentiles of the prices, refitted to programs drawn with replacement."""
    draws = np.random.default_rng(seed).choice(len(equations), (_RESAMPLES, len(equations)))
    refits = [_fit(equations[drawn]) for drawn in draws]
    return np.quantile(refits, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)
