"""Compiler command lines, and compile_commands.json."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mageec_energy.errors import InputError
from mageec_energy.programs.compilation import Compilation, compilations_in
from mageec_energy.programs.database import MAX_BYTES, read_database

KEPT = [
    *(["-DA=b c"], ["-D", "B"], ["-I", "odd.c"], ["-Iinc"], ["-include", "x.c"], ["-std=c99"]),
    *(["-isystem", "s"], ["-mcpu=cortex-m4"], ["--specs=nano.specs"], ["-funsigned-char"]),
]
DROPPED = [
    *(["-O2"], ["-g3"], ["-o", "out.c"], ["-MF", "deps.c"], ["-MD"], ["-Werror"], ["-flto"]),
    *(["-fplugin=x.so"], ["--param", "a=1"], ["-Wp,-MD,a.d"], ["-fdump-tree-all"], ["lib.a"]),
    *(["-Xclang", "-include"], ["-mllvm", "-a"]),
]


def entry(command, **fields):
    return {"directory": ".", "file": "a.c", "command": command, **fields}


def read(tmp_path, document, compiler=None, encoding="utf-8"):
    path = tmp_path / "compile_commands.json"
    text = document if isinstance(document, str) else json.dumps(document)
    path.write_text(text, encoding=encoding)
    return read_database(path, compiler)


@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(KEPT + DROPPED)))
def test_only_options_that_give_the_source_its_meaning_are_kept(groups):
    words = [word for group in groups for word in group]
    kept = tuple(word for group in groups if group in KEPT for word in group)
    found = compilations_in(["ccache", "gcc", *words, "-c", "a.c"], Path())
    assert found == [Compilation(Path(), "gcc", kept, "a.c")]


def test_languages():
    def sources(line):
        return [each.source for each in compilations_in(line.split(), Path())]

    assert sources("gcc a.c b.S c.cpp -x c d.inc -xc++ e.c -x none f.c") == ["a.c", "d.inc", "f.c"]
    assert sources("g++ a.c") == []


def test_option_files(tree):
    top = tree({"flags": "-I'a b'\r\n@more", "more": "-DX a.c", "loop": "@loop"})
    assert compilations_in(["gcc", "@flags"], top)[0].options == ("-Ia b", "-DX")
    with pytest.raises(InputError, match="include itself"):
        compilations_in(["gcc", "@loop"], top)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_forms_of_entry_mean_the_same(tmp_path, encoding, caplog):
    words = ["cc", '-DNAME="é b"', "-c", "a.c", "b.c"]
    entries = [entry(shlex.join(words)), entry(None, arguments=words), entry("c++ -c x.cpp")]
    expected = Compilation(tmp_path, shutil.which("cc"), ('-DNAME="é b"',), "a.c")
    assert read(tmp_path, entries, encoding=encoding) == [expected]
    assert "1 of 3 entries" in caplog.text


def test_another_compiler_can_stand_in(tmp_path):
    assert read(tmp_path, [entry("clang -c a.c")], "gcc")[0].compiler == shutil.which("gcc")


def test_a_huge_database_is_refused(tree):
    path = tree({"compile_commands.json": "[]"}) / "compile_commands.json"
    os.truncate(path, MAX_BYTES + 1)
    with pytest.raises(InputError, match="over 200,000,000 bytes"):
        read_database(path)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("", "not valid JSON"),
        ({}, "not a compilation database"),
        ([], "compiles no C file"),
        ([entry("gcc a.c"), {"file": "a.c"}], "entry 2 is incomplete"),
        ([entry(None, arguments=["gcc", 3])], "entry 1 is incomplete"),
        ([entry("gcc 'a.c")], "entry 1: cannot split"),
        ([entry("gcc \0 a.c")], "NUL"),
        ([entry("clang -c a.c")], "need GCC.*--compiler"),
        ([entry("/no/such/gcc -c a.c")], "not installed here.*--compiler"),
    ],
)
def test_a_wrong_database_names_the_cause(tmp_path, document, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, document)
