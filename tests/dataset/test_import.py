"""Tables as people and spreadsheets save them give the clean table's result, or name the cause."""

import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mageec_energy.dataset import load
from mageec_energy.dataset.imports import import_runs, sheet
from mageec_energy.dataset.imports.cells import read_flags
from mageec_energy.dataset.imports.numbers import read_numbers
from mageec_energy.errors import InputError
from mageec_energy.store.campaign_file import write_campaign

HEADER = "program,flags,energy_j\n"
CLEAN = HEADER + "crc,-O2,0.0125\ncrc,-O3 -fweb,1.2345\n"


@pytest.fixture
def bring_in(tmp_path):
    def run(runs, features=None, **options):
        (tmp_path / "runs.csv").write_bytes(runs if isinstance(runs, bytes) else runs.encode())
        if features:
            options["features"] = tmp_path / "features.csv"
            options["features"].write_bytes(features.encode())
        import_runs(tmp_path / "runs.csv", tmp_path / "out.h5", **options)
        return load(tmp_path / "out.h5")

    return run


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").rstrip(),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        'Program results, "May\n,,\n' + CLEAN + ",,\n\n# The end\n",
        HEADER + "crc,-O2,0.0125\n" + HEADER + "CRC,-O3  -fweb,1.2345,,\n",
        ',Benchmark,FLAGS,Energy (mJ),Notes\n0,crc,-O2,12.5,x\n1,crc,-O3 -fweb,"1,234.5"\n',
        "Program;Flags;Energy [µJ]\ncrc;-O2;12.500,0\ncrc;-O3 -fweb;1\u202f234\u202f500\n",
        "program,flags,ENERGY_UJ\ncrc,=-O2,1.25E+04\ncrc,'-O3 -fweb,1234500\n",
        'program,flags,energy\ncrc,"=""-O2""",12.5 mJ\ncrc,O3 \u2013fweb,1.2345J\n',
    ],
)
def test_one_table_in_many_spellings(bring_in, text):
    data = bring_in(text)
    assert list(data.runs["program"]) == ["crc", "crc"]
    assert list(data.runs["flags"]) == ["-O2", "-O3 -fweb"]
    assert list(data.runs["energy_j"]) == pytest.approx([0.0125, 1.2345], rel=1e-15)
    assert {data.source, *data.runs["source"]} == {"imported"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\ncrc,#NAME?,1\n", r"line 5: flags is '#NAME\?', so a spreadsheet took"),
        (CLEAN + "crc,0,1\n", "line 4: .* formula"),
        (CLEAN + "crc,=-O2-fweb,1\n", "line 4: .* lost a space"),
        (CLEAN + "crc,-o2,1\n", "line 4: .* its case"),
        (CLEAN + "crc,fast,1\n", "line 4: .* not a set of compiler flags"),
        (CLEAN + "crc,,1\n", "line 4: flags is empty"),
        (CLEAN + ",-O1,1\n", "line 4: program is empty"),
        (CLEAN + "crc,-O1,1,5\n", "line 4: this row has more cells"),
        (CLEAN + 'crc,"-O1,1\ncrc,-Os,2\n', "line 4: .* not closed"),
        (CLEAN + "crc,-O1,01-May\n", "line 4: energy_j is '01-May', which is not a number"),
        (CLEAN + "crc,-O1,1e999\n", "line 4: .* too large"),
        (CLEAN + "crc,-O1,0\n", "line 4: .* over zero"),
        (CLEAN + "crc,-O1,3 ms\n", "line 4: .* unit that is not known"),
        ("program;flags;energy_j\ncrc;-O2;1.234\n", "line 2: .* --decimal"),
        (HEADER + 'crc,-O2,"1,234"\n', "line 2: .* --decimal"),
        ("program,flags,energy_kcal,time_s\ncrc,-O2,1,1\n", "line 1: cannot tell the unit"),
        ("program,flags,energy,unit\ncrc,-O2,1,mJ\n", "unit in another column"),
        ("program,flags,energy_j,Energy (mJ)\ncrc,-O2,1,1\n", "the same thing"),
        ("program,flags,power_w\ncrc,-O2,1\n", "no column gives energy or time"),
        ("program,flags,time_s,size\ncrc,-O2,1.5,1.234\n", "line 2: .* cannot be a count"),
        ("program,flags,time_s,status\ncrc,-O2,1,hmm\n", "line 2: .* not a status"),
        ("program,flags,time_s,board\ncrc,-O2,1,a\ncrc,-O2,1,b\n", "line 3: .* one board"),
        ("program,flags,time_s,source\ncrc,-O2,1,probe\ncrc,-O3,1,model\n", "line 3: .* one sou"),
        ("program,flags,time_s,family\ncrc,-O2,1,a\ncrc,-O3,1,b\n", "line 3: family"),
        ("name,energy_j\ncrc,1\n", "no header"),
        ("", "no header"),
        (HEADER, "no rows"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_and_nothing_is_written(bring_in, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        bring_in(text)
    assert [path.name for path in tmp_path.iterdir()] == ["runs.csv"]


@pytest.mark.parametrize(("decimal", "energy_j"), [("point", 1.234), ("comma", 1234)])
def test_the_decimal_option_settles_a_number(bring_in, decimal, energy_j):
    data = bring_in("program;flags;energy_j\ncrc;-O2;1.234\n", decimal=decimal)
    assert list(data.runs["energy_j"]) == [energy_j]


@settings(max_examples=40)
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=4),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_grouped_numbers_in_any_locale(hundredths, marks):
    cells = [f"{n / 100:,.2f}".translate(str.maketrans(",.", marks)) for n in hundredths]
    table = sheet.Sheet(Path("x.csv"), ";", 1, pd.DataFrame({"x": cells}, dtype="string[pyarrow]"))
    read = read_numbers(table, {"x": table.cells["x"]}, None)
    assert list(read["x"]) == [n / 100 for n in hundredths]


@given(st.text("-=O2'\"# f\u2013\\\0", max_size=10))
def test_any_flags_cell_is_refused_or_settles(cell):
    try:
        flags = read_flags(cell)
    except ValueError:
        return
    assert read_flags(flags) == flags


def test_repeats_failures_and_sizes(bring_in):
    heard = []
    data = bring_in(
        "program,flags,Repeat,Status,Time (ms),energy_mj,Size (KiB),room\n"
        "crc,-O2,2,OK,4,3,1.5,a\ncrc,-O2,1,,2,1,1.5,a\n"
        "crc,-O3,1,Wrong result,1,0.1,2,a\ncrc,-Os,1,,7,n/a,2,a\n",
        announce=heard.append,
    )
    assert list(data.runs["repeat"]) == [0, 1, 0, 0]
    assert list(data.runs["status"]) == ["ok", "ok", "wrong_result", "bad_reading"]
    assert list(data.runs["energy_j"].fillna(-1)) == [0.001, 0.003, -1, -1]
    assert list(data.runs["code_bytes"]) == [1536, 1536, 2048, 2048]
    assert list(data.builds.loc[0, ["time_s", "readings"]]) == [0.003, 2]
    assert "first on line 5" in heard[0]
    assert "left out: room" in heard[1]


def test_a_nul_in_a_note_does_not_spoil_the_campaign(bring_in):
    data = bring_in("program,flags,time_s,reason\ncrc,-O2,1,a\0b\ncrc,-O3,1,a\0c\n")
    assert list(data.runs["reason"]) == ["a?b", "a?c"]


def test_a_missing_unit_and_unusual_flags_are_announced(bring_in):
    heard = []
    data = bring_in("program,flags,time\ncrc,-O3,4\ncrc,-O3 -flto,2\n", announce=heard.append)
    assert "read as seconds" in heard[0]
    assert "1 flag set" in heard[1]
    assert data.ratios.loc["crc", "-O3 -flto"] == 0.5


@pytest.mark.parametrize(
    ("cell", "source"),
    [("probe", "imported"), ("Model", "model"), ("simulated", "model"), ("model.c", "imported")],
)
def test_nothing_imported_counts_as_a_probes(bring_in, cell, source):
    data = bring_in(f"program,flags,energy_j,source\ncrc,-O2,1,{cell}\n")
    assert {data.source, *data.runs["source"]} == {source}


def test_features_and_families(bring_in):
    runs = CLEAN + "fir,-O2,1\nlone,-O2,1\n"
    features = (
        "Title\nProgram;Family;FT1;Loop depth;Note\nCRC;sums;-1;2,5;x\nfir;dsp;3;;y\nmd5;;1;1\n"
    )
    assert bring_in(runs, features).features.fillna(0).to_dict("list") == {
        "program": ["crc", "fir", "lone"],
        "family": ["sums", "dsp", "lone"],
        "ft1": [-1, 3, 0],
        "loop_depth": [2.5, 0, 0],
    }


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("program,ft1\ncrc,1\ncrc,2\n", "features.csv, line 3: program is 'crc', as on an earlier"),
        ("program,ft1\ncrc,1\nfir,many\n", "line 3: ft1 is 'many'"),
        ("program,ft1\nfir,1\n", "none of the programs"),
    ],
)
def test_doubtful_features(bring_in, features, message):
    with pytest.raises(InputError, match=message):
        bring_in(CLEAN, features)


def test_a_second_import_adds_and_never_replaces(bring_in):
    bring_in(CLEAN, "program,family,ft1\ncrc,sums,7\n")
    assert len(bring_in(CLEAN).runs) == 2
    data = bring_in(HEADER + "fir,-O2,5\ncrc,-Os,6\n")
    assert list(data.runs["energy_j"]) == [0.0125, 1.2345, 6, 5]
    assert list(data.features.loc[0]) == ["crc", "sums", 7]
    with pytest.raises(InputError, match=r"line 3: .* another result"):
        bring_in(HEADER + "new,-O2,1\nfir,-O2,4\n")
    with pytest.raises(InputError, match="another set-up"):
        bring_in(CLEAN, board="nrf52")
    assert len(bring_in(CLEAN).runs) == 4


def test_a_measured_campaign_takes_no_import(bring_in, tmp_path):
    with write_campaign(tmp_path / "out.h5", {"source": "probe", "board": "stm32f0"}):
        pass
    with pytest.raises(InputError, match="its source is 'probe'"):
        bring_in(CLEAN, board="stm32f0")


def test_limits(bring_in, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(sheet.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        import_runs(tmp_path / "huge.csv", tmp_path / "out.h5")
    for text in (
        CLEAN + "\n" * sheet.MAX_LINES,
        HEADER.strip() + ",x" * sheet.MAX_COLUMNS,
        CLEAN + "crc,-O2" + " -fweb" * 4000 + ",1\n",
    ):
        with pytest.raises(InputError, match="limit"):
            bring_in(text)


def test_the_command(cli, tmp_path):
    (tmp_path / "runs.csv").write_text(CLEAN + "crc,-O2,0.013\n")
    result = cli("import", "runs.csv", "--board", "STM32F0Discovery", "-o", "lab.h5", "--json")
    counts = {"programs": 1, "builds": 2, "runs": 3}
    about = {"file": "lab.h5", "source": "imported", "board": "stm32f0"}
    assert json.loads(result.stdout) == about | counts
    assert "not HDF5" in cli("import", "runs.csv", "-o", "runs.csv").stderr
    assert (tmp_path / "runs.csv").read_text().startswith(CLEAN)
