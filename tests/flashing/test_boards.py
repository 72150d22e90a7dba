"""Board files, and each board's runtime on a core that is not our emulator."""

import json
import shutil
import struct
import subprocess
import time

import pytest
import unicorn
from unicorn import arm_const

from mageec_energy.boards import FLASH_BASE, RAM_BASE, find_board, known_boards
from mageec_energy.errors import InputError
from mageec_energy.programs.find import find_programs
from mageec_energy.rigs.mailbox import (
    MAILBOX_BYTES,
    Option,
    Reply,
    Request,
    State,
    mailbox_address,
)
from mageec_energy.toolchain.builder import Builder
from tests.wired.programs import write

QEMU_MACHINES = {"stm32vl": "stm32vldiscovery", "stm32f4": "netduinoplus2"}
FLOATS = """
#include <math.h>
static volatile float side = 3.0f;
int benchmark(void) { side += 1; return 1000 * sqrtf(side * side + 9); }
"""


def build(board, program, flags="-O2"):
    builder = Builder(board)
    return builder.build(builder.snapshot(find_programs([program])[0]), flags)


def boot_in_qemu(board, image, request, folder):
    (folder / "flash.bin").write_bytes(image.flash)
    (folder / "mailbox.bin").write_bytes(request.encode())
    address = mailbox_address(board)
    command = ["qemu-system-arm", "-M", QEMU_MACHINES[board.name], "-kernel", "flash.bin"]
    command += ["-device", f"loader,file=mailbox.bin,addr={address},force-raw=on"]
    command += ["-display", "none", "-serial", "none", "-qmp", "stdio"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as qemu:

        def ask(name, **arguments):
            print(
                json.dumps({"execute": name, "arguments": arguments}), file=qemu.stdin, flush=True
            )
            while "return" not in json.loads(qemu.stdout.readline()):
                pass

        try:
            ask("qmp_capabilities")
            for _ in range(3000):
                ask("stop")
                ask("memsave", val=address, size=MAILBOX_BYTES, filename="mailbox.out")
                reply = Reply.decode((folder / "mailbox.out").read_bytes())
                if reply.state not in (0, State.RUNNING):
                    break
                ask("cont")
                time.sleep(0.01)
            return reply
        finally:
            qemu.kill()


@pytest.mark.skipif(not shutil.which("qemu-system-arm"), reason="QEMU is not installed")
@pytest.mark.parametrize("name", QEMU_MACHINES)
def test_the_runtime_boots_in_qemu(name, tmp_path):
    board = find_board(name)
    reply = boot_in_qemu(board, build(board, "sha256"), Request(3, settle_loops=99), tmp_path)
    assert (reply.state, reply.calls, reply.verdict) == (State.DONE, 3, 1)

    floats = build(board, write(tmp_path, FLOATS))
    reply = boot_in_qemu(board, floats, Request(5, options=Option.RESTART), tmp_path)
    assert (reply.state, reply.result) == (State.DONE, 5000)

    crashing = build(board, write(tmp_path, "int benchmark(void) { __builtin_trap(); }"))
    reply = boot_in_qemu(board, crashing, Request(), tmp_path)
    assert reply.state == State.FAULT
    assert crashing.describe(reply.fault_pc).endswith("in benchmark")


@pytest.mark.parametrize("board", known_boards(), ids=lambda board: board.name)
def test_the_debugger_and_the_runtime_set_the_same_registers(board):
    """Two readings of ST's headers, one in Python and one in C, must agree."""
    core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
    image, written = build(board, "crc32"), {}
    core.mem_map(FLASH_BASE, board.flash_bytes)
    core.mem_map(RAM_BASE, board.ram_bytes)
    core.mem_write(FLASH_BASE, image.flash)

    def read(core, offset, size, base):
        value = written.get(base + offset, [0])[-1]
        if base + offset == 0x4002_1000:  # the ready bits of the F0's PLL and the L0's HSI
            return value | (value & 1 << 24) << 1 | (value & 1) << 2
        return value | (value & 3) << 2 if base + offset in (0x4002_1004, 0x4002_100C) else value

    def store(core, offset, size, value, base):
        written.setdefault(base + offset, []).append(value)

    for base, size in ((0x4000_0000, 0x2000_0000), (0xE000_0000, 0x10_0000)):
        core.mmio_map(base, size, read, base, store, base)
    stack, entry = struct.unpack_from("<2I", image.flash)
    core.reg_write(arm_const.UC_ARM_REG_SP, stack)
    core.emu_start(entry, 0, count=200_000)

    reply = Reply.decode(bytes(core.mem_read(mailbox_address(board), MAILBOX_BYTES)))
    assert (reply.state, reply.verdict) == (State.DONE, 1)
    for address, mask, value in board.family.before_release(board.trigger_port, board.trigger_bit):
        assert value in [one & mask for one in written[address]]
    high, low = 1 << board.trigger_bit, 1 << board.trigger_bit + 16
    assert [high, low, low] in written.values()


def test_sectors_follow_the_chip():
    sizes = [part.stop - part.start for part in find_board("stm32f4").sectors(300_000)]
    assert sizes == [16_384] * 4 + [65_536, 131_072, 131_072]


def test_a_board_file_inherits_all_but_what_names_a_chip(tmp_path):
    (path := tmp_path / "Nucleo.TOML").write_text(
        'Base = "stm32f0discovery"\nname = "f030"\nchip = "STM32F030R8"\nrated-erases = 1000'
    )
    board = find_board(str(path))
    assert (board.rated_erases, board.clock_hz) == (1000, 20_000_000)
    assert (board.emulated, board.pyocd_target, board.device_ids) == (False, None, ())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('trigger = "PC0"', "unknown key 'trigger'; the keys are .*trigger_pin"),
        ('trigger_pin = "PA13"', "trigger_pin: .*debugger's"),
        ("clock_hz = 168000000", "needs clock_hz = 16000000"),
        ('runtime = "stm32h7"', "runtime: .*'stm32f0'"),
        ('chip = "STM32F030R8"', "rated_erases"),
        ("#" * 1_000_000, "1,000,000 bytes"),
        ("emulated = true", "only an STM32F0"),
        ('core = "cortex-m3"', "no FPU"),
        ("sector_bytes = [0]", "sector_bytes"),
        ('openocd_target = "a]; exec ls; [b.cfg"', "openocd_target"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistyped_board_file_names_the_key(tmp_path, line, words):
    (path := tmp_path / "board.toml").write_text(f'base = "stm32f4"\nname = "mine"\n{line}')
    with pytest.raises(InputError, match=words):
        find_board(str(path))
