"""Names, globs, files, folders and manifests."""

import json
import os
import shlex

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from mageec_energy import tomlfile
from mageec_energy.errors import InputError
from mageec_energy.programs import csource, folders
from mageec_energy.programs.find import STARTER_SET, bundled_programs, find_programs

ENTRY = "int benchmark(void) { return 1; }\n"


def names(*specs):
    return [program.name for program in find_programs([str(spec) for spec in specs])]


def sources(path):
    return {
        program.name: [str(source.relative_to(path)) for source in program.sources]
        for program in find_programs([str(path)])
    }


def test_bundled_names_families_and_globs():
    bundled = bundled_programs()
    assert names() == list(STARTER_SET)
    assert find_programs(["all"]) == bundled
    assert len({program.name for program in bundled}) == len(bundled)
    assert names("crc3*", "crc32").count("crc32") == 1
    for family in {program.family for program in bundled}:
        assert names(family) == [program.name for program in bundled if program.family == family]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("sha265", "Did you mean sha256"),
        ("CRC32", "Did you mean crc32"),
        ("missing.c", "no file or folder missing.c"),
        ("", "No program"),
        ("x" * 5000, "No program"),
        (__file__, "not a .c file"),
        (os.devnull, "not a regular file"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_no_program(spec, message):
    with pytest.raises(InputError, match=message):
        find_programs([spec])


def test_programs_with_one_file_name_get_stable_names(tree):
    top = tree(dict.fromkeys(["a/fir.c", "b/fir.c", "b/fir/main.c", "c/crc32.c"], ENTRY))
    assert names(top / "a/fir.c", top / "b/fir.c") == ["a-fir", "b-fir"]
    assert names(top / "b/fir.c", top / "a/fir.c") == ["b-fir", "a-fir"]
    assert names(top / "a/fir.c", top / "b/../a/fir.c") == ["fir"]
    assert names(top / "c/crc32.c", "crc32") == ["c-crc32", "crc32"]
    programs = find_programs([str(top)])
    assert len({program.name for program in programs}) == 4
    assert {p.family for p in find_programs([str(top / "a/fir.c"), str(top / "b")])} == {"fir"}


def test_a_folder_with_one_benchmark_is_one_program(tree):
    top = tree(
        {
            "src/main.c": '#include "table.c"\nint\nbenchmark ()\n{ return 1; }',
            "src/table.c": "int table[2];",
            "lib/maths.c": "/* int benchmark(void) { */ int benchmark(void);",
            "include/maths.h": "",
            "build/CMakeFiles/probe.c": "",
            "._main.c": "",
        }
    )
    assert sources(top) == {top.name: ["lib/maths.c", "src/main.c"]}
    assert find_programs([str(top)])[0].include_dirs == (top, top / "include")


def test_a_folder_of_programs_shares_only_the_helpers_each_uses(tree, caplog):
    top = tree(
        {
            "alone.c": ENTRY,
            "user.c": "int benchmark(void) { return mix(1); }",
            "mix.c": "unsigned int\nmix(int x)\n{ return primes[x]; }",
            "common/primes.c": "const int primes[] = {2, 3};",
            "notes.c": "this is not C",
            "big/a.c": ENTRY,
            "big/b.c": "",
        }
    )
    assert sources(top) == {
        "alone": ["alone.c"],
        "user": ["user.c", "mix.c", "common/primes.c"],
        "big": ["big/a.c", "big/b.c"],
    }
    assert "notes.c" in caplog.text


def test_a_file_whose_include_is_commented_out_is_compiled(tree):
    main = '// #include "a.c"\n/*\n#include "b.c"\n*/ char c = \'"\';\n#include "c.c"\n' + ENTRY
    top = tree({"main.c": main, "a.c": "", "b.c": "", "c.c": ""})
    assert sources(top) == {top.name: ["a.c", "b.c", "main.c"]}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\n"), ("utf-8-sig", "\r\n"), ("latin-1", "\r\n")]
)
def test_sources_as_editors_save_them(cli, tree, encoding, newline):
    top = tree({"alone.c": ENTRY})
    files = {
        "user.c": "// Mixes \n// é\nint benchmark(void)\n{ return mix(); }\n",
        "mix.c": "int mix(void)\n{ return 1; } // é\n",
    }
    for name, text in files.items():
        (top / name).write_text(text, encoding=encoding, newline=newline)
    _, user = json.loads(cli("programs", top, "--json").stdout)
    assert (user["about"], user["sources"]) == ("Mixes", [str(top / name) for name in files])


@pytest.mark.parametrize("spec", ["wide.c", "."])
def test_utf16_is_named_as_the_cause(tree, caplog, spec):
    top = tree({"a.c": ENTRY, "b.c": ENTRY})
    (top / "wide.c").write_text(ENTRY, encoding="utf-16")
    find_programs([str(top / spec)])
    assert caplog.text.count("wide.c is UTF-16") == 1


def test_a_manifest(tree):
    manifest = """
        name = "motor"
        family = "control"
        sources = ["src/*.c", 'lib\\pid [v2].c']
        include-dirs = "lib"
        defines = ["GAIN=3", "-DFAST"]
        options = ["-std=c99 -fwrapv"]
    """
    top = tree({"mageec.toml": manifest, "src/a.c": "", "lib/pid [v2].c": "", "lib/test.c": ""})
    [program] = find_programs([str(top), str(top / "mageec.toml")])
    assert (program.name, program.family) == ("motor", "control")
    assert program.sources == (top / "src/a.c", top / "lib/pid [v2].c")
    assert program.include_dirs == (top / "lib",)
    assert (program.defines, program.options) == (("GAIN=3", "FAST"), ("-std=c99", "-fwrapv"))


@settings(max_examples=40)
@given(st.lists(st.from_regex(r"[A-Z]{1,3}(=[a-z0-9'\"\\(),]{1,8})?", fullmatch=True), min_size=1))
def test_options_pasted_from_a_makefile_mean_what_they_do_there(tmp_path_factory, defines):
    top = tmp_path_factory.mktemp("pasted")
    (top / "a.c").touch()
    (top / "my lib").mkdir()
    pasted = " ".join("-D" + shlex.quote(define) for define in defines)
    manifest = {"defines": pasted, "include_dirs": "-I. -I 'my lib'"}
    (top / "mageec.toml").write_text(tomli_w.dumps(manifest))
    [program] = find_programs([str(top)])
    assert (program.defines, program.include_dirs) == (tuple(defines), (top, top / "my lib"))


def test_a_value_may_hold_spaces(tree):
    manifest = """defines = ['URL="a b=1 -Dc"', "SAME=(a == b)", "T=unsigned long"]"""
    [program] = find_programs([str(tree({"mageec.toml": manifest, "a.c": ""}))])
    assert program.defines == ('URL="a b=1 -Dc"', "SAME=(a == b)", "T=unsigned long")


def test_suffixes_in_capitals(tree):
    top = tree({"MAGEEC.TOML": 'name = "loud"', "a.c": ENTRY, "FIR.C": ENTRY})
    assert names(top / "MAGEEC.TOML", top / "FIR.C") == ["loud", "FIR"]


def test_a_manifest_without_sources_takes_the_whole_folder(tree):
    top = tree({"p/mageec.toml": 'defines = ["N=1"]', "p/a.c": ENTRY, "p/x/b.c": "", "q.c": ENTRY})
    assert sources(top) == {"q": ["q.c"], "p": ["p/a.c", "p/x/b.c"]}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('sources = ["b.c"]', "'b.c' matches no .c file"),
        ('include_dirs = ["inc"]', "no folder"),
        ('includes = ["."]', "unknown key 'includes'; the keys are .*include_dirs"),
        ('defines = ["A B"]', "NAME or NAME=VALUE"),
        ('defines = "A=1 B=2"', "one in each string"),
        ('defines = "-DA=1 -Iinc"', "'-Iinc' .* is not a -D option"),
        ('options = ["-O3"]', "not a language option"),
        ('name = ""', "name: give one line"),
        ("sources = [", "not valid TOML"),
        ('# Pasted\nname =\N{NO-BREAK SPACE}"a"', r"line 2.*name =\\N.NO-BREAK SPACE"),
        ("sources = " + "[" * 5000, "not valid TOML"),
        ("check_calls = " + "9" * 5000, "not valid TOML"),
    ],
    ids=lambda value: value[:24],
)
def test_a_wrong_manifest_names_the_cause(tree, line, message):
    with pytest.raises(InputError, match=message):
        find_programs([str(tree({"mageec.toml": line, "a.c": ENTRY}))])


@pytest.mark.parametrize(
    ("spec", "name", "module"),
    [("a.c", "a.c", csource), (".", "a.c", csource), (".", "mageec.toml", tomlfile)],
)
def test_a_huge_file_is_refused_however_it_is_reached(tree, spec, name, module):
    top = tree({"mageec.toml": 'sources = "a.c"', "a.c": ENTRY})
    os.truncate(top / name, module.MAX_BYTES + 1)
    with pytest.raises(InputError, match=f"{name} is over {module.MAX_BYTES:,} bytes"):
        find_programs([str(top / spec)])


def test_empty_and_huge_folders_are_refused(tree, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"holds no \.c file"):
        find_programs([str(tmp_path)])
    monkeypatch.setattr(folders, "MAX_ENTRIES", 2)
    with pytest.raises(InputError, match="over 2 files"):
        find_programs([str(tree(dict.fromkeys(["a.c", "b.c", "c.c"], "")))])
