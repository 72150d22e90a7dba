"""Propose flags for programs, from their source alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mageec_energy.arrays import Floats
from mageec_energy.boards import find_board, known_boards
from mageec_energy.dataset import Dataset, load
from mageec_energy.dataset.similarity import Similarity
from mageec_energy.flags.space import FlagSpace, read_flag_space
from mageec_energy.flags.syntax import BASELINE, split_flags
from mageec_energy.learn.inputs import require
from mageec_energy.learn.prediction.default import EstimatePredictor
from mageec_energy.learn.prediction.examples import ESTIMATE, examples, is_estimate, spot_checks
from mageec_energy.learn.prediction.inspection import inspect
from mageec_energy.learn.prediction.shortlist import shortlists
from mageec_energy.programs.find import find_programs
from mageec_energy.results import Source, Status
from mageec_energy.toolchain.compiler import find_compiler

_LEAST_PROGRAMS = 3
_SIMILAR_SHOWN = 3
# A program is unfamiliar if it is further from every known one than nearly all of those are
# from their nearest in another family.
_FAMILIAR_QUANTILE = 0.98


@dataclass(frozen=True)
class Prediction:
    program: str
    # The first choice, and the shortlist that starts with it.
    flags: str
    candidates: list[str]
    # Flags that looked good, but not surely enough for the first choice.
    abstained: list[str]
    # For the first choice, against the baseline: a forecast, never a measurement.
    expected_ratio: float
    chance_of_harm: float
    similar: list[str]
    unfamiliar: bool
    # Whether the campaign is for the board asked about. If not, the first choice is the baseline.
    knows_board: bool
    # What the campaign's own figures are.
    source: Source


def predict(
    programs: Sequence[str],
    data: Dataset | None = None,
    *,
    board: str | None = None,
    top: int = 1,
    announce: Callable[[str], None] = lambda message: None,
) -> list[Prediction]:
    """Compiles each program a few times and runs nothing. `data` defaults to the reference.

    A program that does not compile is announced and left out.
    """
    require(top >= 1, f"Ask for 1 or more sets, not {top}.")
    found, data = find_programs(programs), data or load()
    boards = {known.name: known for known in known_boards()}
    own_board = data.setup.get("board", "")
    # An imported campaign's board may have any name, and no description to compile for.
    other = find_board(board) if board and board != own_board else None
    target = other or boards.get(own_board, boards["stm32f0"])
    X, ratios, families = _usable(data, read_flag_space(find_compiler(), target.cpu_flags))
    predictor = EstimatePredictor().fit(X, ratios, families)
    new = inspect(found, target, predictor, announce)
    outlook = predictor.outlook(new)
    knows_board = not other or other.name == own_board
    firsts, boldest = outlook.choose(abstain=True) * knows_board, outlook.choose(abstain=False)

    static = X.loc[:, ~is_estimate(X)]
    similarity = Similarity(static)
    lists = shortlists(outlook, ratios, similarity.weights(new), top)
    rows, unrelated = spot_checks(families)
    to_other_families = np.where(unrelated, similarity.distances(static.iloc[rows]), np.inf)
    familiar_within = np.quantile(to_other_families.min(axis=1), _FAMILIAR_QUANTILE)

    def advise(row: int, distances: Floats) -> Prediction:
        flags, bold = outlook.sets[firsts[row]], outlook.sets[boldest[row]]
        # With no feature in common, every known program is as far as any other.
        comparable = bool(np.ptp(distances) > 0)
        return Prediction(
            program=new.index[row],
            flags=flags,
            candidates=list(dict.fromkeys([flags, *lists[row]]))[:top],
            abstained=[word for word in split_flags(bold) if word not in split_flags(flags)],
            expected_ratio=float(np.exp(outlook.expected[row, firsts[row]])),
            chance_of_harm=float(outlook.risk[row, firsts[row]]),
            similar=list(ratios.index[distances.argsort()[: _SIMILAR_SHOWN * comparable]]),
            unfamiliar=not comparable or bool(distances.min() > familiar_within),
            knows_board=knows_board,
            source=data.source,
        )

    return [advise(*each) for each in enumerate(similarity.distances(new))]


def _usable(data: Dataset, space: FlagSpace) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """The campaign's examples, keeping only sets that this compiler lists as optimisations.

    The campaign may be someone else's, and other flags can make a compiler load or write files.
    """
    X, ratios, families = examples(data)
    require(
        len(X) >= _LEAST_PROGRAMS and ratios.shape[1] > 1,
        f"Predicting takes {_LEAST_PROGRAMS} programs or more, measured under {data.baseline} and "
        "the same other flag sets; those that `tune` chose do not count. Run `measure` on more, "
        "or leave out --from to use the reference campaign.",
    )
    refused = [flags for flags in ratios.columns if not space.offers(flags)]
    require(
        data.baseline not in refused,
        f"This campaign's baseline, {data.baseline}, is not a set that your compiler offers. "
        f"Add runs under {BASELINE}.",
    )
    # Some flags have compiler bugs behind them, and nothing will check a predicted build.
    wrong = data.builds[data.builds["status"] == Status.WRONG_RESULT]
    miscompiled = wrong["flags"][wrong["program"].isin(ratios.index)]
    unsound = ratios.columns.isin(miscompiled.astype(str)) | ratios.isna().all().to_numpy()
    refused += list(ratios.columns[unsound])
    X = X.drop(columns=[ESTIMATE + flags for flags in refused], errors="ignore")
    return X, ratios.drop(columns=refused), families
