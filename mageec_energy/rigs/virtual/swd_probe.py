"""A debug probe on the virtual target, which unmodified pyOCD drives (Arm IHI 0031)."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pyocd.core import exceptions
from pyocd.probe.debug_probe import DebugProbe

from mageec_energy.emulator.peripherals import BusFault
from mageec_energy.flashing.base import DP_CTRL_STAT, POWER_REQUESTS
from mageec_energy.rigs.virtual.debug_bus import ROM_TABLE, DebugBus
from mageec_energy.rigs.virtual.target import VirtualTarget
from mageec_energy.rigs.virtual.wires import Wires

_DP_IDR = 0x0BB1_1477
_CSW, _TAR, _DRW = 0x00, 0x04, 0x0C
_FIXED_AP_REGISTERS = {0xF8: ROM_TABLE | 3, 0xFC: 0x0477_0021}
_DEVICE_ENABLED = 0x40
_TRANSFER_S = 250e-6


class VirtualSwdProbe(DebugProbe):  # type: ignore[misc]
    vendor_name = "mageec-energy"
    product_name = "virtual SWD probe"
    supported_wire_protocols = (DebugProbe.Protocol.DEFAULT, DebugProbe.Protocol.SWD)
    capabilities = frozenset(
        {DebugProbe.Capability.MANAGED_AP_SELECTION, DebugProbe.Capability.MANAGED_DPBANKSEL}
    )
    unique_id = ""
    is_open = False
    wire_protocol: Any = None

    def __init__(self, serial: str, target: VirtualTarget) -> None:
        super().__init__()
        self.unique_id, self.plugged_in = serial, True
        self.reset_is_wired = True
        self.on_use: Callable[[Wires], None] = lambda monitor: None
        self._target, self._bus = target, DebugBus(target)
        self._control, self._csw, self._address = 0, _DEVICE_ENABLED, 0
        self._in_reset, self._target_has_power = False, True

    def unplug(self) -> None:
        self.plugged_in = self.is_open = False

    def plug_in(self) -> None:
        """The debugger's cable also powers the board, so the chip starts afresh."""
        self.plugged_in = True
        self._power_on_reset()

    def power_target(self, on: bool) -> None:
        """For a chip that its probe feeds. Without power it neither runs nor answers."""
        if on == self._target_has_power:
            return
        with self._target.monitor.lock:
            self._target.monitor.advance(0)
            self._target_has_power = on
            if on:
                self._power_on_reset()
            else:
                self._target.freeze()

    def open(self) -> None:
        if self.is_open or not self.plugged_in:
            raise exceptions.ProbeError("the device is busy or gone")
        self.is_open = True
        # A failed connection leaves pyOCD's lock held. A real ST-Link is then listed afresh.
        self._lock = threading.RLock()

    def close(self) -> None:
        self.is_open = False

    def connect(self, protocol: Any = None) -> None:
        self.wire_protocol = DebugProbe.Protocol.SWD

    def disconnect(self) -> None:
        self.wire_protocol = None

    def set_clock(self, frequency: float) -> None:
        pass

    def assert_reset(self, asserted: bool) -> None:
        with self._transfer(over_swd=False):
            if self.reset_is_wired and asserted != self._in_reset:
                self._bus.reset(held=asserted)
            self._in_reset = asserted

    def is_reset_asserted(self) -> bool:
        return self._in_reset

    def read_dp(self, addr: int, now: bool = True) -> Any:
        with self._transfer():
            # Each acknowledgement is the bit above its request.
            status = self._control | (self._control & POWER_REQUESTS) << 1
            return _deliver({0: _DP_IDR, DP_CTRL_STAT: status}.get(addr, 0), now)

    def write_dp(self, addr: int, data: int) -> None:
        with self._transfer():
            if addr == DP_CTRL_STAT:
                self._control = data & POWER_REQUESTS
                self._target.power_debug(bool(self._control))

    def read_ap(self, addr: int, now: bool = True) -> Any:
        return _deliver(self.read_ap_multiple(addr)[0], now)

    def write_ap(self, addr: int, data: int) -> None:
        self.write_ap_multiple(addr, [data])

    def read_ap_multiple(self, addr: int, count: int = 1, now: bool = True) -> Any:
        with self._transfer():
            return _deliver([self._read_ap(addr) for _ in range(count)], now)

    def write_ap_multiple(self, addr: int, values: Sequence[int]) -> None:
        with self._transfer():
            for value in values:
                self._write_ap(addr, value & 0xFFFF_FFFF)  # pyOCD passes wider values

    def _power_on_reset(self) -> None:
        self._control, self._target.debug_enabled = 0, False
        self._target.power_debug(False)
        self._bus.reset()

    def _read_ap(self, register: int) -> int:
        if register == _DRW:
            address, size = self._next_access()
            return self._bus.read(address, size) << 8 * (address & 3)
        return {_CSW: self._csw, _TAR: self._address, **_FIXED_AP_REGISTERS}.get(register, 0)

    def _write_ap(self, register: int, value: int) -> None:
        if register == _CSW:
            self._csw = value | _DEVICE_ENABLED
        elif register == _TAR:
            self._address = value
        elif register == _DRW:
            address, size = self._next_access()
            self._bus.write(address, size, value >> 8 * (address & 3))

    def _next_access(self) -> tuple[int, int]:
        if not self._control:
            raise BusFault("debug power is off")
        address, size = self._address, 1 << (self._csw & 3)
        if self._csw & 0x30:
            self._address += size
        return address, size

    @contextmanager
    def _transfer(self, over_swd: bool = True) -> Iterator[None]:
        monitor = self._target.monitor
        self.on_use(monitor)
        with monitor.lock:
            monitor.advance(_TRANSFER_S)
            if not self.is_open:
                raise exceptions.ProbeDisconnected("no such device")
            if over_swd and not (self._target_has_power and self._target.has_debug_pins()):
                raise exceptions.TransferError("no answer from the target")
            try:
                yield
            except BusFault as fault:
                raise exceptions.TransferFaultError(str(fault)) from fault


def _deliver(value: Any, now: bool) -> Any:
    return value if now else lambda: value
