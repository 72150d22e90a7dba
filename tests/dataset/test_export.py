"""Each export, read back by a reader that did not write it."""

import csv
import io
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat

from mageec_energy.dataset import load
from mageec_energy.dataset.export import TABLES, WRITERS, export
from mageec_energy.dataset.formats import arrays
from mageec_energy.dataset.imports import import_runs
from mageec_energy.spreadsheet import guard_flags, guard_text, unguard_text
from mageec_energy.store.campaign_file import write_campaign

WEKA = Path("/usr/share/java/weka.jar")
PROGRAMS = ["crc", "=1+1", 'it\'s "odd", {50%} \\ é?']
FLAG_SETS = ["-O3", "-O3 -fno-tree-pre", "-O3 -fira-region=all", "-O2 '-DX=a;-b, c'", ""]
REASON = "error: expected ';' here;=2+2\n@SUM(A1)\tend"


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "campaign.h5"
    with write_campaign(path, {"source": "model", "board": "stm32f0"}) as writer:
        for n, program in enumerate(PROGRAMS):
            key = {"program": program, "source_sha256": f"{n:064x}"}
            features = {"ft1": 10 + n, "ft25": n / 3, "units": n}
            writer.append("programs", [key | {"family": f"f{n % 2}", "revision": 1} | features])
            for m, flags in enumerate(FLAG_SETS):
                row = {"status": "ok", "energy_j": (3 + n - m % 2) / 7e5, "time_s": (1 + m) / 3e3}
                row |= {"code_bytes": 800 + m, "cycles": 2**40 + m}
                if (n, m) == (1, 3):
                    row = {"status": "build_failed", "reason": REASON}
                labels = {"flags": flags, "repeat": 0, "source": "model"}
                writer.append("runs", [key | labels | row])
    return path


@pytest.fixture(scope="module")
def data(campaign):
    return load(campaign)


@pytest.fixture
def exported(data, tmp_path):
    def write(table, suffix):
        export(data, table, path := tmp_path / f"{table}{suffix}")
        return path

    return write


def formulas(text, separator):
    """The cells that a spreadsheet would evaluate, if it split the file at `separator`."""
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    return [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]


@pytest.mark.parametrize("table", TABLES)
def test_csv_is_plain_names_its_source_and_holds_no_formula(exported, table):
    path = exported(table, ".csv")
    assert set(pd.read_csv(path)["source"]) == {"model"}
    for separator in ",;\t":
        assert formulas(path.read_text(), separator) == []


def test_pandas_can_drop_the_space_before_flags(exported):
    read = pd.read_csv(exported("runs", ".csv"))
    assert set(FLAG_SETS[:3]) < set(read["flags"].str.strip())


def test_csv_keeps_every_digit_and_flags_paste_into_a_shell(exported, data):
    read = pd.read_csv(
        exported("runs", ".csv"), converters={"energy_j": lambda c: float(c or "nan")}
    )
    np.testing.assert_array_equal(read["energy_j"], data.runs["energy_j"])
    np.testing.assert_array_equal(read["cycles"], data.runs["cycles"].astype(float))
    for cell, flags in set(zip(read["flags"].fillna(""), data.runs["flags"], strict=True)):
        shell = subprocess.run(["sh", "-c", f"printf '%s\\n' gcc {cell}"], capture_output=True)
        assert shell.stdout.decode().splitlines() == ["gcc", *shlex.split(flags)]


AWKWARD = st.text("-=+@;,'\"\t\n aO2", max_size=8)


@given(st.lists(AWKWARD, max_size=3))
def test_guarded_flags_are_the_same_words(words):
    guarded = guard_flags(shlex.join(words))
    assert shlex.split(guarded) == words
    assert not re.search(r'(^|[;\t\n])"*[-=+@]', guarded)


@given(AWKWARD)
def test_guarded_text_comes_back(text):
    assert not re.search(r'(^|[;\t\n])[\s"]*[-=+@]', guard_text(text))
    assert unguard_text(guard_text(text)) == text


def test_a_modelled_export_imports_unchanged_and_stays_modelled(exported, data, tmp_path):
    runs, labels = exported("runs", ".csv"), exported("labels", ".csv")
    again = import_runs(runs, tmp_path / "again.h5", features=labels)
    assert again.source.adjective == "modelled"
    pd.testing.assert_frame_equal(
        again.runs.drop(columns="source_sha256"), data.runs.drop(columns="source_sha256")
    )
    # The answers in the labels table have not become features.
    pd.testing.assert_frame_equal(again.features, data.features, check_dtype=False)


def test_parquet_in_duckdb_and_pandas(exported, data):
    path = exported("runs", ".parquet")
    query = "select program, flags, energy_j, cycles from read_parquet(?)"
    expected = data.runs[["program", "flags", "energy_j", "cycles"]].astype(object)
    assert duckdb.execute(query, [str(path)]).fetchall() == [
        tuple(None if pd.isna(cell) else cell for cell in row) for row in expected.to_numpy()
    ]
    query = "select decode(key), decode(value) from parquet_kv_metadata(?)"
    metadata = dict(duckdb.execute(query, [str(path)]).fetchall())
    assert metadata["source"] == "model"
    assert json.loads(metadata["units"]) == {"energy_j": "J", "time_s": "s", "code_bytes": "B"}
    ratios = pd.read_parquet(exported("ratios", ".parquet"))
    assert "modelled" in ratios.attrs["note"]
    assert ratios.set_index("program").loc["crc", "-O3 -fno-tree-pre"] == pytest.approx(2 / 3)


def weka(*words):
    if not (WEKA.exists() and shutil.which("java")):
        pytest.skip("needs Debian's weka package")
    java = ["java", "-Xshare:auto", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-cp", WEKA]
    result = subprocess.run([*java, *map(str, words)], capture_output=True, encoding="utf-8")
    # WEKA exits with 0 after most errors.
    assert "Exception" not in result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("table", TABLES)
def test_weka_loads_each_table(exported, data, table):
    summary = weka("weka.core.Instances", exported(table, ".arff"))
    assert f"Relation Name:  {table} (modelled)" in summary
    assert f"Num Instances:  {len(getattr(data, table))}\n" in summary


def test_weka_sees_the_same_values_and_can_learn_a_label(exported, data, tmp_path):
    xml = tmp_path / "runs.xrff"
    weka("weka.core.converters.XRFFSaver", "-i", exported("runs", ".arff"), "-o", xml)
    rows = [[value.text for value in row] for row in ElementTree.parse(xml).iter("instance")]
    read = pd.DataFrame(rows, columns=data.runs.columns).fillna("?")
    assert list(read["program"]) == list(data.runs["program"])
    assert list(read["flags"]) == [flags or "?" for flags in data.runs["flags"]]
    assert set(read["reason"]) == {"?", REASON}
    assert list(read["energy_j"] == "?") == list(data.runs["energy_j"].isna())
    assert "J48" in weka("weka.classifiers.trees.J48", "-t", exported("labels", ".arff"), "-no-cv")


@pytest.mark.parametrize("table", TABLES)
def test_npz_needs_no_pickle(exported, table):
    with np.load(exported(table, ".npz"), allow_pickle=False) as file:
        read = dict(file)
    assert read["source"] == "model"
    assert json.loads(str(read["about"]))["board"] == "stm32f0"
    assert set(read["program"]) == set(PROGRAMS)
    assert set(read["variables"]) == set(read) - {
        "source",
        "about",
        "variables",
        "columns",
        "units",
    }


def test_npz_values(exported, data):
    with np.load(exported("runs", ".npz")) as runs, np.load(exported("ratios", ".npz")) as ratios:
        assert list(runs["flags"]) == list(data.runs["flags"])
        np.testing.assert_array_equal(runs["energy_j"], data.runs["energy_j"])
        assert dict(zip(runs["variables"], runs["units"], strict=True))["energy_j"] == "J"
        np.testing.assert_array_equal(ratios["ratios"], data.ratios)
        assert list(ratios["flags"]) == list(data.ratios.columns)


def test_a_long_table_gives_each_text_once(exported, data, monkeypatch):
    monkeypatch.setattr(arrays, "MAX_PLAIN_TEXT_ROWS", 3)
    with np.load(exported("runs", ".npz")) as runs:
        assert list(runs["flags_values"][runs["flags_index"]]) == list(data.runs["flags"])
    runs = loadmat(exported("runs", ".mat"), simplify_cells=True)
    for name in ("program", "source_sha256"):
        places = runs[f"{name}_index"].astype(int) - 1
        assert list(runs[f"{name}_values"][places]) == list(data.runs[name])


def test_matlab_names_are_legal_and_map_back_to_columns(exported, data):
    read = loadmat(exported("labels", ".mat"), simplify_cells=True)
    assert all(re.fullmatch(r"[A-Za-z]\w{0,62}", name, re.ASCII) for name in read["variables"])
    names = dict(zip(read["columns"], read["variables"], strict=True))
    assert list(read[names["label_tree-pre"]]) == list(data.labels["label_tree-pre"])
    assert list(read[names["units"]]) == list(data.labels["units"])
    assert (read["source"], read["about"]["board"]) == ("model", "stm32f0")


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="needs Octave")
def test_octave_loads_matlab_files(exported, data):
    script = (
        f"r = load('{exported('runs', '.mat')}'); m = load('{exported('ratios', '.mat')}');"
        "disp(jsonencode({r.source, r.status, r.flags, r.code_bytes, size(m.ratios)}))"
    )
    result = subprocess.run(["octave-cli", "-qf", "--eval", script], capture_output=True)
    sizes = [None if pd.isna(size) else size for size in data.runs["code_bytes"]]
    texts = [list(data.runs[name]) for name in ("status", "flags")]
    assert json.loads(result.stdout) == ["model", *texts, sizes, list(data.ratios.shape)]


@pytest.mark.parametrize("suffix", WRITERS)
def test_an_empty_campaign_exports(tmp_path, suffix):
    with write_campaign(tmp_path / "empty.h5", {"source": "probe", "board": "stm32f0"}):
        pass
    for table in TABLES:
        assert export(load(tmp_path / "empty.h5"), table, tmp_path / f"{table}{suffix}") == 0


def test_the_command_never_replaces_a_campaign(cli, campaign, tmp_path):
    shutil.copy(campaign, tmp_path / "named.csv")
    (tmp_path / "link.npz").symlink_to("named.csv")
    for output in ("named.csv", "link.npz"):
        result = cli("export", "named.csv", "-o", output)
        assert result.returncode == 1
        assert "never replaces" in result.stderr
    assert (tmp_path / "named.csv").read_bytes() == campaign.read_bytes()


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (
            ["-o", "OUT.CSV", "--table", "features"],
            0,
            "3 rows of features to OUT.CSV, from the mod",
        ),
        (["-o", "out.xlsx"], 1, ".csv, .parquet, .arff, .mat, .npz"),
        (["-o", "out.csv", "--table", "setup"], 1, "runs, features, labels, ratios"),
        (["-o", "absent/out.csv"], 1, "Cannot write absent/out.csv"),
    ],
)
def test_the_command(cli, campaign, words, code, message):
    result = cli("export", campaign, *words)
    assert result.returncode == code
    assert message in result.stderr
