"""The rig file: which board, debugger and probe make up each wired rig."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

import pydantic

from mageec_energy import paths
from mageec_energy.boards import Board, board_file, find_board
from mageec_energy.errors import InputError
from mageec_energy.probes.kinds import AnyProbeSettings
from mageec_energy.probes.settings import ProbeSettings
from mageec_energy.tomlfile import Table, read_toml

_NAME, _NAME_RULE = re.compile(r"\w[\w-]{0,63}"), "1 to 64 letters, digits, '_' or '-'"
_Text = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, min_length=1)]


class RigSettings(Table):
    """One `[rigs.NAME]` table."""

    board: _Text
    debugger_serial: _Text | None = None  # None: the only debugger attached
    flasher: Literal["pyocd", "openocd"] | None = None  # None: the board's usual one
    # None: stop short of the chip's rating.
    erase_limit: Annotated[int, pydantic.Field(gt=0, strict=True)] | None = None
    # Simulated, for rehearsals. It is used only where it is named.
    virtual: bool = False
    probe: AnyProbeSettings

    @pydantic.field_validator("board")
    @classmethod
    def _check_board(cls, given: str) -> str:
        if path := board_file(given):
            given = str(rig_file().resolve().parent / path)
        try:
            board = find_board(given)
        except InputError as error:
            raise ValueError(str(error).removesuffix(".")) from error
        return given if path else board.name

    @pydantic.field_validator("flasher", mode="before")
    @classmethod
    def _read_flasher(cls, given: object) -> object:
        return given.strip().lower() if isinstance(given, str) else given

    @pydantic.model_validator(mode="after")
    def _check_supply(self) -> Self:
        if problem := _overvoltage(self.probe, find_board(self.board)):
            raise ValueError(problem)
        return self

    @pydantic.model_validator(mode="after")
    def _check_virtual(self) -> Self:
        # OpenOCD, or the driver of any other probe, would reach real hardware.
        parts = self.board, self.probe.kind, self.flasher or "pyocd"
        if self.virtual and parts != ("stm32f0", "mageec", "pyocd"):
            raise ValueError("the virtual rig is an stm32f0 with a mageec probe, flashed by pyocd")
        return self

    def claims(self) -> set[str]:
        """What no second rig may use."""
        return self.probe.claims() | {f"the debugger {(self.debugger_serial or '').upper()}"}


class RigFile(Table):
    rigs: dict[str, RigSettings] = pydantic.Field(default_factory=dict)

    @pydantic.model_validator(mode="after")
    def _check_rigs_are_apart(self) -> Self:
        several = sum(not rig.virtual for rig in self.rigs.values()) > 1
        owners: dict[str, str] = {}
        for name, rig in self.rigs.items():
            if not _NAME.fullmatch(name):
                raise ValueError(f"the rig name {name!r} must be {_NAME_RULE}")
            # An ST-Link V1 is told from the others by its USB id.
            is_v1 = find_board(rig.board).debugger == "stlink-v1"
            if rig.debugger_serial is None and several and not is_v1:
                raise ValueError(
                    f"rigs.{name}.debugger_serial is needed once there are several rigs, so that "
                    "the right board is flashed; `mageec-energy doctor` lists the debuggers"
                )
            for part in sorted(rig.claims()):
                if (owner := owners.setdefault(part, name)) != name:
                    raise ValueError(
                        f"rigs '{owner}' and '{name}' both use {part}; give each rig its own"
                    )
        return self


def check_supply(probe: ProbeSettings, board: str | None) -> None:
    """For a probe used outside a rig: its voltage must suit `board`, and any rig it may be in."""
    if probe.supplied_v() is None:
        return
    if board is None:
        raise InputError(
            "Nothing was powered: supply_v must be checked against a board's rating. Give --board."
        )
    boards = {"": board} | {
        f" (it may be wired to rig '{name}')": rig.board
        for name, rig in load_rigs().items()
        if _may_be_one_unit(probe, rig.probe)
    }
    for why, name in boards.items():
        if problem := _overvoltage(probe, find_board(name)):
            raise InputError(f"Nothing was powered: {problem}{why}.")


def _may_be_one_unit(one: ProbeSettings, other: ProbeSettings) -> bool:
    """Only serials tell units apart, since a port can have several names."""
    first, second = (str(probe.describe().get("serial", "")).upper() for probe in (one, other))
    return one.kind == other.kind and (first == second or not (first and second))


def _overvoltage(probe: ProbeSettings, board: Board) -> str | None:
    if (supplied_v := probe.supplied_v() or 0) <= board.max_supply_v:
        return None
    return (
        f"the probe would supply {supplied_v:g} V, but the {board.chip} is rated for "
        f"{board.max_supply_v:g} V; lower the probe's supply_v"
    )


def check_rig_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a rig. Use {_NAME_RULE}.")
    return name


def rig_file() -> Path:
    return paths.config_dir() / "rigs.toml"


def load_rigs() -> dict[str, RigSettings]:
    """The configured rigs by name. Without a rig file there are none."""
    return read_toml(rig_file(), RigFile).rigs if rig_file().exists() else {}


def real_rigs() -> dict[str, RigSettings]:
    return {name: rig for name, rig in load_rigs().items() if not rig.virtual}


def find_rig(name: str | None = None) -> tuple[str, RigSettings]:
    """The rig called `name`, or with no name the only real one."""
    rigs = load_rigs()
    if not rigs:
        raise InputError(f"No rig is configured in {rig_file()}. Run `mageec-energy setup`.")
    if name is None and len(real := real_rigs()) == 1:
        (name,) = real
    if name is None or name not in rigs:
        problem = "There is no single real rig" if name is None else f"There is no rig '{name}'"
        raise InputError(f"{problem} in {rig_file()}. Give --rig one of: {', '.join(rigs)}.")
    return name, rigs[name]
