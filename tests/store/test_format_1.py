"""Format 1 is frozen: every release must open the files in format1/ whole. Never make them again.

Release 0.1.0 wrote them:

- emulated.h5, by `measure` and `tune` on two versions of a program, with every status. A second
  program is only in the journal, which a `kill -9` left.
- wired.h5, by `measure --trace` on a virtual rig with a PPK2, so its figures are modelled too.
- imported.h5, by `import`, from three made-up rows.

Each JSON file has the rows as the campaign handed them over to be stored, or as they were typed.
"""

import json
import shutil
from pathlib import Path

import h5py
import pandas as pd
import pytest

from mageec_energy import dataset
from mageec_energy.campaign import session
from mageec_energy.campaign.measure import measure
from mageec_energy.store.campaign_file import write_campaign
from mageec_energy.store.schema import FORMAT_VERSION, KEYS
from tests.store.test_documented_recipes import PAGE
from tests.toolchain.support import PLAIN, write_program

FOLDER = Path(__file__).with_name("format1")
NAMES = ("emulated", "wired", "imported")


def expected(name):
    recorded = json.loads((FOLDER / f"{name}.json").read_text())
    tables = recorded["tables"]
    if "traces" in tables:
        tables["traces"] = pd.DataFrame(tables["traces"][0]).to_dict("records")
    return recorded["setup"], tables


def filled_cells(table):
    rows = table.to_dict("records")
    return [{k: v for k, v in row.items() if not pd.isna(v) and v != ""} for row in rows]


def typed(rows):
    return [{key: (type(value), value) for key, value in row.items()} for row in rows]


def layout(path):
    """What another program's reader would meet, by h5py alone."""
    found = {}

    def describe(name, node):
        attributes = {key: repr(value) for key, value in node.attrs.items() if key != "about"}
        is_column = isinstance(node, h5py.Dataset)
        found[name] = attributes, is_column and (node.dtype, node[()].tobytes(), node.compression)

    with h5py.File(path) as file:
        file.visititems(describe)
        return found | {key: file.attrs[key] for key in ("format", "format_version", "source")}


@pytest.fixture
def copies(tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", NAMES)
def test_every_value_is_read(name):
    setup, tables = expected(name)
    data = dataset.load(FOLDER / f"{name}.h5")
    assert data.setup == setup
    assert set(data.contents.tables) == set(tables)
    for table, rows in tables.items():
        assert typed(filled_cells(data.contents.tables[table])) == typed(rows), table


def test_the_tables_that_users_see():
    emulated, wired, imported = (dataset.load(FOLDER / f"{name}.h5") for name in NAMES)
    assert set(emulated.labels["program"]) == {"checked", "sum", "sum@b98bdf29"}
    assert emulated.runs["status"].nunique() == 8
    assert emulated.estimates.loc["sum", "-O3"] == 1
    assert "work" in set(emulated.functions["function"])
    window_j = wired.traces["power_w"] @ wired.traces["duration_s"]
    assert window_j == pytest.approx(wired.runs["energy_j"][0] * wired.runs["calls"][0])
    assert imported.builds["energy_j"][0] == pytest.approx(0.012625)


def test_the_files_have_every_table_and_the_page_names_every_column():
    page, seen = PAGE.read_text(), set()
    for name in NAMES:
        setup, tables = expected(name)
        seen |= set(tables)
        words = {*setup, *tables}
        for table in tables.keys() - {"programs", "functions"}:  # features have their own page
            words.update(*tables[table])
        assert [word for word in words if f"`{word}`" not in page] == []
    assert seen == set(KEYS)


def test_measure_folds_the_journal_in_and_extends_the_file(copies, tmp_path, monkeypatch):
    setup, tables = expected("emulated")
    # Today's compiler and runtime may differ from the file's, which is not what is tested here.
    monkeypatch.setattr(session, "write_campaign", lambda path, _: write_campaign(path, setup))
    write_program(tmp_path, PLAIN, "zebra")
    measure(["zebra.c"], session.Settings(output="emulated.h5", emulate=True), flags=["-O2"])
    assert not Path("emulated.h5.journal").exists()
    after = dataset.load("emulated.h5").contents.tables
    assert list(after["runs"][["program", "status"]].iloc[-1]) == ["zebra", "ok"]
    for name, rows in tables.items():
        assert filled_cells(after[name].query("program != 'zebra'")) == rows


@pytest.mark.skipif(FORMAT_VERSION != 1, reason="a later format may be laid out otherwise")
def test_what_is_written_today_is_still_format_1(copies):
    setup, tables = expected("wired")
    tables["programs"][0]["build_arguments"] = ""
    with write_campaign(Path("again.h5"), setup) as writer:
        for name, rows in tables.items():
            writer.append(name, rows)
        journal = Path("again.h5.journal").read_text().splitlines()
    assert layout("again.h5") == layout("wired.h5")
    assert json.loads(journal[0]) == {"format": "mageec-energy campaign", "setup": setup}
    assert dict(map(json.loads, journal[1:])) == tables
