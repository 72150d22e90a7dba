"""Small trees in the shapes of BEEBS and Embench."""

import pytest

from mageec_energy.boards import find_board
from mageec_energy.features.static import static_features
from mageec_energy.programs.find import find_programs

SHARED = '#include "support.h"\nint benchmark(void) { return WIDTH + REPEAT_FACTOR; }\n'
PLAIN = '#include "support.h"\nint benchmark(void) { return 1; }\n'
BEEBS_HEADER = "#define BOARD_REPEAT_FACTOR 64\n#define REPEAT_FACTOR BOARD_REPEAT_FACTOR\n"


def by_name(*paths):
    programs = find_programs([str(path) for path in paths])
    for program in programs:
        assert "benchmark" in static_features(program, find_board("stm32f0")).functions
    return {program.name: program for program in programs}


@pytest.fixture
def beebs(tree):
    top = tree(
        {
            "support/support.h": BEEBS_HEADER,
            "support/main.c": "int main(void) { return 0; }",
            "support/dummy-libc.c": "int rand(void) { return 0; }",
            "src/grid/Makefile.am": "EXTRA_DIST = grid.c\n",
            "src/grid/grid.c": SHARED,
            "src/grid-wide/Makefile.am": (
                "# libold_la_SOURCES = old.c\r\ngrid_wide_SOURCES =\r\n"
                "libgrid_wide_la_SOURCES = grid.c \\\r\n  grid.h\r\n"
                "libgrid_wide_la_CPPFLAGS = -DWIDTH=9 ${AM_CPPFLAGS}\r\n"
                "libgrid_wide_la_CFLAGS = -O2 -fno-strict-aliasing\r\n"
            ),
            "src/grid-thin/Makefile.am": (
                "SRC = ../grid/grid.c\ngrid_thin_SOURCES = ${SRC}\n"
                "AM_CFLAGS = -DWIDTH=2\nAM_CFLAGS += -DTHIN\n"
            ),
            "src/dice/dice.c": "int rand(void);\nint benchmark(void) { return rand(); }",
            "src/template/empty.c": PLAIN,
        }
    )
    (top / "src/grid-wide/grid.c").symlink_to("../grid/grid.c")
    return top


def test_beebs(beebs):
    programs = by_name(beebs)
    assert {name: (p.family, p.defines) for name, p in programs.items()} == {
        "dice": ("dice", ()),
        "grid-thin": ("grid", ("WIDTH=2", "THIN")),
        "grid-wide": ("grid", ("WIDTH=9",)),
    }
    assert programs["dice"].sources == (beebs / "src/dice/dice.c",)
    wide = programs["grid-wide"]
    assert "-fno-strict-aliasing" in wide.options
    assert "-O2" not in wide.options
    assert (wide.check_calls, wide.reinitialise) == (64, True)


def test_a_boards_repeat_count_comes_before_the_default(beebs, tree):
    tree({"config/riscv/boards/any/boardsupport.h": "#define BOARD_REPEAT_FACTOR 8"})
    assert {program.check_calls for program in find_programs([str(beebs)])} == {8}


def test_part_of_a_suite_keeps_the_suites_settings(beebs):
    whole = find_programs([str(beebs)])
    assert find_programs([str(beebs / "src")]) == whole
    assert find_programs([str(beebs / "src/grid-wide")]) == whole[2:]
    assert find_programs([str(beebs / "src/dice/dice.c")]) == whole[:1]
    assert find_programs([str(beebs / "src/grid-*")]) == whole[1:]


def test_a_bundled_name_is_not_taken_and_namesakes_are_one_family(tree):
    files = {"one/src/crc32/a.c": PLAIN, "one/src/lu-int/a.c": PLAIN, "two/src/lu-int/a.c": PLAIN}
    top = tree(files | {"one/support/support.h": "", "two/support/support.h": ""})

    def families(*specs):
        return {p.name: p.family for p in find_programs([str(top / spec) for spec in specs])}

    assert families("one") == {"one-crc32": "crc32", "lu-int": "lu"}
    assert families("one", "two") == {"one-crc32": "crc32", "one-lu-int": "lu", "two-lu-int": "lu"}


def test_beebs_2(tree):
    top = tree({"include/support.h": BEEBS_HEADER, "src/main.c": "", "src/one/one.c": PLAIN})
    assert list(by_name(top)) == ["one"]


def test_an_ordinary_project_with_a_support_header_is_no_suite(tree):
    top = tree({"include/support.h": "", "src/app/app.c": PLAIN, "src/lib/lib.c": ""})
    assert list(by_name(top)) == [top.name]


def test_nor_is_one_with_no_folders_in_src(tree):
    top = tree({"support/support.h": "", "src/app.c": "int benchmark(void) { return 1; }"})
    assert list(by_name(top)) == [top.name]


@pytest.mark.parametrize("scale", ["CPU_MHZ", "GLOBAL_SCALE_FACTOR"])
def test_embench(tree, scale):
    top = tree(
        {
            "support/support.h": "int next_beebs(void);",
            "support/beebsc.c": "static int seed;\n\nint\nnext_beebs (void)\n{ return ++seed; }",
            "support/board.c": '#include "boardsupport.c"',
            "src/draw/a.c": f"int draw(int);\nint benchmark(void) {{ return draw({scale}); }}",
            "src/draw/b.c": '#include "support.h"\nint draw(int n) { return n * next_beebs(); }',
            "src/still/still.c": PLAIN,
        }
    )
    programs = by_name(top)
    assert [path.name for path in programs["draw"].sources] == ["a.c", "b.c", "beebsc.c"]
    assert [path.name for path in programs["still"].sources] == ["still.c"]
    assert (programs["draw"].check_calls, programs["draw"].reinitialise) == (1, False)
