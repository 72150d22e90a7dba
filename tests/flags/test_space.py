"""The flag space against the compiler itself, and flag sets as text."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mageec_energy.errors import InputError
from mageec_energy.flags.designs import DEFAULT_DESIGN, sample_flag_sets
from mageec_energy.flags.lively import LIVELY_SWITCHES
from mageec_energy.flags.space import LEVELS, read_flag_space
from mageec_energy.flags.syntax import (
    BASELINES,
    is_plain,
    join_flags,
    macro_flags,
    parse_flags,
    tidy_flags,
)
from mageec_energy.toolchain.compiler import Compiler, find_compiler
from tests.toolchain.support import BOARD


@pytest.fixture(scope="module")
def space():
    return read_flag_space(find_compiler(), BOARD.cpu_flags)


def gcc(*words):
    return find_compiler().ask(*BOARD.cpu_flags, *words)


def test_it_has_switches_choices_and_limits(space):
    assert space.options["unroll-loops"].values == ("off", "on")
    assert space.options["tree-pre"].defaults == {
        "-O1": "off",
        "-O2": "on",
        "-O3": "on",
        "-Os": "on",
    }
    assert set(space.options["ira-algorithm="].values) == {"CB", "priority"}
    assert len(space.options["param:max-inline-insns-auto"].values) > 3
    assert len(space.options["param:max-unroll-times"].values) > 3


def test_nothing_in_it_changes_what_a_program_means(space):
    unsafe = "math|wrapv|trapv|short-|pack-struct|signed-zeros|single-precision|finite|races|except"
    assert [name for name in space.options if re.search(unsafe, name)] == []


def test_it_leaves_out_what_hangs_or_breaks_the_compiler(space):
    assert not space.options.keys() & {"ira-share-spill-slots", "selective-scheduling2"}
    assert max(map(int, space.options["param:max-jump-thread-duplication-stmts"].values)) == 60


def test_no_set_overrides_a_projects_no_strict_aliasing(space):
    assert {space.render(level, {"strict-aliasing": "on"}) for level in LEVELS} == set(LEVELS)
    assert space.render("-O2", {"strict-aliasing": "off"}) == "-O2 -fno-strict-aliasing"


def test_a_talkative_wrapper_has_the_same_space(space, tmp_path):
    wrapper = tmp_path / "gcc"
    wrapper.write_text(f'#!/bin/sh\necho "licence checked" >&2\nexec {find_compiler().path} "$@"\n')
    wrapper.chmod(0o755)
    assert read_flag_space(Compiler(str(wrapper), "wrapped"), BOARD.cpu_flags) == space


def test_another_gcc_gives_its_own_space():
    found = [path for major in range(11, 17) if (path := shutil.which(f"gcc-{major}"))]
    if len(found) < 2:
        pytest.skip("needs two major versions of the host's GCC")
    old, new = (read_flag_space(Compiler(path, path), ()).options for path in found[:2])
    assert len(old.keys() & new.keys()) > 150
    assert old.keys() != new.keys()


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("state", ["on", "off"])
def test_a_sets_stand_in_predefines_the_same_macros(space, level, state):
    flags = space.render(
        level, {o.name: state for o in space.options.values() if state in o.values}
    )
    assert is_plain(flags)
    macros = ["-dM", "-E", "-xc", "/dev/null"]
    ours, real = gcc(*macro_flags(flags), *macros), gcc(*flags.split(), *macros)
    assert sorted(ours.splitlines()) == sorted(real.splitlines())


def test_sampling_is_seeded_distinct_and_extends(space):
    sets = sample_flag_sets(space, "random", 60, seed=3)
    assert sample_flag_sets(space, "random", 20, seed=3) == sets[:20]
    assert sample_flag_sets(space, "random", 20, seed=4) != sets[:20]
    assert len({*sets, *BASELINES}) == 65
    assert all(join_flags(*parse_flags(flags)) == flags for flags in sets)


def test_the_compiler_takes_sampled_sets(space):
    for flags in sample_flag_sets(space, "random", 10, seed=5):
        command = [find_compiler().path, *BOARD.cpu_flags, *flags.split(), "-S", "-xc", "-", "-o-"]
        assert subprocess.run(command, input=b"int x;", capture_output=True).returncode == 0


@pytest.mark.parametrize(
    "flags", ["-Ofast", "-O2 -ffast-math", "-fplugin=x", "-O2 -DX", "@file", "-specs=x", "-o x"]
)
def test_other_flags_are_not_plain(flags):
    assert not is_plain(flags)


def test_spacing_makes_no_new_set():
    assert tidy_flags("  -O2\t--param  a=1 '-fweb'\n") == "-O2 --param=a=1 -fweb"


@given(st.text(" \t'\"\\-=Ofa2é", max_size=20))
def test_any_text_is_tidied_once_or_refused(text):
    try:
        tidy = tidy_flags(text)
    except InputError as error:
        assert "Cannot read the flags" in str(error)
    else:
        assert tidy_flags(tidy) == tidy


def test_the_default_design_holds_random_sets_and_the_liveliest_single_changes(space):
    sets = sample_flag_sets(space, DEFAULT_DESIGN, 100, seed=0)
    singles = [parse_flags(flags)[1] for flags in sets if flags.count(" ") == 1]
    assert [name for (name,) in singles] == list(LIVELY_SWITCHES[:50])
    assert sets[::2] == sample_flag_sets(space, "random", 50, seed=0)
