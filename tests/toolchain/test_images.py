"""Our short cuts give the image that plain gcc and objcopy give, and the runtime serves real C."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest

from mageec_energy.errors import BuildError
from mageec_energy.flags.designs import sample_flag_sets
from mageec_energy.flags.space import read_flag_space
from mageec_energy.programs.find import find_programs
from mageec_energy.rigs.emulated import EmulatedRig
from mageec_energy.rigs.mailbox import Request
from mageec_energy.toolchain import assembly
from mageec_energy.toolchain.builder import Builder
from mageec_energy.toolchain.compiler import find_compiler
from tests.toolchain.plain_build import PlainBuild
from tests.toolchain.support import BOARD, PLAIN, WORK, wrap_compiler, write_program

# Each returns work()'s 780 only if the runtime did its part.
PROGRAMS = {
    "malloc": """#include <stdlib.h>
        int benchmark(void) {
            char *volatile fits = malloc(5000), *volatile too_big = malloc(4000);
            return fits && !too_big ? work() : 0;
        }""",
    "library_leaves_a_big_stack": """#include <assert.h>
        #include <stdio.h>
        #include <stdlib.h>
        int benchmark(void) {
            volatile char frame[5000];
            frame[0] = rand();
            assert(n);
            return printf("%d!\\n", n) == 4 ? work() : 0;
        }""",
    "constructors": """static int k;
        __attribute__((constructor(102))) static void second(void) { k *= 2; }
        __attribute__((constructor(101))) static void first(void) { k += 3; }
        int benchmark(void) { return work() + k - 6; }""",
    "over_aligned": """_Alignas(1024) int data[3] = {1, 2, 3}; _Alignas(256) char zeros[5];
        int benchmark(void) {
            int *volatile p = data; char *volatile q = zeros;
            return work() + ((int)p & 1023) + ((int)q & 255) + q[4] + p[2] - 3;
        }""",
    "own_main": """int benchmark(void) { return work(); }
        int main(void) { for (;;) {} }""",
    "named_sections": """__attribute__((section(".settings"))) volatile int one = 1;
        __attribute__((section(".tables"))) const int table[] = {1, 2};
        __attribute__((section(".ramfunc"), noinline)) int from_ram(void) { return work(); }
        int benchmark(void) { return from_ram() * one * table[n - 40]; }""",
    "maths": """#include <math.h>
        int benchmark(void) { return work() + (int)sqrt(n) - 6 + (int)(n / 100LL); }""",
}


@pytest.fixture(scope="module")
def builder():
    return Builder(BOARD)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return PlainBuild(BOARD, tmp_path_factory.mktemp("plain"))


def result_of(image):
    answer = EmulatedRig(BOARD).execute(image, Request())
    assert answer.failure is None
    return answer.result


@pytest.mark.parametrize("name", ["crc32", "kalman_altitude", "ecg_monitor"])
def test_image_equals_a_plain_build(name, builder, plain):
    space = read_flag_space(builder.compiler, BOARD.cpu_flags)
    flag_sets = ["-O0", "-Os -fno-inline", "-O2 -flto", *sample_flag_sets(space, "random", 3, 1)]
    (program,) = find_programs([name])
    snapshot = builder.snapshot(program, flag_sets)
    for flags in flag_sets:
        expected = hashlib.sha256(plain.build(program, flags)).hexdigest()
        assert builder.build(snapshot, flags).sha256 == expected, flags


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_runtime_serves(name, builder, plain, tmp_path):
    program = write_program(tmp_path, WORK + PROGRAMS[name])
    snapshot = builder.snapshot(program, ["-O2 -flto"])
    for flags in ("-O0", "-O2 -flto"):
        assert result_of(builder.build(snapshot, flags)) == 780
    assert builder.build(snapshot, "-O0").flash == plain.build(program, "-O0", name == "malloc")


def test_cc1_alone_gives_what_the_driver_gives(builder, tmp_path, monkeypatch):
    """-finline-limit sets that same parameter, so here the driver's order of words counts."""
    (program,) = find_programs(["sha256"])
    options = (*BOARD.cpu_flags, "-std=gnu99", "-fno-strict-aliasing")
    flag_sets = ["-O3 --param=max-inline-insns-auto=0 -finline-limit=5000", "-fweb -Os -fno-web"]
    (unit,) = builder.snapshot(program).text_for("-O2").units
    tools, real = [], assembly.run_tool

    def spy(command, **settings):
        tools.append(Path(command[0]).name)
        return real(command, **settings)

    def compiled():
        maker = assembly.AssemblyMaker(find_compiler())
        return [maker.make(unit, options, flags) for flags in flag_sets]

    monkeypatch.setattr(assembly, "run_tool", spy)
    direct = compiled()
    assert tools[-2:] == ["cc1"] * 2
    wrap_compiler(tmp_path, monkeypatch, "-fweb", ":")
    assert compiled() == direct
    assert tools[-2:] == ["arm-none-eabi-gcc"] * 2


def test_flags_reach_the_preprocessor(builder, tmp_path):
    source = """int benchmark(void) { return 0
        #ifdef EXTRA
            + EXTRA
        #endif
        #ifdef __OPTIMIZE_SIZE__
            + 1
        #endif
        #ifdef __NO_INLINE__
            + 2
        #endif
        ; }"""
    expected = {"-O3": 0, "-Os": 1, "-O1 -fno-inline": 2, "-O2 '-DEXTRA=4 + 4'": 8, "-O0": 2}
    snapshot = builder.snapshot(write_program(tmp_path, source), expected)
    assert {flags: result_of(builder.build(snapshot, flags)) for flags in expected} == expected


def test_a_link_error_reads_the_same_every_time(builder, tmp_path):
    program = write_program(tmp_path, "int absent(void); int benchmark(void) { return absent(); }")
    snapshot, messages = builder.snapshot(program, ["-flto"]), set()
    for _ in range(2):
        with pytest.raises(BuildError, match="undefined reference to `absent'") as error:
            builder.build(snapshot, "-flto")
        messages.add(str(error.value))
    assert len(messages) == 1


def test_the_source_hash_follows_code_and_nothing_else(builder, tmp_path):
    def digest(folder, header, source=PLAIN):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "size.h").write_text(header)
        program = write_program(tmp_path / folder, f'#include "size.h"\n{source}')
        return builder.snapshot(program).sha256

    header = "#ifdef BIG\nint size = 9;\n#else\nint size = 1;\n#endif\n"
    first = digest("a", header)
    assert digest("b é", f"/* remark */\n\n{header}", f"// remark\n{PLAIN}") == first
    assert digest("c", header.replace("1", "2")) != first
    assert digest("d", header.replace("9", "8")) != first
    assert digest("e", header, PLAIN.replace("40", "41")) != first


def test_a_snapshot_ignores_later_edits(builder, tmp_path):
    snapshot = builder.snapshot(write_program(tmp_path, PLAIN))
    write_program(tmp_path, "not C")
    assert result_of(builder.build(snapshot, "-O1 -fweb")) == 780


def test_the_set_up_names_the_whole_toolchain(builder):
    setup = builder.setup()
    linker = subprocess.check_output([shutil.which("arm-none-eabi-ld"), "--version"], text=True)
    assert setup["binutils"] == linker.splitlines()[0]
    assert setup["newlib"].replace(".", "").isdecimal()
