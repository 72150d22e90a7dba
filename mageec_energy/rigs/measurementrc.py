"""Read a board's probe settings from pyenergy's ~/.measurementrc."""

import json
import re
from pathlib import Path
from typing import Any

from mageec_energy.errors import InputError
from mageec_energy.probes.mageec import MageecSettings
from mageec_energy.tomlfile import MAX_BYTES, check_table

_KEYS = ("energy-monitor", "trigger-pin", "measurement-point", "resistor")
_OUR_KEYS = {
    "serial": "energy-monitor",
    "trigger_pin": "trigger-pin",
    r"points(\.\d+(\.point)?)?": "measurement-point",
    r"points\.\d+\.shunt_ohm": "resistor",
}


def default_measurementrc() -> Path:
    return Path.home() / ".measurementrc"


def read_measurementrc(path: Path, board: str) -> MageecSettings:
    """The entry for `board`, such as "stm32f0". Entries for other platforms are not looked at."""
    platforms = _read_object(path.expanduser())
    names = [name for name in platforms if _plain(name).removesuffix("discovery") == board]
    if len(names) != 1:
        raise InputError(
            f"{path} needs one entry called {board}discovery; it has "
            f"{', '.join(map(repr, platforms)) or 'none'}. Choose another --board, or give the "
            "probe's settings as options."
        )
    origin = f"{path}, {names[0]}"
    given = platforms[names[0]] if isinstance(platforms[names[0]], dict) else {}
    entry = _refuse_repeats([(_plain(key), value) for key, value in given.items()], origin)
    if missing := [key for key in _KEYS if key not in entry]:
        raise InputError(f"{origin}: {', '.join(missing)} missing; it needs {', '.join(_KEYS)}.")
    serial, pin, points, shunts = (entry[key] for key in _KEYS)
    points, shunts = (one if isinstance(one, list) else [one] for one in (points, shunts))
    if len(points) != len(shunts):
        raise InputError(
            f"{origin}: measurement-point has {len(points)} values and resistor has "
            f"{len(shunts)}. Give one resistor for each point."
        )
    tables = [{"point": point, "shunt_ohm": ohm} for point, ohm in zip(points, shunts, strict=True)]
    probe = {"serial": serial, "trigger_pin": pin, "points": tables}
    try:
        return check_table(probe, MageecSettings, "")
    except InputError as error:
        raise InputError(origin + _in_pyenergy_terms(str(error))) from error


def _in_pyenergy_terms(message: str) -> str:
    for ours, theirs in _OUR_KEYS.items():
        message = re.sub(rf"(?<=[:;] ){ours}:", f"{theirs}:", message)
    return message


def _read_object(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES:,} bytes. Is it the right file?")
        content = json.loads(
            path.read_bytes(), object_pairs_hook=lambda pairs: _refuse_repeats(pairs, str(path))
        )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON in UTF-8: {error}. Correct it.") from error
    if not isinstance(content, dict):
        raise InputError(f'{path} must be one JSON object, like {{"stm32f0discovery": {{...}}}}.')
    return content


def _refuse_repeats(pairs: list[tuple[str, Any]], origin: str) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"{origin}: {key!r} is given twice. Remove one.")
        table[key] = value
    return table


def _plain(key: str) -> str:
    return key.strip().lower().replace("_", "-")
