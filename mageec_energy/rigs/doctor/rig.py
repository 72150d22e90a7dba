"""Checks of one rig, in the order in which each needs the one before."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from mageec_energy.boards import find_board
from mageec_energy.errors import MageecError, ReadingError
from mageec_energy.flashing.advice import AdvisedError
from mageec_energy.flashing.choice import choose_flasher
from mageec_energy.probes.base import Reading
from mageec_energy.probes.settings import ProbeSettings
from mageec_energy.rigs import debuggers
from mageec_energy.rigs.config import RigSettings
from mageec_energy.rigs.doctor.finding import Finding, Verdict
from mageec_energy.rigs.virtual import rehearsing
from mageec_energy.rigs.wired.link import Link
from mageec_energy.rigs.wired.rig import WiredRig, open_wired

_SAMPLE_S = 0.1


def check_rig(name: str, settings: RigSettings, why_not_flash: str | None) -> Iterator[Finding]:
    label = "Simulated: " if settings.virtual else ""
    with rehearsing(settings.virtual):
        for finding in _findings(name, settings, why_not_flash):
            yield replace(finding, rig=name, message=label + finding.message)


def _findings(name: str, settings: RigSettings, why_not_flash: str | None) -> Iterator[Finding]:
    try:
        idle = _sample(settings.probe)
    except MageecError as error:
        yield Finding("probe", Verdict.FAILED, str(error))
        yield _listed(settings)
        for check in ("wiring", "range"):
            yield Finding(check, Verdict.SKIPPED, "It needs the probe.")
        return
    yield Finding("probe", Verdict.OK, f"The {settings.probe.kind} probe answers.")
    working = None
    with ExitStack() as stack:
        try:
            rig = stack.enter_context(open_wired({name: settings}))
        except MageecError as error:
            yield Finding("debugger", Verdict.FAILED, _cause(error))
            yield Finding("wiring", Verdict.SKIPPED, "It needs the debugger.")
        else:
            yield _connected(rig.stations[0].link)
            finding, working = _check_wiring(rig, why_not_flash)
            yield finding
    yield _check_range(settings.probe, working or idle, at_work=working is not None)


def _sample(settings: ProbeSettings) -> Reading | ReadingError:
    """A probe that answers with a bad reading is there; the fault is in its range."""
    with settings.open() as probe:
        try:
            return probe.sample(max(_SAMPLE_S, probe.min_window_s))
        except ReadingError as error:
            return error


def _listed(settings: RigSettings) -> Finding:
    """Without the probe, which may be what powers the chip, the debugger is only looked for."""
    board, wanted = find_board(settings.board), settings.debugger_serial
    try:
        flasher = choose_flasher(board, settings.flasher)
    except MageecError as error:
        return Finding("debugger", Verdict.FAILED, str(error))
    serials = debuggers.attached_debuggers()
    attached = f"Attached: {', '.join(serials) or 'none'}."
    found = any(serial.upper() == (wanted or serial).upper() for serial in serials)
    if flasher == "pyocd" and not found:  # OpenOCD reaches debuggers that this list lacks
        missing = f"{wanted or 'An ST-Link'} was not found. {attached} Check the board's USB cable."
        return Finding("debugger", Verdict.FAILED, missing)
    return Finding("debugger", Verdict.SKIPPED, f"Connecting needs the probe. {attached}")


def _connected(link: Link) -> Finding:
    wear = link.wear
    found = (
        f"{link.flasher_kind} reaches the {link.board.chip} {wear.chip_id}, which has had "
        f"{wear.erases:,} of its {wear.limit:,} erases."
    )
    if wear.erases >= wear.limit:
        return Finding("debugger", Verdict.FAILED, f"{found} Raise the rig's erase_limit to go on.")
    return Finding("debugger", Verdict.OK, found)


def _check_wiring(rig: WiredRig, why_not_flash: str | None) -> tuple[Finding, Reading | None]:
    if why_not_flash:
        return Finding("wiring", Verdict.SKIPPED, f"Not checked: {why_not_flash}."), None
    try:
        (reading,) = rig.check_drift()
    except MageecError as error:
        return Finding("wiring", Verdict.FAILED, _cause(error)), None
    message = "A test program gave the right answer, and trigger pulses of the right length."
    return Finding("wiring", Verdict.OK, message), reading


def _check_range(
    settings: ProbeSettings, reading: Reading | ReadingError, at_work: bool
) -> Finding:
    if isinstance(reading, ReadingError):
        return Finding("range", Verdict.FAILED, str(reading))
    found = (
        f"{reading.mean_current_a * 1e3:.3g} mA at {reading.mean_voltage_v:.3g} V with "
        f"{'the test program' if at_work else 'whatever the target was running'}."
    )
    advice = settings.range_advice(reading)
    return Finding("range", Verdict.WARNING if advice else Verdict.OK, " ".join([found, *advice]))


def _cause(error: MageecError) -> str:
    return error.problem if isinstance(error, AdvisedError) else str(error)
