"""A pyusb backend with virtual monitors on it, which the unmodified driver talks through."""

import errno
import os
import struct
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace

import usb.core

from mageec_energy.probes.mageec.bus import Bus, use_bus
from mageec_energy.probes.mageec.protocol import DIRECTION_IN
from mageec_energy.rigs.virtual.monitor import VirtualMonitor
from mageec_energy.rigs.virtual.monitor_firmware import (
    CONFIGURATION_DESCRIPTOR,
    DEVICE_DESCRIPTOR,
    Hang,
    Stall,
)

# Layouts from the USB 2.0 specification, section 9.6.
_DEVICE = (
    "<BBHBBBBHHHBBBB",
    "bLength bDescriptorType bcdUSB bDeviceClass bDeviceSubClass bDeviceProtocol bMaxPacketSize0 "
    "idVendor idProduct bcdDevice iManufacturer iProduct iSerialNumber bNumConfigurations",
)
_CONFIGURATION = (
    "<BBHBBBBB",
    "bLength bDescriptorType wTotalLength bNumInterfaces bConfigurationValue iConfiguration "
    "bmAttributes bMaxPower",
)


@dataclass(eq=False)
class _Handle:
    """A monitor as the host knew it at one enumeration."""

    monitor: VirtualMonitor
    enumeration: int

    @property
    def is_stale(self) -> bool:
        return self.enumeration != self.monitor.enumeration


class VirtualUsb:
    """Fails as libusb does on Linux, but a timeout passes in virtual time, at once."""

    def __init__(self, *monitors: VirtualMonitor) -> None:
        self.monitors = list(monitors)
        self._slept_s = 0.0
        self._claims: dict[VirtualMonitor, _Handle] = {}
        for monitor in monitors:
            monitor.firmware.configured = True

    @contextmanager
    def installed(self) -> Iterator["VirtualUsb"]:
        """Within the block, the MAGEEC driver sees these monitors and no real one."""
        with use_bus(Bus(self, lambda: self._slept_s, self._sleep)):
            yield self

    def _sleep(self, duration_s: float) -> None:
        self._slept_s += duration_s
        for monitor in self.monitors:
            monitor.advance(duration_s)

    # What follows is the part of usb.backend.IBackend that control transfers need.

    def enumerate_devices(self) -> list[_Handle]:
        return [_Handle(one, one.enumeration) for one in self.monitors if one.plugged_in]

    def get_device_descriptor(self, device: _Handle) -> SimpleNamespace:
        return SimpleNamespace(
            **_unpack(DEVICE_DESCRIPTOR, *_DEVICE),
            bus=0,
            address=self.monitors.index(device.monitor) + 1,
            port_number=None,
            port_numbers=None,
            speed=None,
        )

    def get_configuration_descriptor(self, device: _Handle, index: int) -> SimpleNamespace:
        fields = _unpack(CONFIGURATION_DESCRIPTOR, *_CONFIGURATION)
        return SimpleNamespace(**fields, extra_descriptors=[])

    def open_device(self, device: _Handle) -> _Handle:
        if not device.monitor.accessible:
            raise _usb_error(errno.EACCES)
        return _Handle(device.monitor, device.enumeration)

    def close_device(self, handle: _Handle) -> None:
        self.release_interface(handle, 0)

    def set_configuration(self, handle: _Handle, value: int) -> None:
        self._check_unclaimed(handle)
        self.ctrl_transfer(handle, 0x00, 9, value, 0, array("B"), 5000)

    def claim_interface(self, handle: _Handle, interface: int) -> None:
        self._check_unclaimed(handle)
        self._claims[handle.monitor] = handle

    def release_interface(self, handle: _Handle, interface: int) -> None:
        if self._claims.get(handle.monitor) is handle:
            del self._claims[handle.monitor]

    def ctrl_transfer(
        self,
        handle: _Handle,
        request_type: int,
        request: int,
        value: int,
        index: int,
        buffer: "array[int]",
        timeout_ms: int,
    ) -> int:
        monitor = handle.monitor
        with monitor.lock:
            monitor.begin_request()
            if handle.is_stale:
                raise _usb_error(errno.ENODEV)
            try:
                reply = monitor.firmware.control(request_type, request, value, index)
            except Stall:
                raise _usb_error(errno.EPIPE) from None
            except Hang:
                monitor.advance(timeout_ms / 1000)
                raise _usb_error(errno.ETIMEDOUT) from None
        if not request_type & DIRECTION_IN:
            return len(buffer)
        if len(reply) > len(buffer):
            raise _usb_error(errno.EOVERFLOW)
        buffer[: len(reply)] = array("B", reply)
        return len(reply)

    def _check_unclaimed(self, handle: _Handle) -> None:
        holder = self._claims.get(handle.monitor, handle)
        if handle.is_stale:
            raise _usb_error(errno.ENODEV)
        if holder is not handle and not holder.is_stale:
            raise _usb_error(errno.EBUSY)


def _unpack(descriptor: bytes, layout: str, names: str) -> dict[str, int]:
    return dict(zip(names.split(), struct.unpack_from(layout, descriptor), strict=True))


def _usb_error(number: int) -> Exception:
    kind = usb.core.USBTimeoutError if number == errno.ETIMEDOUT else usb.core.USBError
    error: Exception = kind(os.strerror(number), errno=number)
    return error
