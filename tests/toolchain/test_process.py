import os
import sys

import pytest

from mageec_energy.boards import find_board
from mageec_energy.errors import BuildError, ToolError
from mageec_energy.programs.find import find_programs
from mageec_energy.toolchain import assembly
from mageec_energy.toolchain.builder import Builder
from mageec_energy.toolchain.cache import BuildCache
from mageec_energy.toolchain.process import run_tool


def test_the_time_limit_ends_the_tools_children_too(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    pipe = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with pytest.raises(BuildError, match=r"sh was stopped at its limit of 0\.2 s"):
        run_tool(["sh", "-c", "sleep 900 >pipe & wait"], cwd=tmp_path, time_limit_s=0.2)
    os.set_blocking(pipe, True)
    # Returns only once no process holds the other end.
    assert os.read(pipe, 1) == b""
    os.close(pipe)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_the_kernel_holds_a_limit_that_outlasts_us():
    assert run_tool(["sh", "-c", "cat; ulimit -t"], time_limit_s=77).stdout == b"77\n"


def test_a_crowded_machine_gives_more_time(monkeypatch):
    monkeypatch.setattr(os, "getloadavg", lambda: (1000.0 * os.cpu_count(),) * 3)
    assert run_tool(["sh", "-c", "sleep 0.3; echo done"], time_limit_s=0.1).stdout == b"done\n"


def test_a_full_disk_is_not_blamed_on_the_program():
    with pytest.raises(ToolError, match="Free some disk space"):
        run_tool(["sh", "-c", "echo 'x.o: No space left on device' >&2; exit 1"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_a_compile_that_loops_is_waited_for_only_once(monkeypatch, tmp_path):
    compiles = []

    def loop(command, **options):
        compiles.append(command)
        return run_tool(["sh", "-c", "while :; do :; done"], time_limit_s=1)

    tools = Builder(find_board("stm32f0"), BuildCache(tmp_path))
    snapshot = tools.snapshot(*find_programs(["crc32"]))
    tools.build(snapshot, "-O1")
    monkeypatch.setattr(os, "getloadavg", lambda: (1e4, 0, 0))
    monkeypatch.setattr(assembly, "run_tool", loop)
    for _ in range(2):
        with pytest.raises(BuildError, match="stopped at its limit of 1 s"):
            tools.build(snapshot, "-O2")
    assert len(compiles) == 1
