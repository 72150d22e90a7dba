"""docs/for-engineers.md, on firmware with its own makefile, start-up code and linker script."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest


def microjoules(done):
    return [float(figure) for figure in re.findall(r"energy +([\d.]+) uJ", done.stdout)]


def test_tuned_flags_pay_in_the_firmware_and_a_slower_module_fails_ci(open_page, tmp_path):
    shutil.copytree(Path(__file__).with_name("sensor_node"), tmp_path, dirs_exist_ok=True)
    page = open_page("for-engineers.md", {"--budget 60": "--budget 10"})

    (tuned,) = microjoules(page.follow(until="mageec-energy tune"))
    before, after = microjoules(page.follow(until="mageec-energy run"))
    assert after == pytest.approx(tuned, rel=0.005)
    assert after < 0.8 * before

    assert "1 passed" in page.follow().stdout
    report = ElementTree.parse(tmp_path / "energy.xml")
    recorded = {each.get("name"): each.get("value") for each in report.iter("property")}
    assert recorded["source"] == "model"
    assert float(recorded["energy_j"]) == pytest.approx(tuned * 1e-6, rel=0.005)

    # The same answer, with the filter run twice.
    source, call = tmp_path / "vib/src/report.c", "vib_filter(samples, clean);"
    source.write_text(source.read_text().replace(call, call * 2))
    failed = page.run("pytest energy", check=False)
    assert failed.returncode == 1
    assert re.search(r"^E +(AssertionError: )?assert [\d.e-]+ < ", failed.stdout, re.MULTILINE)
