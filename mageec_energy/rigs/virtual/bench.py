"""Whole virtual rigs. Only the wires are replaced: pyOCD and the probe's driver run unmodified."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from mageec_energy.boards import find_board
from mageec_energy.flashing.host import Host, use_host
from mageec_energy.probes.mageec import MageecSettings, PointSettings
from mageec_energy.probes.mageec.bus import Bus, use_bus
from mageec_energy.rigs.config import RigSettings
from mageec_energy.rigs.virtual.monitor import VirtualMonitor
from mageec_energy.rigs.virtual.swd_probe import VirtualSwdProbe
from mageec_energy.rigs.virtual.target import VirtualTarget
from mageec_energy.rigs.virtual.usb_bus import VirtualUsb


class _Clock(threading.local):
    """Each rig has a time of its own. A thread is in that of the rig it last spoke to."""

    def __init__(self, monitor: VirtualMonitor) -> None:
        self.monitor = monitor

    def monotonic(self) -> float:
        return self.monitor.now_s

    def sleep(self, duration_s: float) -> None:
        self.monitor.advance(duration_s)


class VirtualRig:
    """An STM32F0 Discovery on point 1 of its own MAGEEC monitor, with the trigger on PA0."""

    def __init__(self, number: int) -> None:
        self.name, serial = f"virtual{number}", f"VIRTUAL{number}"
        self.monitor = VirtualMonitor(f"V{number:03}", seed=number)
        self.target = VirtualTarget(find_board("stm32f0"), serial, self.monitor)
        self.debugger = VirtualSwdProbe(serial, self.target)
        points = (PointSettings(point=1, shunt_ohm=1.0),)
        probe = MageecSettings(serial=f"V{number:03}", points=points)
        self.settings = RigSettings(board="stm32f0", debugger_serial=serial, probe=probe)


class _Usb(VirtualUsb):
    clock: _Clock

    def ctrl_transfer(self, handle: Any, *request: Any) -> int:
        if handle in self._claims.values():
            self.clock.monitor = handle.monitor
        return super().ctrl_transfer(handle, *request)


@contextmanager
def virtual_bench(count: int = 1, state_dir: Path | None = None) -> Iterator[list[VirtualRig]]:
    """Within the block, these rigs are all that is attached. Their figures count as modelled.

    Their erase counts end with the block, unless `state_dir` keeps them.
    """
    rigs = [VirtualRig(number) for number in range(1, count + 1)]
    usb = _Usb(*(rig.monitor for rig in rigs))
    clock = usb.clock = _Clock(rigs[0].monitor)
    for rig in rigs:
        rig.debugger.on_use = lambda monitor: setattr(clock, "monitor", monitor)

    def debuggers() -> list[VirtualSwdProbe]:
        return [rig.debugger for rig in rigs if rig.debugger.plugged_in]

    with (
        nullcontext(state_dir) if state_dir else tempfile.TemporaryDirectory() as state,
        use_bus(Bus(usb, clock.monotonic, clock.sleep)),
        use_host(Host(debuggers, clock.monotonic, clock.sleep, lambda: Path(state))),
    ):
        yield rigs
