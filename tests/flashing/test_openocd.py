"""The real OpenOCD: its Tcl port, our set-up for each board, and a whole measurement."""

import os
import shutil
import subprocess
from contextlib import closing

import pytest

from mageec_energy.boards import find_board, known_boards
from mageec_energy.errors import DeviceError, InputError, ToolError
from mageec_energy.flashing import openocd_flasher
from mageec_energy.flashing.openocd_flasher import setup_commands
from mageec_energy.flashing.openocd_server import OpenOcdServer
from mageec_energy.rigs.virtual.bench import virtual_bench
from mageec_energy.rigs.wired.rig import open_wired
from mageec_energy.virtual.energy_rig import EnergyRig
from tests.flashing.jtag import bitbang_adapter
from tests.wired.programs import SCALED, modelled, write

pytestmark = pytest.mark.skipif(not shutil.which("openocd"), reason="OpenOCD is not installed")


@pytest.mark.parametrize("under_reset", [False, True])
@pytest.mark.parametrize("board", known_boards(), ids=lambda board: board.name)
def test_openocd_accepts_each_boards_set_up(board, under_reset):
    commands = [*setup_commands(board, "066dff55", under_reset), "shutdown"]  # before any USB use
    words = [word for command in commands for word in ("-c", command)]
    done = subprocess.run(["openocd", *words], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_a_serial_cannot_carry_tcl():
    with pytest.raises(InputError, match="debugger_serial"):
        setup_commands(find_board("stm32vl"), "1; exec ls")


def test_results_errors_and_a_dead_server_are_told_apart():
    with closing(OpenOcdServer(["noinit"])) as server:
        assert server.call("expr {6 * 7}") == "42"
        assert len(server.call("string repeat 1 200000")) == 200_000
        with pytest.raises(DeviceError, match="invalid command name"):
            server.call("no_such_command")
        server._process.kill()
        with pytest.raises(DeviceError, match="stopped answering"):
            server.call("version")
    with pytest.raises(DeviceError, match=r"did not start.*target/none\.cfg"):
        OpenOcdServer(["source [find target/none.cfg]"])


@pytest.mark.parametrize("version", ["0.9.0", "0.10.0", "0.11.0"])
def test_an_old_openocd_is_not_taken_for_a_loose_cable(tmp_path, monkeypatch, version):
    (tmp_path / "openocd").write_text(f"#!/bin/sh\necho Open On-Chip Debugger {version} >&2\n")
    (tmp_path / "openocd").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ToolError, match=f"{version} is too old"):
        OpenOcdServer([])


def test_openocd_ends_when_its_owner_is_killed():
    with closing(OpenOcdServer(["noinit"])) as server:
        assert server.call("expr {6 * 7}") == "42"
        assert os.getpgid(server._process.pid) != os.getpgrp()  # out of Ctrl-C's reach
        pipe, server._process.stdin = server._process.stdin, None
        pipe.close()  # as the system does for a process that has died
        assert server._process.wait(60) == 0


def test_a_chip_that_was_only_looked_at_is_left_running(monkeypatch):
    with virtual_bench() as (rig,), bitbang_adapter(rig.debugger) as adapter:
        monkeypatch.setitem(openocd_flasher._ADAPTERS, "stlink", adapter)
        with open_wired({"rig": rig.settings.model_copy(update={"flasher": "openocd"})}):
            assert rig.target.halted
        assert not rig.target.halted


def test_openocd_flashes_runs_and_inspects_the_virtual_target(tmp_path, monkeypatch):
    program = write(tmp_path, SCALED)
    # Reading the flash size first puts it beyond the emulator, and so on the board.
    deep = "int benchmark(void) { volatile int a[*(int *)0x1FFFF7CC * 50]; return a[0] = 1; }"
    with virtual_bench() as (rig,), bitbang_adapter(rig.debugger) as adapter:
        monkeypatch.setitem(openocd_flasher._ADAPTERS, "stlink", adapter)
        settings = rig.settings.model_copy(update={"flasher": "openocd", "debugger_serial": None})
        with open_wired({"rig": settings}) as wired:
            bench = EnergyRig(wired, lambda name, value: None)
            with pytest.raises(AssertionError, match="stack overflow on the board"):
                bench.measure(write(tmp_path, deep, "deep"), "-O0")
            result = bench.measure(program, repeats=2)
            assert bench.link.wear.erases == rig.target.erases[0]
    assert result.energy_j == pytest.approx(modelled(tmp_path, [program])["energy_j"][0], rel=0.005)
    assert [window.debug_was_on for window in rig.target.windows[-2:]] == [False, False]
