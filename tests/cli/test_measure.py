"""The commands as a user types them."""

import json
import re
import subprocess
import sys

import pandas as pd
import pytest

from tests.toolchain.support import PLAIN, VERIFY

MEASURE = ["measure", "--board", "stm32f0", "--emulate"]


def test_summary_json_and_csv_agree(cli, tmp_path):
    done = cli(*MEASURE, "crc32", "--samples", "2")
    assert done.returncode == 0
    assert "modelled, not measured" in done.stderr.splitlines()[0]
    assert done.stdout.startswith("Modelled energy")

    (summary,) = json.loads(cli(*MEASURE, "crc32", "--samples", "2", "--json").stdout)
    cli("export", "campaign.h5", "--table", "runs", "-o", "runs.csv")
    runs = pd.read_csv(tmp_path / "runs.csv", skipinitialspace=True).set_index("flags")
    energy_j = runs["energy_j"]
    assert (len(runs), set(runs["source"])) == (7, {"model"})
    assert energy_j[summary["best_flags"]] == energy_j.min()
    assert summary["best_energy_j"] == pytest.approx(energy_j.min())
    row = next(line.split() for line in done.stdout.splitlines() if line.startswith("crc32"))
    figures = [energy_j["-O2"], energy_j["-O3"], energy_j.min()]
    assert row[1:4] == [f"{joules * 1e6:.2f}" for joules in figures]
    assert row[5] == f"{energy_j.min() / energy_j['-O3'] - 1:+.1%}"


def test_a_users_file_as_editors_save_it(cli, tmp_path):
    text = f"/* größe */{PLAIN}{VERIFY}"
    files = {
        "plain.c": text.encode(),
        "with bom.c": text.encode("utf-8-sig"),
        "-windows.c": text.replace("\n", "\r\n").encode("latin-1"),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    done = cli(*MEASURE, *(f"./{name}" for name in files), "--flags=-O2", "--json")
    energies = [summary["o2_energy_j"] for summary in json.loads(done.stdout)]
    assert energies[0] > 0
    assert energies == energies[:1] * 3


def test_failed_builds_are_data(cli):
    done = cli(*MEASURE, "crc32", "--flags=-O2 -fno-such-flag", "--flags=-O2")
    assert done.returncode == 0
    assert re.search("crc32: build_failed in 1 build.*unrecognized.*-fno-such-flag", done.stdout)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["measure", "crc32"], 2, "--board"),
        ([*MEASURE, "-j0"], 2, "--jobs"),
        (["measure", "--board", "z80"], 1, "The boards are"),
        ([*MEASURE, "crc23"], 1, "Did you mean crc32"),
        ([*MEASURE, "--flags=-DX='"], 1, "Cannot read the flags"),
        ([*MEASURE, "--design", "best"], 1, "The designs are"),
        ([*MEASURE, "--samples", "99999999"], 1, "Cannot take"),
        ([*MEASURE, "--timeout", "nan"], 2, "timeout"),
        ([*MEASURE, "-o", "absent/campaign.h5"], 1, "Cannot write absent/campaign.h5"),
        ([*MEASURE, "-o", "."], 1, "Is a directory"),
        (["run", "absent.elf", "--board", "stm32f0"], 1, "Cannot read absent.elf"),
        (["export", "absent.h5", "-o", "runs.csv"], 1, "absent.h5"),
    ],
)
def test_bad_input_names_its_cause(cli, words, code, message):
    done = cli(*words)
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("command", "key", "value"),
    [
        ("boards", "board", "stm32f0"),
        ("flags", "flag", "-ftree-pre"),
        ("programs", "program", "crc32"),
    ],
)
def test_listings(cli, command, key, value):
    assert value in [row[key] for row in json.loads(cli(command, "--json").stdout)]
    assert value in cli(command).stdout.split()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "mageec_energy", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split()[-1].partition(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in imported
    heavy = "numpy pandas numba h5py pydantic scipy sklearn matplotlib pyocd usb rich dask"
    assert imported.isdisjoint(heavy.split())
    assert "measure" in done.stdout
