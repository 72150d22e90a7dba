"""The connections to one rig's debugger and probe, made again whenever one is lost."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TypeVar

from mageec_energy.boards import find_board
from mageec_energy.errors import DeviceError, InputError, ReadingError, ToolError
from mageec_energy.flashing.advice import AdvisedError
from mageec_energy.flashing.chip import Chip
from mageec_energy.flashing.choice import choose_flasher, open_flasher
from mageec_energy.flashing.host import current_host
from mageec_energy.flashing.wear import DEFAULT_SHARE_OF_RATING, Wear
from mageec_energy.probes.base import Probe
from mageec_energy.rigs.config import RigSettings
from mageec_energy.toolchain.image import Image

T = TypeVar("T")

# Two more tries, the second under reset, before a rig counts as unplugged.
_FIRST_PAUSES_S = (0.2, 0.3)
# Enough for a hub to come back, or for someone to push a cable in again.
_RECOVERY_PAUSES_S = (0.1, 0.4, 1.5, 3, 5, 10, 15, 25)
# A run that loses a device this often, though reconnecting works, may itself be the cause.
_MOST_LOST_RUNS = 3
_POWER_UP_S = 0.2  # for the supply to settle, and the reset line to rise
_STEP_S = 0.1  # a pause hears of Ctrl-C this often
_NEEDS_RESET_LINE = " If the program took over the debugger's pins, wire NRST to the debugger."


class RigLostError(AdvisedError, DeviceError):
    """A rig cannot be used, and trying again has not helped."""


class Link:
    """`probe` and `chip` change with each connection. One thread at a time may use them."""

    probe: Probe
    chip: Chip

    def __init__(self, name: str, settings: RigSettings, announce: Callable[[str], None]) -> None:
        self.name, self.settings, self.announce = name, settings, announce
        self.board, self.host = find_board(settings.board), current_host()
        settings.probe.check_triggerable()
        self.flasher_kind = choose_flasher(self.board, settings.flasher)
        self._connections: ExitStack | None = None
        self._stopped = threading.Event()
        self._lost: DeviceError | None = None
        self._chip_id = ""
        try:
            self._persist(lambda: None, _FIRST_PAUSES_S)
            limit = settings.erase_limit or int(DEFAULT_SHARE_OF_RATING * self.board.rated_erases)
            self.wear = Wear(self.host.state_dir() / "wear", self._chip_id, limit)
        except DeviceError as error:
            raise RigLostError(
                f"Rig '{name}' cannot be used. {error}", "To go without hardware, add --emulate."
            ) from error
        except BaseException:
            self.disconnect()
            raise

    @property
    def is_connected(self) -> bool:
        return self._connections is not None

    def run(self, image: Image, action: Callable[[], T]) -> T:
        """Load `image` and call `action`, from the start again if a device is lost meanwhile.

        Raises ReadingError if that keeps happening while the image runs, and only then.
        """
        lost_runs = 0

        def load_and_act() -> T:
            nonlocal lost_runs
            self.chip.load(image.flash, self.wear)
            try:
                return action()
            except DeviceError as error:
                if (lost_runs := lost_runs + 1) < _MOST_LOST_RUNS:
                    raise
                self.disconnect()
                raise ReadingError(
                    f"{error} That ended {lost_runs} runs in a row. A program can cause it too, by "
                    "sleeping or by taking over the debugger's pins, PA13 and PA14."
                ) from error

        try:
            return self._persist(load_and_act, _RECOVERY_PAUSES_S, tell=True)
        except DeviceError as error:
            problem = f"did not recover in {sum(_RECOVERY_PAUSES_S):g} s. {error}"
            raise self.give_up(problem + _NEEDS_RESET_LINE * bool(lost_runs)) from error

    def give_up(self, why: str) -> DeviceError:
        """The error that this and every later use of the rig ends with."""
        self._lost = self._lost or RigLostError(
            f"Rig '{self.name}' {why}",
            "Finished results are kept; once this is put right, run the same command again.",
        )
        return self._lost

    def pause(self, duration_s: float) -> None:
        while duration_s > 0:
            self._check_in_use()
            self.host.sleep(min(duration_s, _STEP_S))
            duration_s -= _STEP_S

    def stop(self) -> None:
        """From any thread: make what is under way, and anything later, end soon."""
        self._stopped.set()

    def disconnect(self) -> None:
        connections, self._connections = self._connections, None
        if connections:
            connections.close()

    def close(self) -> None:
        self.disconnect()
        self.wear.close()

    def _persist(self, action: Callable[[], T], pauses_s: Sequence[float], tell: bool = False) -> T:
        failures = 0
        while True:
            self._check_in_use()
            try:
                if not self._connections:
                    self._connect(under_reset=failures > 0 and failures % 2 == 0)
                return action()
            except DeviceError as error:
                self.disconnect()
                if failures == len(pauses_s):
                    raise
                if tell and not failures:
                    self.announce(f"Rig '{self.name}': {error} Trying again.")
            self.pause(pauses_s[failures])
            failures += 1

    def _connect(self, under_reset: bool) -> None:
        # The probe comes first and goes last, because it may be what powers the chip.
        with ExitStack() as stack:
            self.probe = stack.enter_context(self.settings.probe.open())
            if self.settings.probe.switches_power():
                self.pause(_POWER_UP_S)
            serial = self.settings.debugger_serial
            flasher = open_flasher(self.flasher_kind, self.board, serial, under_reset)
            stack.callback(flasher.close)
            self.chip = Chip(flasher, self.board)
            chip_id = self.chip.identify()
            if not self._chip_id and self.chip.is_monitor():
                raise InputError(
                    f"The debugger of rig '{self.name}' leads to a MAGEEC monitor's own chip. "
                    "Nothing was flashed. Set debugger_serial to the target's; or, if this board "
                    "is a monitor no longer, erase its whole flash first."
                )
            if chip_id != (self._chip_id or chip_id):
                raise InputError(
                    f"Rig '{self.name}' began with chip {self._chip_id}, but now has {chip_id}. "
                    "Put the first board back, and run the same command again."
                )
            self._chip_id, self._connections = chip_id, stack.pop_all()

    def _check_in_use(self) -> None:
        if self._lost:
            raise self._lost
        if self._stopped.is_set():
            raise ToolError(f"Rig '{self.name}' was stopped before it finished.")
