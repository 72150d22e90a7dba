"""Loading a chip through unmodified pyOCD."""

import random
from contextlib import closing
from types import SimpleNamespace

import pytest
from pyocd.core.exceptions import ProbeError
from pyocd.probe.stlink_probe import StlinkProbe

from mageec_energy.boards import find_board
from mageec_energy.errors import DeviceError, InputError, ToolError
from mageec_energy.flashing.chip import Chip
from mageec_energy.flashing.choice import choose_flasher, open_flasher
from mageec_energy.flashing.host import Host, use_host
from mageec_energy.flashing.wear import Wear
from mageec_energy.rigs.virtual.bench import virtual_bench

BOARD = find_board("stm32f0")
IMAGE = random.Random(0).randbytes(4 * 1024 + 3)


@pytest.fixture
def bench(tmp_path):
    with (
        virtual_bench() as (rig,),
        closing(open_flasher("pyocd", BOARD, "virtual1", under_reset=True)) as flasher,
        closing(Wear(tmp_path, "chip", 100)) as wear,
    ):
        yield SimpleNamespace(target=rig.target, chip=Chip(flasher, BOARD), wear=wear)


def test_scattered_changes_erase_only_their_own_pages(bench):
    changed = bytearray(IMAGE)
    for offset in (1024, 3072, 4098):
        changed[offset] ^= 1
    for image in (IMAGE, bytes(changed), bytes(changed[:2000])):
        bench.chip.load(image, bench.wear)
        assert bench.target.machine.flash.tobytes().startswith(image)
    assert bench.target.erases == {0: 1, 1: 2, 2: 1, 3: 2, 4: 2}


def test_a_write_that_only_seems_to_work_is_caught_and_still_counted(bench, monkeypatch):
    monkeypatch.setattr(bench.chip.flasher, "program", lambda address, data: None)
    with pytest.raises(DeviceError, match="does not hold what was written"):
        bench.chip.load(IMAGE, bench.wear)
    assert bench.wear.erases == 1


def test_a_chip_that_boots_elsewhere_is_not_run(bench, monkeypatch):
    bench.chip.load(IMAGE[:64], bench.wear)
    bench.target.machine.flash[1] = 0x1FFF_EC01  # as when BOOT0 maps the boot loader there
    with pytest.raises(DeviceError, match="BOOT0"):
        bench.chip.hold()


def test_a_chip_that_does_not_halt_is_a_fault_to_retry_and_not_a_wrong_board(bench, monkeypatch):
    bench.target.resume()
    monkeypatch.setattr(bench.chip.flasher._session.target, "reset_and_halt", lambda: None)
    with pytest.raises(DeviceError, match="did not halt"):  # pyOCD times out without an error
        bench.chip.identify()


def test_files_in_the_working_folder_do_not_reach_pyocd(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pyocd_user.py").write_text("raise SystemExit")
    (tmp_path / "pyocd.yaml").write_text("[not, a, table]")
    with virtual_bench(), closing(open_flasher("pyocd", BOARD, None, False)) as flasher:
        assert len(Chip(flasher, BOARD).identify()) == 24


@pytest.mark.parametrize(("serial", "words"), [(None, "Several"), ("VIRTUAL", "was not found")])
def test_a_debugger_is_never_guessed(serial, words):
    with virtual_bench(2), pytest.raises(DeviceError, match=words):
        open_flasher("pyocd", BOARD, serial, False)


def test_an_st_link_that_fails_while_opening_is_let_go():
    class Usb:
        serial_number, is_open = "OLD", False

        def open(self):
            self.is_open = True

        def close(self):
            self.is_open = False

        def transfer(self, *arguments, **options):
            raise ProbeError("firmware too old")

    device = Usb()
    with use_host(Host(lambda: [StlinkProbe(device)])), pytest.raises(DeviceError, match="too old"):
        open_flasher("pyocd", BOARD, None, False)
    assert not device.is_open


def test_each_board_gets_a_flasher_that_can_reach_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert choose_flasher(BOARD) == "pyocd"
    with pytest.raises(ToolError, match="install openocd"):
        choose_flasher(find_board("stm32vl"))
    with pytest.raises(InputError, match='flasher = "openocd"'):
        choose_flasher(find_board("stm32vl"), "pyocd")
    (tmp_path / "openocd").touch(0o755)
    assert choose_flasher(find_board("stm32vl")) == choose_flasher(BOARD, "openocd") == "openocd"


@pytest.mark.parametrize("text", ["", "[1, -2]", '{"a": 1}'])
def test_a_damaged_erase_count_is_not_taken_for_zero(tmp_path, text):
    (tmp_path / "chip.json").write_text(text)
    with pytest.raises(InputError, match=r"chip\.json should list"):
        Wear(tmp_path, "chip", 100)
