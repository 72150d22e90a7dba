"""However a campaign is cut up, it ends as the same file."""

import os
import resource
import signal
import time

import pandas as pd
import pytest

from mageec_energy import dataset
from mageec_energy.campaign.measure import measure
from mageec_energy.campaign.session import Settings
from mageec_energy.flags.syntax import BASELINES
from mageec_energy.rigs.emulated import EmulatedMeter
from tests.toolchain.support import PLAIN, wrap_compiler, write_program

PROGRAMS = ["adler32", "crc32"]
HELD = "-O1 -fweb"
WORDS = ["measure", *PROGRAMS, "--board=stm32f0", "--emulate", "--samples=3", f"--flags={HELD}"]


def measured(path, jobs, programs=PROGRAMS, samples=3):
    settings = Settings(output=path, emulate=True, jobs=jobs)
    return measure(programs, settings, samples=samples, flags=[HELD])


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "campaign.h5"
    runs = measured(path, jobs=1).runs
    assert (runs["status"] == "ok").all()
    first, second = (set(runs["flags"][runs["program"] == name]) for name in PROGRAMS)
    assert first == second > set(BASELINES)
    return path.read_bytes()


@pytest.fixture
def held_campaign(tmp_path, monkeypatch, spawn_cli):
    """A running command that has finished five builds and is stuck in the compiler."""
    with monkeypatch.context() as patch:
        os.mkfifo(tmp_path / "gate")
        wrap_compiler(tmp_path, patch, HELD, f"read line <'{tmp_path}/gate'; exit 1")
        process = spawn_cli(*WORDS, "-j1", preexec_fn=hear_ctrl_c)
    # Opening for writing fails until the compiler is waiting at the other end.
    while True:
        assert process.poll() is None, process.stderr.read()
        try:
            gate = os.open(tmp_path / "gate", os.O_WRONLY | os.O_NONBLOCK)
            break
        except OSError:
            time.sleep(0.05)
    yield process
    os.close(gate)


def hear_ctrl_c():
    """A test run that was started in the background ignores it, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def assert_resumes(cli, folder, uninterrupted):
    done = cli(*WORDS, "-j3")
    assert done.returncode == 0
    assert "builds already saved" in done.stderr
    assert (folder / "campaign.h5").read_bytes() == uninterrupted
    assert [path.name for path in folder.glob("*campaign*")] == ["campaign.h5"]


def test_export_and_second_writer_then_kill(held_campaign, cli, tmp_path, uninterrupted):
    assert cli("export", "campaign.h5", "--table", "runs", "-o", "runs.csv").returncode == 0
    assert set(pd.read_csv(tmp_path / "runs.csv")["flags"].str.strip()) == set(BASELINES)
    second = cli(*WORDS)
    assert (second.returncode, "Another command is writing" in second.stderr) == (1, True)

    held_campaign.kill()
    held_campaign.wait()
    assert len(dataset.load(tmp_path / "campaign.h5").runs) == 5
    assert_resumes(cli, tmp_path, uninterrupted)


def test_ctrl_c(held_campaign, cli, tmp_path, uninterrupted):
    held_campaign.send_signal(signal.SIGINT)
    _, stderr = held_campaign.communicate()
    assert held_campaign.returncode == 130
    assert "To resume, run:\nmageec-energy measure adler32 crc32" in stderr
    assert "Traceback" not in stderr
    assert list(dataset.load(tmp_path / "campaign.h5").runs["status"]) == ["ok"] * 5
    assert_resumes(cli, tmp_path, uninterrupted)


def test_a_disk_that_fills(spawn_cli, cli, tmp_path, uninterrupted):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(uninterrupted) // 2,) * 2)

    process = spawn_cli(*WORDS, preexec_fn=limit_file_size)
    _, stderr = process.communicate()
    assert process.returncode == 1
    assert "Cannot write campaign.h5: File too large. Finished results are kept" in stderr
    assert_resumes(cli, tmp_path, uninterrupted)


def test_extending_and_any_number_of_jobs(tmp_path, uninterrupted):
    measured(tmp_path / "campaign.h5", jobs=8, programs=PROGRAMS[1:], samples=1)
    measured(tmp_path / "campaign.h5", jobs=5)
    assert (tmp_path / "campaign.h5").read_bytes() == uninterrupted


def test_an_image_is_run_once_even_across_sittings(tmp_path, monkeypatch):
    real, ran = EmulatedMeter.measure, []

    def counting(meter, image, repeats):
        ran.append(image.sha256)
        return real(meter, image, repeats)

    monkeypatch.setattr(EmulatedMeter, "measure", counting)
    settings = Settings(output=tmp_path / "campaign.h5", emulate=True, jobs=4)
    measure(["crc32"], settings, flags=["-O0", "-O2", "-O2 -fdce", "-O2 -fdse"])
    runs = measure(["crc32"], settings, flags=["-O2 -fgcse"]).runs
    assert (len(runs), len(ran)) == (5, 2)
    assert set(ran) == set(runs["image_sha256"])


def test_a_changed_source_is_kept_apart(tmp_path):
    def cycles(source):
        path = write_program(tmp_path, source).sources[0]
        settings = Settings(output=tmp_path / "campaign.h5", emulate=True, announce=heard.append)
        (value,) = measure([str(path)], settings, flags=["-O2"]).runs["cycles"]
        return value

    heard = []
    old, new = cycles(PLAIN), cycles(PLAIN.replace("40", "80"))
    assert new > 1.5 * old
    assert any("user has changed" in line for line in heard)
    runs = dataset.load(tmp_path / "campaign.h5").runs
    assert dict(zip(runs["program"].str[:5], runs["cycles"], strict=True)) == {
        "user": new,
        "user@": old,
    }
    assert cycles(PLAIN) == old
    assert len(dataset.load(tmp_path / "campaign.h5").runs) == 2
