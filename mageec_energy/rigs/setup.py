"""Describe a rig, and add it to the rig file without losing what is there."""

import os
import shutil
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from mageec_energy.boards import board_file, find_board
from mageec_energy.errors import InputError
from mageec_energy.flashing.base import MONITORS_DEBUGGER
from mageec_energy.probes.kinds import probe_settings
from mageec_energy.rigs import debuggers
from mageec_energy.rigs.config import RigFile, RigSettings, load_rigs, rig_file
from mageec_energy.rigs.measurementrc import read_measurementrc
from mageec_energy.rigs.virtual import rehearsing
from mageec_energy.tomlfile import check_table


def describe_rig(
    name: str,
    board: str,
    probe: dict[str, Any],
    measurementrc: Path | None = None,
    debugger_serial: str | None = None,
    flasher: str | None = None,
    erase_limit: int | None = None,
    virtual: bool = False,
) -> RigSettings:
    """Complete a rig from `measurementrc`, then from what is attached where only one thing is."""
    board_name = find_board(board).name
    if measurementrc is not None:
        probe = read_measurementrc(measurementrc, board_name).describe() | probe
    if virtual:
        probe = {"kind": "mageec"} | probe
    with rehearsing(virtual):
        debugger_serial = debugger_serial or _only_free_debugger(name, board)
        probe_found = probe_settings(probe, "The options")
    table = {
        "board": str(path.resolve()) if (path := board_file(board)) else board,
        "debugger_serial": debugger_serial,
        "flasher": flasher,
        "erase_limit": erase_limit,
        "virtual": virtual,
        "probe": probe_found,
    }
    return check_table(table, RigSettings, "The options")


def _only_free_debugger(rig_name: str, board: str) -> str | None:
    if len(free := free_debuggers(rig_name, board)) > 1:
        raise InputError(
            f"Several debuggers are attached. Give --debugger one of: {', '.join(free)}. "
            + MONITORS_DEBUGGER
        )
    return free[0] if free else None


def free_debuggers(rig_name: str, board: str) -> list[str]:
    """The serials of attached debuggers that can be the board's, and that no other rig uses."""
    if find_board(board).debugger == "stlink-v1":
        return []  # it is never listed, so any that is belongs to something else
    rigs = [rig for name, rig in load_rigs().items() if name != rig_name]
    taken = {(rig.debugger_serial or "").upper() for rig in rigs}
    return [serial for serial in debuggers.attached_debuggers() if serial.upper() not in taken]


def add_rig(name: str, rig: RigSettings, replace: bool = False) -> Path | None:
    """Save `rig`. Nothing changes unless the whole file would be valid.

    A new rig is appended, which keeps comments. Where the file has to be written anew, as for
    `replace`, the old one is copied first and the copy's path is returned.
    """
    path = rig_file().resolve()
    # Creating the draft exclusively also keeps a second `setup` from overwriting this one's rig.
    draft = path.with_name(path.name + ".new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
        try:
            return _write_with(name, rig, replace, draft, path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        if isinstance(error, FileExistsError) and draft.exists():
            raise InputError(f"Another setup is running. If not, delete {draft}.") from error
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _write_with(name: str, rig: RigSettings, replace: bool, draft: Path, path: Path) -> Path | None:
    rigs = load_rigs()
    if rigs.get(name) == rig:
        draft.unlink()
        return None
    if name in rigs and not replace:
        raise InputError(f"{path} already has a rig '{name}'. Give another --name, or --replace.")
    wanted = check_table({"rigs": rigs | {name: rig}}, RigFile, f"Cannot add '{name}' to {path}")
    backup = None
    old_text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    text = f"{old_text}\n{_as_toml(RigFile(rigs={name: rig}))}".lstrip("\n")
    if not _reads_as(text, wanted):
        text, backup = _as_toml(wanted), _back_up(path)
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    return backup


def _as_toml(rigs: RigFile) -> str:
    real = {name: {"virtual"} for name, rig in rigs.rigs.items() if not rig.virtual}
    return tomli_w.dumps(rigs.model_dump(mode="json", exclude_none=True, exclude={"rigs": real}))


def _reads_as(text: str, wanted: RigFile) -> bool:
    with suppress(ValueError):
        return RigFile.model_validate(tomllib.loads(text)) == wanted
    return False


def _back_up(path: Path) -> Path:
    number = 1
    while (backup := path.with_name(f"{path.name}.{number}.bak")).exists():
        number += 1
    shutil.copy2(path, backup)
    return backup
