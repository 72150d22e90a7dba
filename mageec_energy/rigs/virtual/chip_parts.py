"""What the virtual target adds to the emulator's peripherals."""

from collections.abc import Callable, Iterable

from mageec_energy.emulator.machine import Machine
from mageec_energy.emulator.peripherals import FlashInterface, Registers


class SysTick(Registers):
    """The counter, on the core's clock and without its interrupt (Arm DDI 0419, B3.3)."""

    CSR, RVR, CVR = 0x10, 0x14, 0x18

    def __init__(self, cycles: Callable[[], int]) -> None:
        super().__init__()
        self._cycles, self._cleared_at = cycles, 0

    def read(self, offset: int) -> int:
        value = super().read(offset)
        if offset not in (self.CSR, self.CVR) or not super().read(self.CSR) & 1:
            return value
        reload = super().read(self.RVR)
        wraps, into = divmod(self._cycles() - self._cleared_at, reload + 1)
        return reload - into if offset == self.CVR else value | bool(wraps) << 16

    def write(self, offset: int, value: int, lanes: int) -> None:
        if offset == self.CVR:
            self._cleared_at = self._cycles()
        else:
            super().write(offset, value, lanes)


class CountingFlashInterface(FlashInterface):
    """Reports the pages that it erases, and lets a fault into what it writes."""

    _spoil: Callable[[int], int]

    @classmethod
    def fit(
        cls,
        machine: Machine,
        on_erase: Callable[[Iterable[int]], None],
        spoil: Callable[[int], int],
    ) -> None:
        plain = machine.peripherals.flash_interface

        def on_change(offset: int, size: int) -> None:
            plain._on_change(offset, size)
            on_erase(
                range(offset // cls.PAGE_BYTES, offset // cls.PAGE_BYTES + size // cls.PAGE_BYTES)
            )

        fitted = cls(machine.flash, on_change)
        fitted._spoil = spoil
        machine.peripherals.flash_interface = machine.peripherals.blocks[0x4002_2000] = fitted

    def program(self, offset: int, size: int, value: int) -> None:
        super().program(offset, size, self._spoil(value))
