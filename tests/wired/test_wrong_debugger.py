"""A MAGEEC monitor is a Discovery board too, and its own ST-Link is usually plugged in."""

import struct
from types import SimpleNamespace

import pytest

from mageec_energy.boards import FLASH_BASE, find_board
from mageec_energy.errors import DeviceError, InputError
from mageec_energy.flashing import choice
from mageec_energy.probes.mageec import bus
from mageec_energy.probes.mageec_serial.image import build_firmware
from mageec_energy.rigs.config import RigFile, load_rigs
from mageec_energy.rigs.virtual.bench import virtual_bench
from mageec_energy.rigs.wired import link
from mageec_energy.rigs.wired.rig import open_wired
from mageec_energy.toolchain.image import read_image

F4 = find_board("stm32f4")
IDCODE = {0xE004_2000: 0x1007_6413}


class F407:
    """A flasher that can only read."""

    def __init__(self, flash):
        self.flash = flash.ljust(F4.flash_bytes, b"\xff")

    def read(self, address, count):
        if address == FLASH_BASE:
            return list(struct.unpack_from(f"<{count}I", self.flash))
        return [{0xE000_ED00: 0x410F_C241, 0x1FFF_7A20: 1024 << 16, **IDCODE}.get(address, 7)]

    reset_and_halt = close = staticmethod(lambda: None)


@pytest.fixture
def connect(rig, monkeypatch):
    def to_chip_with(flash):
        monkeypatch.setattr(link, "choose_flasher", lambda board, wanted: "openocd")
        monkeypatch.setattr(link, "open_flasher", lambda *arguments: F407(flash))
        with open_wired({"f4": rig.settings.model_copy(update={"board": "stm32f4"})}) as wired:
            return wired.stations[0].link.wear.chip_id

    return to_chip_with


def test_a_monitors_own_chip_is_never_a_target(connect, tmp_path):
    stock = bytes(47_440) + b"Medium speed energy monitor"  # where version 14 has it
    ours = read_image(build_firmware(tmp_path / "probe.elf"), F4).flash
    for flash in (stock, ours):
        with pytest.raises(InputError, match="monitor's own chip"):
            connect(flash)
    assert connect(b"any other firmware") == "00000007" * 3


def test_openocd_is_not_left_to_choose_a_debugger(monkeypatch):
    monkeypatch.setattr(choice, "OpenOcdServer", lambda commands: commands)
    monkeypatch.setattr(choice, "OpenOcdFlasher", lambda commands, board: commands)
    with virtual_bench(2) as (_, second):
        with pytest.raises(DeviceError, match="Several debuggers"):
            choice.open_flasher("openocd", F4, None, False)
        second.debugger.unplug()
        assert "adapter serial VIRTUAL1" in choice.open_flasher("openocd", F4, None, False)

    attached = [SimpleNamespace(idProduct=product) for product in (0x3744, 0x3748)]
    monkeypatch.setattr(bus, "usb_devices", lambda vendor: attached)
    assert "hla_layout stlink" in choice.open_flasher("openocd", find_board("stm32vl"), None, False)
    attached.append(attached[0])
    with pytest.raises(DeviceError, match="Several ST-Link V1s"):
        choice.open_flasher("openocd", find_board("stm32vl"), None, False)


def test_a_vl_discovery_does_not_get_another_boards_debugger(cli):
    with virtual_bench() as (rig,):
        assert cli("setup", "--board", "stm32vl", "-m", 2, "--shunt", 1, "--pin", "PA4").stdout
    rigs = load_rigs()
    assert rigs["stm32vl"].debugger_serial is None
    assert len(RigFile(rigs=rigs | {"other": rig.settings}).rigs) == 2
