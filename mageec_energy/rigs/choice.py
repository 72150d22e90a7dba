"""Choose between the emulator and the user's hardware, never silently."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mageec_energy.boards import Board, find_board
from mageec_energy.emulator.model_file import read_model
from mageec_energy.errors import InputError
from mageec_energy.probes.kinds import attached_probes
from mageec_energy.results import Source
from mageec_energy.rigs.base import DEFAULT_TIMEOUT_S, Rig
from mageec_energy.rigs.config import RigSettings, find_rig, load_rigs, real_rigs, rig_file
from mageec_energy.rigs.emulated import EmulatedRig
from mageec_energy.rigs.wired.rig import WiredRig, open_wired

_MODELLED = "Energy and time are modelled, not measured."


@contextmanager
def open_rig(
    board: Board,
    *,
    emulate: bool,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    announce: Callable[[str], None],
    names: Sequence[str] = (),
    erase_limit: int | None = None,
    several: bool = True,
    model_file: str | Path | None = None,
) -> Iterator[Rig]:
    """The rigs in `names`, or else all that have this board, or else the emulator.

    `announce` first hears one line that says which it is, and why.
    """
    if emulate and names:
        raise InputError("--emulate and --rig ask for different things. Give one of them.")
    if model_file is not None:
        if names:
            raise InputError(
                "--model is for the emulator, and --rig for a board. Give one of them."
            )
        modelled = EmulatedRig(board, timeout_s, read_model(Path(model_file), board))
        announce(f"Emulating {board.name} with the energy model in {model_file}. {_MODELLED}")
        yield modelled
        return
    chosen = {} if emulate else _wired_rigs(board, names)
    if not chosen:
        rig = EmulatedRig(board, timeout_s)
        why = "" if emulate else f", since {_why_no_rig()} and {_why_no_probe()}"
        announce(f"Emulating {board.name}{why}. {_MODELLED}")
        yield rig
        return
    if len(chosen) > 1 and not several:
        raise InputError(f"This needs one rig. Give --rig one of: {', '.join(chosen)}.")
    if erase_limit is not None:
        if erase_limit < 1:
            raise InputError(f"An erase limit cannot be {erase_limit}. Give 1 or more.")
        limit = {"erase_limit": erase_limit}
        chosen = {name: settings.model_copy(update=limit) for name, settings in chosen.items()}
    with open_wired(chosen, timeout_s, announce) as wired:
        announce(_introduction(board, wired))
        yield wired


def _wired_rigs(board: Board, names: Sequence[str]) -> dict[str, RigSettings]:
    """Empty only if there is no sign of any hardware."""
    rigs = dict(map(find_rig, names)) or real_rigs()
    fitting = {name: rig for name, rig in rigs.items() if find_board(rig.board) == board}
    if rigs and (not fitting or (names and fitting != rigs)):
        others = ", ".join(
            f"'{name}' has {rigs[name].board}" for name in rigs if name not in fitting
        )
        raise InputError(
            f"In {rig_file()}, rig {others}, not {board.name}. Change --board, add a rig with "
            "`mageec-energy setup`, or add --emulate."
        )
    if not rigs and (probes := attached_probes()):
        raise InputError(
            f"A probe is attached ({probes[0].description}), but no rig has it. Run "
            "`mageec-energy setup` to measure with it, or add --emulate."
        )
    return fitting


def _why_no_rig() -> str:
    return "--rig does not name the virtual rig" if load_rigs() else "no rig is configured"


def _why_no_probe() -> str:
    from mageec_energy.probes.mageec.bus import NoLibusbError, find_links  # loads pyusb

    try:
        find_links()
    except NoLibusbError:
        return "no probe can be seen (libusb is missing; `mageec-energy doctor` has the fix)"
    return "no probe is attached"


def _introduction(board: Board, rig: WiredRig) -> str:
    links = [station.link for station in rig.stations]
    rigs = ", ".join(
        f"'{link.name}' ({link.settings.probe.kind} probe, {link.flasher_kind})" for link in links
    )
    where = f"rig{'s' * (len(links) > 1)} {rigs}"
    if rig.source is Source.MODEL:
        return f"Simulating {board.name} on virtual {where}. {_MODELLED}"
    return f"Measuring {board.name} on {where}."
