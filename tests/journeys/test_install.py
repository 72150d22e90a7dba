"""Installed from a wheel or a git URL, it runs from any folder. Needs no network."""

import json
import os
import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]


def call(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


def test_it_measures_from_its_own_files(installed, tmp_path):
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}}
    where = "from mageec_energy.paths import FIRMWARE; print(FIRMWARE)"
    assert call(sys.executable, "-c", where, **options).startswith(str(installed))
    words = ["measure", "crc32", "--board=stm32f0", "--emulate", "--flags=-O2", "--json"]
    (summary,) = json.loads(call(installed / "bin/mageec-energy", *words, **options))
    assert summary["o2_energy_j"] > 0


def test_without_a_compiler_it_names_the_install_command(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = cli("measure", "--board", "stm32f0", "--emulate")
    assert done.returncode == 1
    assert "arm-none-eabi-gcc is not on PATH. Install it with: " in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("pins", ["run", "test"])
def test_the_pins_meet_every_declared_need(pins):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"].values() if pins == "test" else []
    lines = (ROOT / f"requirements/{pins}.txt").read_text().splitlines()
    pinned = [line.split()[0].split("==") for line in lines if not line.startswith("#")]
    for need in map(Requirement, chain(project["dependencies"], *extras)):
        versions = [version for name, version in pinned if name == canonicalize_name(need.name)]
        assert versions, f"{need} is not pinned; run scripts/pin"
        assert all(version in need.specifier for version in versions), f"{need}; run scripts/pin"
