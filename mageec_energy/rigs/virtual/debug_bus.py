"""The virtual target's memory as a debugger sees it: the chip's bus, and its debug registers."""

from mageec_energy.emulator import core
from mageec_energy.emulator.system import read_flags, read_special, write_flags
from mageec_energy.flashing.base import (
    C_DEBUGEN,
    C_HALT,
    DEMCR,
    DHCSR,
    DHCSR_KEY,
    S_HALT,
    S_LOCKUP,
)
from mageec_energy.rigs.virtual.target import VirtualTarget

ROM_TABLE = 0xE00F_F000
# Arm DDI 0419, B3.2 and C1.6.
_AIRCR, _DCRSR, _DCRDR = 0xE000_ED0C, 0xE000_EDF4, 0xE000_EDF8
_SYSTEM_RESET = 0x05FA_0004
_S_REGRDY, _S_RESET_ST = 1 << 16, 1 << 25
_XPSR, _MSP, _PSP, _WRITE = 16, 17, 18, 1 << 16
_THUMB, _HARD_FAULT = 1 << 24, 3


def _component(base: int, kind: int, part: int) -> dict[int, int]:
    """The ID registers of a CoreSight component that Arm designed."""
    ids = (4, 0, 0, 0, part & 0xFF, 0xB0 | part >> 8, 0x0B, 0, 0x0D, kind << 4, 0x05, 0xB1)
    return {base + 0xFD0 + 4 * number: value for number, value in enumerate(ids)}


# The watchpoint and breakpoint units, which have no comparators here and are not in the table.
_EMPTY_UNITS = range(0xE000_1000, 0xE000_3000)
_FP_CTRL = 0xE000_2000
_FIXED = {
    ROM_TABLE: 0xFFF0_F003,
    ROM_TABLE + 4: 0,
    **_component(ROM_TABLE, 1, 0x471),
    **_component(0xE000_E000, 14, 0x008),
}


class DebugBus:
    def __init__(self, target: VirtualTarget) -> None:
        self._target = target
        self._data = self._demcr = 0
        self._was_reset = False

    def read(self, address: int, size: int) -> int:
        if address == DHCSR:
            return self._status()
        if address == _FP_CTRL:
            return 1  # enabled, as OpenOCD insists
        if address in _FIXED or address in _EMPTY_UNITS or address >= ROM_TABLE:
            return _FIXED.get(address, 0)
        if address in (_DCRDR, DEMCR):
            return self._data if address == _DCRDR else self._demcr
        return self._target.machine.read(address, size)

    def write(self, address: int, size: int, value: int) -> None:
        if address == DHCSR:
            self._control(value)
        elif address == DEMCR:
            self._demcr, self._target.catch_reset = value, bool(value & 1)
        elif address == _DCRDR:
            self._data = value
        elif address == _DCRSR:
            self._transfer_register(value)
        elif address == _AIRCR and value == _SYSTEM_RESET:
            self.reset()
        elif address not in _EMPTY_UNITS:
            self._target.machine.write(address, size, value)

    def reset(self, held: bool = False) -> None:
        self._was_reset = True
        self._target.reset(held)

    def _status(self) -> int:
        target, was_reset, self._was_reset = self._target, self._was_reset, False
        halted = (S_HALT | C_HALT | _S_REGRDY) * target.halted
        return halted | target.debug_enabled | S_LOCKUP * target.locked_up | _S_RESET_ST * was_reset

    def _control(self, value: int) -> None:
        if value & 0xFFFF_0000 != DHCSR_KEY:
            return
        self._target.debug_enabled = bool(value & C_DEBUGEN)
        if value & C_DEBUGEN and value & C_HALT:
            self._target.halt()
        else:
            self._target.resume()

    def _transfer_register(self, selector: int) -> None:
        state, number = self._target.machine.state, selector & 0x7F
        if selector & _WRITE:
            if number == _XPSR:
                write_flags(state, self._data)
            elif number <= core.PC or number == _MSP:
                slot = core.SP if number == _MSP else number
                state[slot] = self._data & ~1 if number == core.PC else self._data
        elif number == _XPSR:
            self._data = read_flags(state) | _THUMB | _HARD_FAULT * self._target.in_fault_handler
        elif number in (_MSP, _PSP):
            self._data = read_special(state, number - _MSP + 8)
        else:
            self._data = int(state[number]) if number <= core.PC else 0
