"""`is_plain` against every option that the installed GCC has."""

import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mageec_energy.flags.syntax import is_plain
from mageec_energy.toolchain.compiler import find_compiler
from tests.toolchain.support import BOARD, PLAIN


def gcc(*words, **options):
    command = [find_compiler().path, *BOARD.cpu_flags, *words]
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.fixture(scope="module")
def plain_words():
    """Every spelling that GCC completes and `is_plain` lets through, with 1 for any value."""
    known = gcc("--completion=-").stdout.split()
    assert len(known) > 3000
    with_choices = {word[: word.rindex("=") + 1] for word in known if re.search("=[^=]+$", word)}
    words = {word + "1" * word.endswith(("=", "-")) for word in set(known) - with_choices}
    return sorted(filter(is_plain, words))


@pytest.fixture(scope="module")
def c_options(plain_words):
    """The -f options among them that the C compiler heeds."""
    listing = gcc("--help=common", "--help=c", "--help=optimizers").stdout
    names = set(re.findall(r"^  -f(?:no-)?([\w-]+)", listing, re.MULTILINE))
    words = [w for w in plain_words if re.sub(r"^-f(no-)?|=.*", "", w) in names]
    assert len(words) > 400
    return words


def test_only_levels_parameters_and_f_options_pass(plain_words):
    assert [word for word in plain_words if not re.match(r"-O.?$|--param=|-f", word)] == []


def test_none_takes_a_file_by_gccs_own_account(plain_words):
    takes_file = r"^  (-f[\w-]+=)(?:\S*(?:file|path|dir|name)|.*\b(?:plugin|a file|where to)\b)"
    options = re.findall(takes_file, gcc("--help", "-v").stdout, re.MULTILINE)
    assert {"-fplugin=", "-fdump-final-insns="} <= set(options)
    assert [word for word in plain_words if word.startswith(tuple(options))] == []


@pytest.mark.parametrize("negated", [False, True])
def test_together_they_start_write_and_define_nothing_more(c_options, negated, tmp_path):
    words = [word for word in c_options if word.startswith("-fno-") == negated]
    words = ["-O2", *(word for word in words if word != "-fno-inline")]
    (tmp_path / "user.c").write_text(PLAIN)

    def steps(words):
        """Each program that the driver would run, with all the linker's arguments."""
        plan = gcc(*words, "-###", "-nostdlib", "user.c", cwd=tmp_path).stderr
        lines = re.sub(r"/cc\w{6}\.", "", plan).splitlines()
        *compiling, linking = (line for line in lines if line.startswith(" "))
        return [line.split()[0] for line in compiling], linking

    def macros(words):
        return sorted(gcc(*words, "-dM", "-E", "user.c", cwd=tmp_path).stdout.splitlines())

    assert steps(words) == steps(["-O2"])
    assert macros(words) == macros(["-O2"])
    done = gcc(*words, "-S", "user.c", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["user.c", "user.s"]


@pytest.mark.parametrize(
    "flags",
    """-fplugin=x -fplugin-arg-x-y -specs=x --specs=x -wrapper -Bx @x -Wl,-Map=x -Wa,-al=x
    -Wp,-MD,x -MD -ox -save-temps -fdump-tree-all=x -fdump-final-insns -fopt-info=x -fprofile-use=x
    -fprofile-generate -fauto-profile=x -fbranch-probabilities -ftest-coverage -fcompare-debug
    -fstack-usage -fcallgraph-info -fsave-optimization-record -freport-bug -ftarget-help -flto
    -fuse-ld=gold -fuse-linker-plugin -fself-test=x -fmodule-mapper=x -fpre-include=x -fdoc-file=x
    -fgo-c-header=x -fintrinsic-modules-path=x -flinker-output=rel -fvtable-verify=std
    -fdiagnostics-format=json -fsso-struct=big-endian -gsplit-dwarf --param""".split(),  # noqa: SIM905
)
def test_known_dangers_are_refused(flags):
    assert not is_plain(f"-O2 {flags}")


@given(st.sampled_from(["-O2 -fweb", "-O2 --param=a=1"]), st.integers(0, 15), st.characters())
def test_a_plain_set_is_only_words_to_a_shell_or_a_makefile(flags, place, character):
    harmless = character.isascii() and (character.isalnum() or character in " =-_")
    assert harmless or not is_plain(flags[:place] + character + flags[place:])


@pytest.mark.parametrize("gap", ["\n", "\r", " \\\n", "\N{NO-BREAK SPACE}", " '", " #", " $"])
def test_other_gaps_between_words_are_refused(gap):
    assert not is_plain(f"-O2{gap}-fweb")
