"""A probe, and something that marks windows for it: a scripted load, or a rig's own target.

`amps` are what is drawn at idle and in a window. `time_tolerance` and `amp_tolerance` say how
well the bench itself knows its windows.
"""

import io
import struct
from contextlib import contextmanager

from elftools.elf.elffile import ELFFile

from mageec_energy.probes.mageec import MageecSettings
from mageec_energy.programs.find import find_programs
from mageec_energy.rigs.mailbox import Request
from mageec_energy.rigs.virtual.monitor import VirtualMonitor
from mageec_energy.rigs.virtual.usb_bus import VirtualUsb
from mageec_energy.rigs.wired.harness import submit
from mageec_energy.toolchain.builder import Builder
from mageec_energy.virtual.instruments import INSTRUMENTS
from mageec_energy.virtual.waveform import Step, Waveform

# It never leaves its set-up, so the harness leaves the trigger pin to it.
OBEYS_ORDERS = """
#define BSRR (*(volatile unsigned *)%(bsrr)#x)
volatile struct { unsigned idle_high, pulse_loops, gap_loops, window_loops[2], go; } orders;

static void drive(unsigned high) { BSRR = 1u << %(bit)d << (high ? 0 : 16); }
__attribute__((noinline)) static void spin(unsigned loops) {
    __asm__ volatile(".syntax unified\\n1: subs %%0, #1\\nbne 1b" : "+l"(loops) : : "cc");
}
static void mark(unsigned starts) {
    drive(starts || orders.pulse_loops);
    if (orders.pulse_loops) { spin(orders.pulse_loops); drive(0); }
}
void initialise_benchmark(void) {
    for (;;) {
        for (unsigned high = 0; !orders.go; spin(1000))
            if (high != orders.idle_high) drive(high = !high);
        orders.go = 0;
        for (int i = 0; i < 2 && orders.window_loops[i]; i++) {
            drive(0);
            spin(orders.gap_loops);
            mark(1);
            spin(orders.window_loops[i]);
            mark(0);
        }
    }
}
int benchmark(void) { return 0; }
"""


class ScriptedBench:
    volts, idle_a, busy_a = 3.0, 0.002, 0.008
    time_tolerance = amp_tolerance = 0.005


class StreamingBench(ScriptedBench):
    """A simulated instrument on a modelled target."""

    def __init__(self, unit, probe):
        self.unit, self.probe = unit, probe

    def run(self, *durations_s):
        """Mark one window of each duration, in quick succession."""
        for duration_s in durations_s:
            self.unit.load.play_window([Step(duration_s, self.busy_a)], self.unit.pulsed)

    def hold_trigger(self, high):
        self.unit.load.idle_high = high


class MonitorBench(ScriptedBench):
    """The virtual MAGEEC monitor, which runs on a clock of its own."""

    def __init__(self, monitor, probe):
        self.monitor, self.probe = monitor, probe
        monitor.set_load(1, self.volts, self.idle_a)

    def run(self, *durations_s):
        for duration_s in durations_s:
            self.monitor.set_load(1, self.volts, self.busy_a)
            self.monitor.pulse(duration_s)
            self.monitor.set_load(1, self.volts, self.idle_a)

    def hold_trigger(self, high):
        self.monitor.set_pin("PA0", high)


class RigBench:
    """The target spins in one loop, inside a window or not, and takes orders from the debugger.

    Nothing independent says what it draws, so windows are held to an untriggered reading, and
    their lengths to one first window, which is held to the chip's clock.
    """

    time_tolerance, amp_tolerance = 0.01, 0.05

    def __init__(self, link, folder):
        self.link, board = link, link.board
        family = board.family
        bsrr = family.port_a + 0x400 * board.trigger_port
        bsrr += 0x10 if family.four_bit_pin_modes else 0x18
        (source := folder / "orders.c").write_text(
            OBEYS_ORDERS % {"bsrr": bsrr, "bit": board.trigger_bit}
        )
        builder = Builder(board)
        image = builder.build(builder.snapshot(find_programs([str(source)])[0]), "-O2")
        symbols = ELFFile(io.BytesIO(image.elf)).get_section_by_name(".symtab")
        self._orders_at = symbols.get_symbol_by_name("orders")[0]["st_value"]
        link.run(image, lambda: (submit(link, Request()), link.chip.flasher.resume()))
        self.probe = link.probe
        link.pause(0.1)
        self._loops_per_s = board.clock_hz / 4
        self._calibrate()

    def run(self, *durations_s):
        self._order(0, *[*durations_s, 0][:2], go=1)

    def hold_trigger(self, high):
        self._order(high, 0, 0, go=0)
        self.link.pause(0.03)

    def _calibrate(self):
        self.probe.arm()
        self.run(0.4)
        stretch = self.probe.wait(5).time_s / 0.4
        assert 0.96 * 3 < 4 * stretch < 1.04 * 5, "a loop takes 3 to 5 cycles of the board's clock"
        self._loops_per_s /= stretch
        idle = self.probe.sample(0.4)
        self.volts = idle.mean_voltage_v
        self.idle_a = self.busy_a = idle.mean_current_a

    def _order(self, idle_high, first_s, second_s, go):
        pulse_s = 20e-6 if self.link.settings.probe.wants_pulses() else 0
        loops = (round(one_s * self._loops_per_s) for one_s in (pulse_s, 0.002, first_s, second_s))
        self.link.chip.write(self._orders_at, struct.pack("<6I", idle_high, *loops, go))


@contextmanager
def scripted_bench(kind):
    if kind == "mageec":
        monitor = VirtualMonitor()
        settings = MageecSettings(serial="EE00", points=[{"point": 1, "shunt_ohm": 1.0}])
        with VirtualUsb(monitor).installed(), settings.open() as probe:
            yield MonitorBench(monitor, probe)
    else:
        load = Waveform(ScriptedBench.volts, ScriptedBench.idle_a)
        with INSTRUMENTS[kind](load) as unit, unit.settings().open() as probe:
            yield StreamingBench(unit, probe)
