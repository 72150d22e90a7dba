"""Put our firmware on the Discovery board that carries a MAGEEC shield, or put back what it had."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from mageec_energy.boards import FLASH_BASE, Board, find_board
from mageec_energy.errors import DeviceError, InputError, ToolError
from mageec_energy.files import write_atomically
from mageec_energy.flashing.chip import Chip
from mageec_energy.flashing.choice import choose_flasher, open_flasher
from mageec_energy.flashing.host import current_host
from mageec_energy.flashing.wear import Wear
from mageec_energy.probes.mageec_serial.image import build_firmware
from mageec_energy.rigs import debuggers
from mageec_energy.rigs.config import real_rigs, rig_file
from mageec_energy.toolchain.image import read_image

STOCK_BY_HAND = (
    "take firmware/energy_monitor from github.com/jpallister/stm32f4-energy-monitor, unplug the "
    'other boards, and run: openocd -f board/stm32f4discovery.cfg -c "program energy_monitor '
    'verify reset exit"'
)
_BOARD = "stm32f4"


@dataclass(frozen=True)
class Flashed:
    debugger_serial: str
    chip_id: str
    # Holds what the firmware replaced. None once that has been put back.
    backup: Path | None


def probe_debugger(serial: str | None = None) -> str:
    """`serial`, or else the one attached debugger that no rig uses. Never that of a target."""
    targets = {}
    for name, rig in real_rigs().items():
        if find_board(rig.board).debugger == "stlink-v1":
            continue  # it is another USB device than the shield's debugger
        if rig.debugger_serial is None:
            raise InputError(
                f"Rig '{name}' has no debugger_serial, so any debugger may be its target's. "
                f"Nothing was flashed. Give it one in {rig_file()}; {_attached()}."
            )
        targets[rig.debugger_serial.upper()] = name
    if not (serial := (serial or "").strip()):
        free = [one for one in debuggers.attached_debuggers() if one.upper() not in targets]
        if len(free) > 1:
            raise InputError(
                f"Give --debugger the serial of the shield's board: {', '.join(free)}."
            )
        if not free:
            raise DeviceError(
                f"No debugger that is not a rig's target was found; {_attached()}. Plug in the "
                "mini-USB cable of the board that carries the shield."
            )
        (serial,) = free
    if owner := targets.get(serial.upper()):
        raise InputError(
            f"Debugger {serial} leads to the target of rig '{owner}', so nothing was flashed. Give "
            "--debugger the serial of the board that carries the shield."
        )
    return serial


def install_firmware(serial: str | None = None, flasher: str | None = None) -> Flashed:
    """Build and flash firmware/probe/, having saved the sectors that it replaces."""
    serial, board = probe_debugger(serial), find_board(_BOARD)
    with tempfile.TemporaryDirectory(prefix="mageec-") as folder:
        flash = read_image(build_firmware(Path(folder) / "probe.elf"), board).flash
    with _connected(board, serial, flasher) as (chip, wear):
        backup = _backup_path(wear.chip_id)
        # A second install finds our firmware there, or half of it, and must keep the first copy.
        if not backup.exists():
            _save(backup, chip.read(FLASH_BASE, board.sectors(len(flash))[-1].stop))
        chip.load(flash, wear)
    return Flashed(serial, wear.chip_id, backup)


def restore_firmware(serial: str | None = None, flasher: str | None = None) -> Flashed:
    """Put back what `install_firmware` replaced on this chip."""
    serial, board = probe_debugger(serial), find_board(_BOARD)
    with _connected(board, serial, flasher) as (chip, wear):
        backup = _backup_path(wear.chip_id)
        saved = backup.read_bytes() if backup.is_file() else b""
        if not saved or board.sectors(len(saved))[-1].stop != len(saved):
            raise InputError(
                f"{backup} is missing or cut short, so there is nothing to put back. For the "
                f"stock firmware, {STOCK_BY_HAND}"
            )
        chip.load(saved, wear)
        backup.replace(backup.with_suffix(".restored"))  # the next install saves afresh
    return Flashed(serial, wear.chip_id, None)


@contextmanager
def _connected(board: Board, serial: str, wanted: str | None) -> Iterator[tuple[Chip, Wear]]:
    """Unless the debugger is lost, the chip is left running whatever it then holds."""
    with closing(open_flasher(choose_flasher(board, wanted), board, serial, False)) as flasher:
        chip = Chip(flasher, board)
        try:
            chip_id = _identify(chip, board, serial)
            folder = current_host().state_dir() / "wear"
            with closing(Wear(folder, chip_id, board.rated_erases)) as wear:
                yield chip, wear
        except (InputError, ToolError):
            flasher.release()
            raise
        flasher.reset_and_halt()
        flasher.release()


def _identify(chip: Chip, board: Board, serial: str) -> str:
    try:
        return chip.identify()
    except InputError as error:
        raise InputError(
            f"The chip behind debugger {serial} is no {board.chip}, so nothing was flashed. Give "
            "--debugger the serial of the board that carries the shield."
        ) from error


def _backup_path(chip_id: str) -> Path:
    return current_host().state_dir() / "probe-firmware" / f"{chip_id}.bin"


def _save(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    except OSError as error:
        raise ToolError(
            f"Cannot save the present firmware as {path}: {error.strerror}. Nothing was flashed."
        ) from error


def _attached() -> str:
    return f"attached: {', '.join(debuggers.attached_debuggers()) or 'none'}"
