"""Measure an image that has no harness of ours, between its own trigger edges."""

from mageec_energy.boards import FLASH_BASE
from mageec_energy.errors import DeviceError, InputError, ReadingError, TriggerTimeoutError
from mageec_energy.flashing.chip import Position
from mageec_energy.probes.base import Reading
from mageec_energy.results import Status
from mageec_energy.rigs.base import Outcome
from mageec_energy.rigs.wired.harness import fault_at
from mageec_energy.rigs.wired.link import Link
from mageec_energy.rigs.wired.windows import ATTEMPTS
from mageec_energy.toolchain.image import Image

_SELF_BRANCH = b"\xfe\xe7"
_POLL_S = 0.01


def measure_foreign(link: Link, image: Image, timeout_s: float) -> Reading | Outcome:
    """A reading, or why there is none. A timeout is not tried again, since it takes so long."""
    if not any(image.flash[:8]):
        raise InputError(
            f"The image has no vector table at {FLASH_BASE:#010x}, so it cannot start by itself, "
            "and flashing it would wipe any boot loader there. Link it at that address."
        )
    for _ in range(ATTEMPTS):
        try:
            result, position = _run(link, image, timeout_s)
        except ReadingError as error:  # the link has tried again already
            return Outcome(Status.BAD_READING, str(error))
        if position and position.faulted:
            return fault_at(image, position.pc, position.sp)
        if isinstance(result, Reading):
            return result
        if isinstance(result, TriggerTimeoutError):
            if position and not _has_ended(image, position.pc):
                place = image.describe(position.pc)
                return Outcome(Status.TIMEOUT, f"still running at {place}. {result}")
            break
    return Outcome(Status.BAD_READING, str(result))


def _run(
    link: Link, image: Image, timeout_s: float
) -> tuple[Reading | ReadingError, Position | None]:
    """Firmware may end asleep, out of a debugger's reach, and that does not spoil its window.

    A board that loses power is out of reach too, and ends its window early. It takes a second
    run to tell them apart.
    """
    for _ in range(2):
        result, position = link.run(image, lambda: _run_once(link, timeout_s))
        if link.is_connected:
            break
    return result, position


def _run_once(link: Link, timeout_s: float) -> tuple[Reading | ReadingError, Position | None]:
    link.chip.hold()
    link.probe.arm()
    started_s = link.host.monotonic()
    link.chip.flasher.release()
    result: Reading | ReadingError
    try:
        result = link.probe.wait(timeout_s)
    except ReadingError as error:
        result = error
    try:
        link.chip.flasher.attach()
        position = link.chip.halt()
    except DeviceError:
        link.disconnect()
        return result, None
    if position.faulted and _ends_at_breakpoint(link, link.host.monotonic() - started_s):
        return result, None
    return result, position


def _ends_at_breakpoint(link: Link, within_s: float) -> bool:
    """With debug off a BKPT is a HardFault, so only a run with debug on can tell them apart."""
    link.chip.hold()
    link.chip.flasher.resume()
    deadline_s = link.host.monotonic() + 1.5 * within_s
    while not (stopped := link.chip.is_stopped()) and link.host.monotonic() < deadline_s:
        link.pause(_POLL_S)
    return stopped and not link.chip.halt().faulted


def _has_ended(image: Image, pc: int) -> bool:
    return image.flash[pc - FLASH_BASE :].startswith(_SELF_BRANCH)
