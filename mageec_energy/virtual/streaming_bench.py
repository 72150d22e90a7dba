"""A whole virtual rig around a streaming probe. It runs in real time, as their drivers need."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mageec_energy.boards import find_board
from mageec_energy.flashing.host import Host, use_host
from mageec_energy.rigs.config import RigSettings
from mageec_energy.rigs.virtual.swd_probe import VirtualSwdProbe
from mageec_energy.rigs.virtual.target import SUPPLY_V, VirtualTarget
from mageec_energy.virtual.instruments import INSTRUMENTS
from mageec_energy.virtual.live_wires import LiveWires


class StreamingRig:
    """An STM32F0 Discovery whose chip has power only while its probe lets it."""

    def __init__(self, kind: str) -> None:
        self.name, serial = f"virtual-{kind}", "VIRTUAL1"
        wires = LiveWires(SUPPLY_V)
        self.target = VirtualTarget(find_board("stm32f0"), serial, wires)
        self.debugger = VirtualSwdProbe(serial, self.target)
        self.instrument = INSTRUMENTS[kind](wires)
        self.instrument.on_power = self.debugger.power_target
        self.debugger.power_target(self.instrument.powered)
        probe = self.instrument.settings()
        self.settings = RigSettings(board="stm32f0", debugger_serial=serial, probe=probe)


@contextmanager
def streaming_bench(kind: str) -> Iterator[StreamingRig]:
    """Within the block, this rig has the only debugger. Its figures count as modelled."""
    rig = StreamingRig(kind)

    def debuggers() -> list[VirtualSwdProbe]:
        return [rig.debugger] if rig.debugger.plugged_in else []

    with (
        rig.instrument,
        tempfile.TemporaryDirectory(prefix="mageec-") as state,
        use_host(Host(debuggers, state_dir=lambda: Path(state))),
    ):
        yield rig
