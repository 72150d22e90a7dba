"""docs/for-labs.md: set up, lose power, resume, calibrate and share."""

import re
import signal
import subprocess
import time
import tomllib

import pandas as pd
import pytest

from mageec_energy import dataset
from mageec_energy.emulator.model import PUBLISHED_MODEL

BUILDS, REPEATS = 7 * 5, 3
SMALLER = {
    "--samples 20": f"--samples 0 --repeats {REPEATS}",
    "-o lab.html": "-o lab.html --no-behaviour",
}


def kill_halfway(page, campaign):
    """Start the page's next command, and give the rows that it had finished when it was killed."""
    command = ["bash", "-c", "exec " + page.steps_left.pop(0).text]
    env = page.env | {"TMPDIR": str(page.folder)}  # a kill leaves scratch folders
    with subprocess.Popen(command, cwd=page.folder, env=env) as process:
        try:
            while process.poll() is None and not (
                campaign.exists() and len(dataset.load(campaign).runs) > BUILDS * REPEATS / 3
            ):
                time.sleep(0.3)
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    return dataset.load(campaign).runs


def test_a_lab_loses_power_and_nothing_else(open_page, tmp_path):
    page, campaign = open_page("for-labs.md", SMALLER), tmp_path / "lab.h5"
    checks = page.follow(until="doctor").stdout
    assert len(re.findall(r"(?m)^ok +virtual: \w+ +Simulated: ", checks)) == 4

    before = kill_halfway(page, campaign)
    assert len(before) < BUILDS * REPEATS
    resumed = page.follow(until="measure")
    assert "modelled, not measured" in resumed.stderr.splitlines()[0]
    assert f"{len(before) // REPEATS} of {BUILDS} builds already saved" in resumed.stderr
    assert int(re.search(r"has used (\d+) of", resumed.stderr)[1]) >= len(
        set(before["image_sha256"])
    )
    after = dataset.load(campaign).runs
    assert list(zip(after["status"], after["source"], strict=True)) == [("ok", "model")] * (
        BUILDS * REPEATS
    )
    key = ["program", "flags", "repeat"]
    was, now = (runs.astype(object).set_index(key) for runs in (before, after))
    pd.testing.assert_frame_equal(now.loc[was.index, was.columns], was, check_exact=True)

    assert "the readings are simulated" in page.follow(until="calibrate").stdout
    model = tomllib.loads((tmp_path / "model.toml").read_text())
    assert model["event_nj"] == pytest.approx(PUBLISHED_MODEL.event_nj, rel=0.01)
    assert "simulated readings" in dataset.load(tmp_path / "desk.h5").setup["model"]

    page.follow()
    report = (tmp_path / "lab.html").read_text()
    assert "modelled, not measured" in report
    assert "measured energy" not in report.lower()
    assert str(tmp_path) not in report
    assert not list(tmp_path.glob("*.journal"))
