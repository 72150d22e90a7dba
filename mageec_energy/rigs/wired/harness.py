"""Run the harness on a chip, and learn through the debugger how it ended."""

from dataclasses import replace

from mageec_energy.boards import RAM_BASE
from mageec_energy.errors import ReadingError
from mageec_energy.results import Status
from mageec_energy.rigs.base import Outcome
from mageec_energy.rigs.checking import STACK_OVERFLOW, Answer, exit_failure
from mageec_energy.rigs.mailbox import MAILBOX_BYTES, Option, Reply, Request, State, mailbox_address
from mageec_energy.rigs.wired.link import Link
from mageec_energy.toolchain.image import Image

_POLL_S = (0.001, 0.05)  # the pause between polls grows from the first to the second
# For start-up, and for the debugger's own delays.
_GRACE_S = 0.1


def execute_on_board(link: Link, timeout_s: float, image: Image, request: Request) -> Answer:
    """One unmeasured run, with the debugger attached and the window's cycles counted."""
    request = replace(request, options=request.options | Option.COUNT_CYCLES)

    def run() -> Answer:
        submit(link, request)
        started_s = link.host.monotonic()
        link.chip.flasher.resume()
        answer = await_answer(link, image, request, started_s, timeout_s + _GRACE_S)
        return replace(answer, run_s=link.host.monotonic() - started_s)

    try:
        answer = link.run(image, run)
        # A failure counts against the build only if it is not down to a glitch.
        return link.run(image, run) if answer.failure else answer
    except ReadingError as error:
        return Answer(Outcome(Status.BAD_READING, str(error)))


def submit(link: Link, request: Request) -> None:
    """Reset and hold the chip, then leave the request. The flash loader has had RAM till now."""
    link.chip.hold()
    link.chip.write(mailbox_address(link.board), request.encode())


def await_answer(
    link: Link, image: Image, request: Request, started_s: float, limit_s: float
) -> Answer:
    pause_s = _POLL_S[0]
    while True:
        # Taken first, so that the last look at the mailbox comes after them.
        over = link.host.monotonic() - started_s > limit_s or link.chip.is_stopped()
        mailbox = link.chip.read(mailbox_address(link.board), MAILBOX_BYTES)
        reply = Reply.decode(mailbox)
        if reply.state in (State.DONE, State.EXITED, State.FAULT):
            return _answer(image, request, mailbox, reply)
        if over:
            return Answer(_unfinished(link, image, limit_s))
        link.pause(pause_s)
        pause_s = min(2 * pause_s, _POLL_S[1])


def fault_at(image: Image, pc: int, sp: int) -> Outcome:
    if sp < RAM_BASE:
        return Outcome(Status.FAULT, f"{STACK_OVERFLOW} on the board")
    return Outcome(Status.FAULT, f"HardFault on the board, at {image.describe(pc)}")


def _answer(image: Image, request: Request, mailbox: bytes, reply: Reply) -> Answer:
    if reply.state == State.EXITED:
        return Answer(exit_failure(reply.result))
    if reply.state == State.FAULT:
        return Answer(fault_at(image, reply.fault_pc, reply.fault_sp))
    if not request.was_served(mailbox):
        reason = "the chip was reset during the run, or the program wrote past the end of its data"
        return Answer(Outcome(Status.FAULT, reason))
    return Answer(result=reply.result, verdict=reply.verdict, cycles=reply.cycles)


def _unfinished(link: Link, image: Image, limit_s: float) -> Outcome:
    """A stack overflow ends here too: a Cortex-M0 locks up, and never reaches its handler."""
    stopped = link.chip.is_stopped()
    position = link.chip.halt()
    if position.faulted:
        return fault_at(image, position.pc, position.sp)
    place = image.describe(position.pc)
    if stopped:
        return Outcome(Status.FAULT, f"breakpoint at {place}")
    return Outcome(Status.TIMEOUT, f"still running on the board after {limit_s:.3g} s, at {place}")
