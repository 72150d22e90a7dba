"""Compile new programs, to describe them as a campaign describes its own."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from mageec_energy.boards import Board
from mageec_energy.errors import BuildError, InputError
from mageec_energy.features.estimate import estimate
from mageec_energy.features.static import static_features
from mageec_energy.learn.prediction.default import EstimatePredictor
from mageec_energy.learn.prediction.examples import ESTIMATE
from mageec_energy.programs.program import Program
from mageec_energy.toolchain.parallel import available_cores, run_tasks


def inspect(
    programs: Sequence[Program],
    board: Board,
    predictor: EstimatePredictor,
    announce: Callable[[str], None],
) -> pd.DataFrame:
    """A row for each program that compiles: its features, and the estimates worth making."""
    features: dict[str, dict[str, float]] = {}
    scores = np.full((len(programs), len(predictor.sets_)), np.nan)
    names = [program.name for program in programs]

    def count(program: Program) -> None:
        try:
            features[program.name] = static_features(program, board).totals
        except BuildError as error:
            announce(f"{program.name} does not compile, and is left out:\n{error}")

    def score(row: int, column: int) -> None:
        # A set that does not compile or fit has no estimate, and so is never chosen.
        with suppress(BuildError):
            scores[row, column] = estimate(programs[row], board, predictor.sets_[column]) or np.nan

    def scoring(cells: Iterable[Sequence[int]]) -> list[Callable[[], None]]:
        return [partial(score, *cell) for cell in cells]

    def estimates() -> pd.DataFrame:
        table = pd.DataFrame(scores / scores[:, :1], names, predictor.sets_)
        return table.iloc[:, 1:].add_prefix(ESTIMATE)

    scouts = predictor.scouts_.sets if predictor.estimated_ else []
    first = scoring((row, column) for row in range(len(programs)) for column in scouts)
    first += [partial(count, program) for program in programs]
    run_tasks(first, available_cores())
    if not features:
        raise InputError("Nothing compiled, so there is nothing to predict.")
    if scouts:
        wanted = predictor.worth_estimating(estimates()) & ~np.isnan(scores[:, :1])
        wanted[:, scouts] = False
        run_tasks(scoring(np.argwhere(wanted).tolist()), available_cores())
    compiled = [name for name in names if name in features]
    return pd.DataFrame([features[name] for name in compiled], compiled).join(estimates())
