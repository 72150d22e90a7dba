"""One description per board: core, memory, clock, trigger pin and flashing."""

import re
from functools import cache
from itertools import chain, repeat
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from mageec_energy.boards.families import FAMILIES, Family
from mageec_energy.errors import InputError
from mageec_energy.tomlfile import Table, read_toml

# Every STM32 has its flash and its main RAM here.
FLASH_BASE = 0x0800_0000
RAM_BASE = 0x2000_0000

_DEBUG_PINS = ("PA13", "PA14")
# These name one chip, so a board with another chip does not inherit them.
_CHIP_KEYS = ("device_ids", "emulated", "pyocd_target", "rated_erases")

_Bytes = Annotated[int, Field(ge=1024, le=16 << 20, multiple_of=8)]


class Board(Table):
    # The bundled board that supplies every key not given.
    base: str | None = Field(default=None, exclude=True)
    name: str = Field(min_length=1, max_length=64)
    description: str = ""
    chip: str
    # What DBGMCU_IDCODE's DEV_ID may read. With none, it is not checked.
    device_ids: tuple[Annotated[int, Field(gt=0, le=0xFFF)], ...] = ()
    core: Literal["cortex-m0", "cortex-m0plus", "cortex-m3", "cortex-m4"]
    fpu: Literal["none", "fpv4-sp-d16"] = "none"
    # Names the clock and pin set-up in firmware/runtime/chips.
    runtime: Literal["stm32f0", "stm32l0", "stm32f1", "stm32f4"]
    clock_hz: int
    flash_bytes: _Bytes
    ram_bytes: _Bytes
    trigger_pin: str
    max_supply_v: float = Field(gt=0, le=3.6)
    # Whether the emulator and its energy model describe this board.
    emulated: bool = False
    # The units in which flash is erased, from its start. The last size repeats.
    sector_bytes: tuple[_Bytes, ...] = Field(min_length=1)
    rated_erases: int = Field(gt=0)
    debugger: Literal["stlink", "stlink-v1"] = "stlink"
    pyocd_target: str | None = Field(default=None, pattern=r"^[\w-]+$")
    openocd_target: str = Field(pattern=r"^[\w/-]+\.cfg$")

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _inherit(cls, given: Any, validate: Any) -> Any:
        if isinstance(given, dict):
            keys = {key.lower().replace("-", "_") for key in given}
            for base in (value for key, value in given.items() if key.lower() == "base"):
                try:
                    inherited = _bundled(str(base)).model_dump(exclude={"name", "description"})
                except InputError as error:
                    raise ValueError(f"base: {error}".removesuffix(".")) from error
                dropped = keys | set(_CHIP_KEYS if "chip" in keys else ())
                return validate({k: v for k, v in inherited.items() if k not in dropped} | given)
        return validate(given)

    @pydantic.field_validator("trigger_pin")
    @classmethod
    def _check_pin(cls, given: str) -> str:
        pin = given.strip().upper()
        if not re.fullmatch(r"P[A-H]([0-9]|1[0-5])", pin) or pin in _DEBUG_PINS:
            raise ValueError(
                f"{given!r} cannot be the trigger; give a pin from PA0 to PH15, other than the "
                f"debugger's {' and '.join(_DEBUG_PINS)}"
            )
        return pin

    @pydantic.model_validator(mode="after")
    def _check_runtime(self) -> Self:
        if self.clock_hz != self.family.clock_hz:
            raise ValueError(f"the {self.runtime} runtime needs clock_hz = {self.family.clock_hz}")
        if self.fpu != "none" and self.core != "cortex-m4":
            raise ValueError(f'a {self.core} has no FPU; set fpu = "none"')
        modelled = self.runtime == "stm32f0" and self.core == "cortex-m0" and self.trigger_port < 6
        if self.emulated and not modelled:
            raise ValueError("only an STM32F0 with its trigger on ports A to F can be emulated")
        return self

    @property
    def family(self) -> Family:
        return FAMILIES[self.runtime]

    @property
    def cpu_flags(self) -> tuple[str, ...]:
        floats = () if self.fpu == "none" else (f"-mfpu={self.fpu}", "-mfloat-abi=hard")
        return (f"-mcpu={self.core}", "-mthumb", *floats)

    @property
    def trigger_port(self) -> int:
        """0 for port A, 1 for port B, and so on."""
        return ord(self.trigger_pin[1]) - ord("A")

    @property
    def trigger_bit(self) -> int:
        return int(self.trigger_pin[2:])

    def sectors(self, image_bytes: int) -> list[slice]:
        """The erase units that an image of this size touches, as offsets into flash."""
        sizes, start, found = chain(self.sector_bytes, repeat(self.sector_bytes[-1])), 0, []
        while start < image_bytes:
            found.append(slice(start, start := start + next(sizes)))
        return found


@cache
def known_boards() -> tuple[Board, ...]:
    return tuple(read_toml(path, Board) for path in sorted(Path(__file__).parent.glob("*.toml")))


def board_file(name: str) -> Path | None:
    """The user's own file, if that is what `name` stands for."""
    return Path(name).expanduser() if name.lower().endswith(".toml") else None


def find_board(name: str) -> Board:
    """A bundled board by its name, or the user's own by the path of its .toml file."""
    if path := board_file(name):
        return read_toml(path, Board)
    return _bundled(name, ", or give the path of a .toml file that describes another")


def _bundled(name: str, alternative: str = "") -> Board:
    boards = {board.name: board for board in known_boards()}
    wanted = name.strip().lower().removesuffix("discovery").rstrip("-_")
    if wanted not in boards:
        raise InputError(
            f"Unknown board '{name}'. The boards are {', '.join(boards)}{alternative}."
        )
    return boards[wanted]
