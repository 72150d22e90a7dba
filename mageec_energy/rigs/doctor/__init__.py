"""Check everything between this program and a measured joule, and name each fix."""

from collections.abc import Iterator

from mageec_energy.boards import find_board
from mageec_energy.errors import InputError
from mageec_energy.rigs.config import find_rig, load_rigs, rig_file
from mageec_energy.rigs.doctor.finding import Finding, Verdict
from mageec_energy.rigs.doctor.host import check_attached, check_compiler, check_usb, udev_rule

__all__ = ["Finding", "Verdict", "diagnose", "udev_rule"]


def diagnose(rig_name: str | None = None, flash: bool = True) -> Iterator[Finding]:
    """Check this machine, then each configured rig or only `rig_name`.

    With `flash`, a test program replaces whatever is on each rig's target.
    """
    chosen = dict([find_rig(rig_name)]) if rig_name else None
    try:
        rigs = chosen or load_rigs()
    except InputError as error:
        rigs, file_finding = {}, Finding("rig file", Verdict.FAILED, str(error))
    else:
        listed = f"{rig_file()} has {', '.join(load_rigs())}."
        file_finding = Finding("rig file", Verdict.OK, listed if rigs else "No rig is configured.")
    compiler = check_compiler([find_board(rig.board) for rig in rigs.values()])
    yield compiler
    any_real = not all(rig.virtual for rig in rigs.values())
    yield check_usb(needed=any_real)
    yield file_finding
    if not (any_real or chosen) and file_finding.verdict is Verdict.OK:
        yield from check_attached()
    why_not_flash = None
    if not flash:
        why_not_flash = "flashing is turned off"
    elif compiler.verdict is Verdict.FAILED:
        why_not_flash = "it needs the compiler"
    for name, rig in rigs.items():
        from mageec_energy.rigs.doctor.rig import check_rig  # loads the emulator

        yield from check_rig(name, rig, why_not_flash)
