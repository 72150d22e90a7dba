"""How the stock MAGEEC monitor firmware behaves, faults included, in ADC codes and requests."""

from collections.abc import Mapping
from dataclasses import dataclass

from mageec_energy.probes.mageec import protocol
from mageec_energy.probes.mageec.protocol import Request
from mageec_energy.rigs.virtual.monitor_point import Point, Sums

Codes = Mapping[int, tuple[int, int]]  # point -> (voltage code, current code); others read 0

FRESH_SERIAL = b"EE00"
DEVICE_DESCRIPTOR = bytes.fromhex("120100020000004039f539f5000201020301")
CONFIGURATION_DESCRIPTOR = bytes.fromhex(
    "0902200001010080320904000002ff0000020705810240000107058203400001"
)
_GET_DESCRIPTOR, _SET_CONFIGURATION = (0x80, 6), (0x00, 9)
_USB_PINS = {("A", 9), ("A", 11), ("A", 12)}
_POINT_REQUESTS = set(Request) - {
    Request.TOGGLE_LED,
    Request.SET_SERIAL,
    Request.VERSION,
    Request.SERIAL,
}


class Stall(Exception):
    """The firmware refused one request and carries on."""


class Hang(Exception):
    """The firmware will answer nothing until its processor is reset."""


@dataclass
class _Adc:
    on: bool = False
    feeds: int = 0  # the point that gets its conversions
    channel: tuple[int, bool] = (0, False)  # whose pin it converts next, and whether the current's


class MonitorFirmware:
    """From power-up. `serial` is what the flash holds, or None if it is blank."""

    def __init__(self, version: int = 14, serial: bytes | None = None) -> None:
        self.version = version
        self.serial = serial if serial and (version == 10 or serial.isalnum()) else FRESH_SERIAL
        self.serial_writes = 0
        self.configured = False
        self.hung = False
        self.high_pins: set[str] = set()
        trapezoids = version >= protocol.FIRST_TRAPEZOID_VERSION
        self.points = {number: Point(trapezoids) for number in protocol.POINT_ADCS}
        self._request_type = protocol.REQUEST_TYPES[version]
        self._adcs = [_Adc() for _ in range(protocol.ADC_COUNT)]

    @property
    def converting(self) -> bool:
        return not self.hung and any(adc.on for adc in self._adcs)

    def control(self, request_type: int, request: int, value: int, index: int) -> bytes:
        """Answer a control transfer. The length that the host asked for is ignored."""
        reply = b"" if self.hung else self._answer(request_type, request, value, index)
        if self.hung:
            raise Hang
        return reply

    def set_pin(self, pin: str, high: bool) -> None:
        """An edge on any trigger's line has the level of every point's trigger looked at."""
        if high == (pin in self.high_pins):
            return
        self.high_pins ^= {pin}
        lines = {f"PA{point.trigger_line}" for point in self.points.values()}
        if pin not in lines:  # every line is routed to port A, whichever port was asked for
            return
        for number, point in self.points.items():
            if point.trigger_port is None:
                continue
            level = f"P{point.trigger_port}{point.trigger_line}" in self.high_pins
            if level != point.running:
                self._set_running(number, level)

    def bus_reset(self) -> None:
        """The host resets and configures the device. ADCs that are on stay on."""
        self.configured = True
        for point in self.points.values():
            point.running = False
            point.adc = point.trigger_port = point.trigger_line = None

    def convert(self, count: int, codes: Codes) -> None:
        """Let `count` conversion times pass with steady inputs."""
        live = [number for number, adc in enumerate(self._adcs) if adc.on and not self.hung]
        if len({self._adcs[number].feeds for number in live}) == len(live):
            for number in live:
                self._convert_many(number, count, codes)
            return
        for _ in range(count):  # two ADCs take turns to corrupt one point
            for number in live:
                self._convert_one(number, codes)

    def _convert_many(self, number: int, count: int, codes: Codes) -> None:
        adc = self._adcs[number]
        point = self.points[adc.feeds]
        while count:
            if count >= 2 and not point.expects_current and adc.channel == (adc.feeds, False):
                point.take_pairs(count // 2, *_inputs(number, adc.feeds, codes))
                count %= 2
            else:
                self._convert_one(number, codes)
                count -= 1

    def _convert_one(self, number: int, codes: Codes) -> None:
        adc = self._adcs[number]
        point, (source, is_current) = self.points[adc.feeds], adc.channel
        point.take(_inputs(number, source, codes)[is_current])
        adc.channel = (adc.feeds, point.expects_current)

    def _set_running(self, number: int, running: bool) -> None:
        point = self.points[number]
        if point.adc is None or point.adc >= protocol.ADC_COUNT:
            self.hung = True
            return
        adc = self._adcs[point.adc]
        point.running = adc.on = running
        if running:
            point.sums = Sums()
            adc.channel = (number, False)
        else:
            point.run_count += 1

    def _answer(self, request_type: int, request: int, value: int, index: int) -> bytes:
        if (request_type, request) == _GET_DESCRIPTOR:
            return self._descriptor(value)
        if (request_type, request) == _SET_CONFIGURATION:
            self.configured = value == 1
            return b""
        if not self.configured or request_type & ~protocol.DIRECTION_IN != self._request_type:
            raise Stall
        if request in _POINT_REQUESTS:
            return self._answer_for_point(request, value, index)
        match request:
            case Request.VERSION:
                return protocol.WORD.pack(self.version)
            case Request.SERIAL:
                return self.serial
            case Request.SET_SERIAL:
                self.serial = (value | index << 16).to_bytes(4, "little")
                self.serial_writes += 1
                self.hung = self.converting  # the erase stalls the processor, so the ADC overruns
            case Request.TOGGLE_LED:
                pass
            case _:
                raise Stall
        return b""

    def _answer_for_point(self, request: int, value: int, index: int) -> bytes:
        number = value >> 8 if request == Request.SET_TRIGGER else value
        if number not in self.points:  # the real one uses stray memory; this takes the worst case
            self.hung = True
            return b""
        point = self.points[number]
        match request:
            case Request.START | Request.STOP:
                self._set_running(number, request == Request.START)
            case Request.SET_TRIGGER:
                port = chr(value & 0xFF)
                point.trigger_port = port if "A" <= port <= "H" else None
                point.trigger_line = index & 0xFF
                self.hung = (port, point.trigger_line) in _USB_PINS
            case Request.MAP_ADC:
                point.adc = index
                if index < protocol.ADC_COUNT:
                    self._adcs[index].feeds = number
                else:
                    self.version = number - 1  # the word after the table of ADCs
            case Request.CLEAR_RUN_COUNT:
                point.run_count = 0
            case Request.IS_RUNNING:
                return protocol.WORD.pack(point.running)
            case Request.RUN_COUNT:
                return protocol.WORD.pack(point.run_count)
            case Request.TOTALS:
                return point.totals_reply()
            case Request.LATEST:
                return point.latest_reply()
        return b""

    def _descriptor(self, value: int) -> bytes:
        match divmod(value, 256):
            case (1, 0):
                return DEVICE_DESCRIPTOR
            case (2, 0):
                return CONFIGURATION_DESCRIPTOR
            case (3, 0):
                return _string_descriptor("\u0409")  # the list of languages: US English
            case (3, 2):
                return _string_descriptor("Medium speed energy monitor")
            case (3, 3):
                return _string_descriptor(self.serial.decode("latin-1"))
        raise Stall


def _inputs(adc: int, point: int, codes: Codes) -> tuple[int, int]:
    return codes.get(point, (0, 0)) if adc in protocol.POINT_ADCS[point] else (0, 0)


def _string_descriptor(text: str) -> bytes:
    body = text.encode("utf-16-le")
    return bytes([len(body) + 2, 3]) + body
