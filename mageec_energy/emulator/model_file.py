"""An energy model as a TOML file, which `calibrate` writes and a user may type."""

import re
from pathlib import Path
from typing import Annotated, Self

import pydantic
import tomli_w

from mageec_energy.boards import Board
from mageec_energy.emulator.model import EnergyModel
from mageec_energy.errors import InputError
from mageec_energy.tomlfile import Table, read_toml

# An event costs about 1 nJ. This is far above any real price, and keeps every sum finite.
MAX_EVENT_NJ = 1e6
_Price = Annotated[float, pydantic.Field(ge=0, le=MAX_EVENT_NJ, allow_inf_nan=False)]


class _Prices(Table):
    other_instructions: _Price
    multiplies: _Price
    taken_branches: _Price
    ram_reads: _Price
    ram_writes: _Price
    flash_reads: _Price

    @pydantic.model_validator(mode="after")
    def _refuse_free_instructions(self) -> Self:
        if self.other_instructions == 0:
            raise ValueError("other_instructions must be above 0, or a program could cost nothing")
        return self


class _ModelFile(Table):
    event_nj: _Prices
    name: str = ""
    board: str | None = None
    clock_hz: int | None = None


def read_model(path: Path, board: Board) -> EnergyModel:
    """The model in `path`, unless it says that it is for another board or clock."""
    file = read_toml(path, _ModelFile)
    made_for, clock_hz = file.board or board.name, file.clock_hz or board.clock_hz
    same_board = re.fullmatch(rf"(?i){re.escape(board.name)}([-_ ]?discovery)?", made_for.strip())
    if not same_board or clock_hz != board.clock_hz:
        raise InputError(
            f"{path} is a model of {made_for} at {clock_hz:,} Hz, not of "
            f"{board.name} at {board.clock_hz:,} Hz. Calibrate on this board and clock."
        )
    return EnergyModel(file.name or "the user's own", file.event_nj.model_dump())


def model_text(model: EnergyModel, board: str, clock_hz: int) -> str:
    table = {"name": model.name, "board": board, "clock_hz": clock_hz, "event_nj": model.event_nj}
    return "# Nanojoules per event, for `mageec-energy measure --model`.\n" + tomli_w.dumps(table)
