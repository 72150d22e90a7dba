"""One chip behind a flasher: who it is, what it holds, and where it stopped."""

import struct
from dataclasses import dataclass
from itertools import groupby

from mageec_energy.boards import FLASH_BASE, Board
from mageec_energy.errors import DeviceError, InputError
from mageec_energy.flashing.base import DHCSR, MONITORS_DEBUGGER, S_HALT, S_LOCKUP, Flasher
from mageec_energy.flashing.wear import Wear

_CPUID = 0xE000_ED00
_CORES = {0xC20: "cortex-m0", 0xC60: "cortex-m0plus", 0xC23: "cortex-m3", 0xC24: "cortex-m4"}
_HARD_FAULT = 3
# The stock firmware's USB name, 46 KiB into versions 10 and 14; and firmware/probe/main.c's.
_MONITOR_NAMES = (b"Medium speed energy monitor", b"mageec-energy probe firmware")
_MONITOR_BYTES = 64 * 1024


@dataclass(frozen=True)
class Position:
    """Where a core was when it was halted."""

    pc: int
    sp: int
    # In the HardFault handler, or locked up by a fault that it could not take.
    faulted: bool


class Chip:
    def __init__(self, flasher: Flasher, board: Board) -> None:
        self.flasher, self._board = flasher, board
        self._loaded = b""

    def identify(self) -> str:
        """The chip's unique id, once it has proved to be of the kind that the board describes."""
        board, family = self._board, self._board.family
        self.flasher.reset_and_halt()  # the bus of a sleeping chip reads as rubbish
        core = _CORES.get(self._word(_CPUID) >> 4 & 0xFFF, "core of another kind")
        if core != board.core:
            raise self._wrong_chip(f"a {core}, not a {board.core}")
        device_id = self._word(family.dbgmcu_idcode) & 0xFFF
        # 0 says nothing: the register's block may have no clock.
        if board.device_ids and device_id not in (0, *board.device_ids):
            raise self._wrong_chip(f"the device id {device_id:#x}, not {board.device_ids[0]:#x}")
        size_at = family.flash_size_halfword
        flash_kib = self._word(size_at & ~3) >> 8 * (size_at & 3) & 0xFFFF
        if 1024 * flash_kib < board.flash_bytes:
            raise self._wrong_chip(f"{flash_kib} KiB of flash, not {board.flash_bytes // 1024}")
        return "".join(f"{self._word(at):08X}" for at in reversed(family.unique_id_words))

    def is_monitor(self) -> bool:
        """Whether this is the chip of a MAGEEC monitor, which is an STM32F4 Discovery too."""
        if self._board.runtime != "stm32f4":
            return False
        held = self.read(FLASH_BASE, min(_MONITOR_BYTES, self._board.flash_bytes))
        return any(name in held for name in _MONITOR_NAMES)

    def load(self, flash: bytes, wear: Wear) -> None:
        """Write the sectors that differ from `flash`, and read everything back."""
        if flash == self._loaded:
            return
        self._loaded = b""
        # The loader expects the reset clock, and no running program.
        self.flasher.reset_and_halt()
        sectors, held = self._board.sectors(len(flash)), self.read(FLASH_BASE, len(flash))
        changed = [number for number, part in enumerate(sectors) if held[part] != flash[part]]
        if changed:
            wear.spend(changed)
            for _, run in groupby(enumerate(changed), lambda pair: pair[1] - pair[0]):
                parts = [sectors[number] for _, number in run]
                start, stop = parts[0].start, parts[-1].stop
                self.flasher.program(FLASH_BASE + start, flash[start:stop])
            # The reset also empties the flash's read buffers.
            self.flasher.reset_and_halt()
            if self.read(FLASH_BASE, len(flash)) != flash:
                raise DeviceError(
                    f"The flash of the {self._board.chip} does not hold what was written. Its "
                    "supply may sag while it writes (try a smaller shunt), or it may be "
                    "write-protected or worn out, or the board's sector_bytes may be too small."
                )
        self._loaded = flash

    def hold(self) -> None:
        """Stop before the image's first instruction, with the trigger pin driven low."""
        self.flasher.reset_and_halt()
        entry = int.from_bytes(self._loaded[4:8], "little") & ~1
        if (pc := self.flasher.register("pc")) != entry:
            raise DeviceError(
                f"After a reset the {self._board.chip} starts at {pc:#010x}, not at the image's "
                f"{entry:#010x}. Check that BOOT0 is low, then switch the board off and on."
            )
        board = self._board
        for address, mask, value in board.family.before_release(
            board.trigger_port, board.trigger_bit
        ):
            self.flasher.write(address, [self._word(address) & ~mask | value])

    def is_stopped(self) -> bool:
        """Whether the core has halted at a breakpoint, or locked up."""
        return bool(self._word(DHCSR) & (S_HALT | S_LOCKUP))

    def halt(self) -> Position:
        locked_up = bool(self._word(DHCSR) & S_LOCKUP)  # halting clears it
        self.flasher.halt()
        pc, sp, xpsr = map(self.flasher.register, ("pc", "sp", "xpsr"))
        return Position(pc, sp, locked_up or xpsr & 0x1FF == _HARD_FAULT)

    def read(self, address: int, size: int) -> bytes:
        words = self.flasher.read(address, -(-size // 4))
        return struct.pack(f"<{len(words)}I", *words)[:size]

    def write(self, address: int, data: bytes) -> None:
        self.flasher.write(address, struct.unpack(f"<{len(data) // 4}I", data))

    def _word(self, address: int) -> int:
        return self.flasher.read(address, 1)[0]

    def _wrong_chip(self, found: str) -> InputError:
        return InputError(
            f"The debugger's chip has {found}, so it is no {self._board.chip}. Nothing was "
            f"flashed. Correct the rig's board or debugger_serial. {MONITORS_DEBUGGER}"
        )
