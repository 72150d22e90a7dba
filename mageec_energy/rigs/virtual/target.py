"""An STM32F051 on a bench: the emulator, with debug logic, a supply current and a trigger wire."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from mageec_energy.boards import RAM_BASE, Board
from mageec_energy.emulator import core
from mageec_energy.emulator.machine import End, Halt, Machine
from mageec_energy.emulator.model import PUBLISHED_MODEL, Counts
from mageec_energy.emulator.peripherals import Port, Registers
from mageec_energy.rigs.virtual.chip_parts import CountingFlashInterface, SysTick
from mageec_energy.rigs.virtual.wires import Wires

SUPPLY_V = 3.0
# Round figures, there so that measuring the wrong stretch, or with debug on, shows as an error.
_IDLE_A, _DEBUG_A = 0.003, 0.001
# The core runs this far ahead of what the monitor has been shown.
_SLICE_S = 0.01
_SYSTEM_MEMORY = 0x1FFF_F400
_DBGMCU = 0x4001_5800
# In port A's MODER: the bits of PA13 and PA14, and the mode that a reset gives them.
_DEBUG_PINS, _DEBUG_MODE = 0x3C00_0000, 0x2800_0000
_LOCKUP_PC = 0xFFFF_FFFE
_FRAME_BYTES, _STACKED_PC = 32, 24


@dataclass
class Drawn:
    """What the chip really drew while its trigger pin was high."""

    energy_j: float = 0.0
    time_s: float = 0.0
    debug_was_on: bool = False


class VirtualTarget:
    """It runs in the time of `monitor`, whose `point` carries its supply."""

    def __init__(self, board: Board, serial: str, monitor: Wires, point: int = 1) -> None:
        self.machine, self.monitor, self._point = Machine(board), monitor, point
        self.machine.on_trigger = self._note_edge
        self.erases: Counter[int] = Counter()
        self.windows: list[Drawn] = []
        # Hears each level of the trigger pin. Replace it to put a fault on the wire.
        self.wire: Callable[[bool], None] = partial(monitor.set_pin, "PA0")
        self.clock_error = 0.0  # 0.01 is an oscillator that runs 1% fast
        self.current_gain = 1.0
        self.idcode = 0x2000_6440  # of DBGMCU, from the next reset on
        self.spoiled_writes = 0  # this many more halfwords reach the flash wrong
        self.debug_enabled = self.catch_reset = False
        self.halted = self.locked_up = self.in_fault_handler = False
        self._unique_id = hashlib.sha256(serial.encode()).digest()[:12]
        self._debug_powered = self._high = False
        self._current_a, self._since_s = _IDLE_A, 0.0
        self._run = 0  # rises whenever what has been scheduled becomes void
        self._edges: list[tuple[Counts, bool]] = []
        self.reset()

    def reset(self, held: bool = False) -> None:
        """`held` is while the reset line stays low."""
        self.freeze()
        machine = self.machine
        machine.reset()
        self._fit_parts()
        self._show(_IDLE_A, False)
        self.locked_up = self.in_fault_handler = False
        self.halted = True
        if not (held or (self.debug_enabled and self.catch_reset)):
            self.resume()

    def halt(self) -> None:
        self.freeze()
        self.halted, self.locked_up = True, False

    def resume(self) -> None:
        if self.halted:
            self.halted = False
            self._run_slice()

    def freeze(self) -> None:
        """Stop getting anywhere, as a hung program does, until a reset or a debugger's resume."""
        self._run += 1

    def power_debug(self, on: bool) -> None:
        self._show(self._current_a, self._high)
        self._debug_powered = on
        self._show(self._current_a, self._high)

    def pin_is_driven(self) -> bool:
        board = self.machine.board
        port = self.machine.peripherals.ports[board.trigger_port]
        return port.read(port.MODER) >> 2 * board.trigger_bit & 3 == 1

    def has_debug_pins(self) -> bool:
        """False once a program has given them another job."""
        port = self.machine.peripherals.ports[0]
        return port.read(port.MODER) & _DEBUG_PINS == _DEBUG_MODE

    def _fit_parts(self) -> None:
        machine, blocks = self.machine, self.machine.peripherals.blocks
        machine.peripherals.ports[0].values[Port.MODER] = _DEBUG_MODE
        identity = {
            0x3AC + at: int.from_bytes(self._unique_id[at : at + 4], "little") for at in (0, 4, 8)
        }
        blocks[_SYSTEM_MEMORY] = Registers(identity | {0x3CC: machine.board.flash_bytes // 1024})
        blocks[_DBGMCU].values[0] = self.idcode
        blocks[0xE000_E000] = SysTick(lambda: machine.counts.cycles)
        CountingFlashInterface.fit(machine, self.erases.update, self._spoil)

    def _spoil(self, value: int) -> int:
        if not self.spoiled_writes:
            return value
        self.spoiled_writes -= 1
        return value ^ 1

    def _note_edge(self, level: bool) -> None:
        self._edges.append((self.machine.counts, level))

    def _run_slice(self) -> None:
        """Run the core ahead, and schedule what the monitor is to see of that."""
        machine = self.machine
        if not self.pin_is_driven():
            self._float()
        last, level, at_s = machine.counts, machine.trigger_high, 0.0
        self._edges.clear()
        halt = machine.run(round(_SLICE_S * machine.board.clock_hz))
        for counts, next_level in [*self._edges, (machine.counts, machine.trigger_high)]:
            spent = counts.since(last)
            duration_s = spent.cycles / machine.board.clock_hz / (1 + self.clock_error)
            watts = PUBLISHED_MODEL.energy_j(spent) / duration_s if duration_s else 0.0
            self._after(at_s, partial(self._show, watts / SUPPLY_V, level))
            last, level, at_s = counts, next_level, at_s + duration_s
        self._after(at_s, partial(self._show, _IDLE_A, level))
        if halt.end is End.BREAKPOINT and self.debug_enabled:
            self.halted = True
        elif halt.end is End.LIMIT or (
            halt.end in (End.FAULT, End.BREAKPOINT) and self._trap(halt)
        ):
            self._after(at_s, self._run_slice)

    def _trap(self, halt: Halt) -> bool:
        """Enter the HardFault handler, or lock up where a Cortex-M0 cannot."""
        state, ram = self.machine.state, self.machine.ram
        frame = int(state[core.SP]) - _FRAME_BYTES
        if self.in_fault_handler or not 0 <= frame - RAM_BASE <= ram.nbytes - _FRAME_BYTES:
            state[core.PC], self.locked_up = _LOCKUP_PC, True
        else:
            self.machine.write(frame + _STACKED_PC, 4, halt.pc)
            state[core.PC] = int(self.machine.flash[3]) & ~1
        state[core.SP], self.in_fault_handler = frame & core.WORD, True
        return not self.locked_up

    def _float(self) -> None:
        """A pin that nothing drives picks up a stray pulse."""
        self.wire(True)
        self.wire(False)

    def _after(self, delay_s: float, action: Callable[[], None]) -> None:
        run = self._run
        self.monitor.after(delay_s, lambda: action() if run == self._run else None)

    def _show(self, current_a: float, high: bool) -> None:
        now_s = self.monitor.now_s
        if self._high:
            drawn = self.windows[-1]
            drawn.energy_j += SUPPLY_V * self._supply_a * (now_s - self._since_s)
            drawn.time_s += now_s - self._since_s
            drawn.debug_was_on |= self._debug_powered
        self._current_a, self._since_s = current_a * self.current_gain, now_s
        self.monitor.set_load(self._point, SUPPLY_V, self._supply_a)
        if high != self._high:
            self._high = high
            if high:
                self.windows.append(Drawn())
            self.wire(high)

    @property
    def _supply_a(self) -> float:
        return self._current_a + _DEBUG_A * self._debug_powered
