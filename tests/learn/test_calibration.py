import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from mageec_energy.boards import find_board
from mageec_energy.campaign.measure import measure
from mageec_energy.campaign.session import Settings
from mageec_energy.dataset import load
from mageec_energy.emulator.model import PUBLISHED_MODEL, Counts, EnergyModel
from mageec_energy.emulator.model_file import model_text, read_model
from mageec_energy.errors import InputError
from mageec_energy.learn.calibration import calibrate, fit_energy_model
from mageec_energy.report.calibration import calibration
from mageec_energy.report.drawing import draw
from mageec_energy.rigs import choice
from mageec_energy.rigs.virtual import target
from mageec_energy.rigs.virtual.bench import virtual_bench
from tests.learn.campaigns import campaign, saved

BOARD = find_board("stm32f0")
KNOWN = EnergyModel(
    "known", dict(zip(PUBLISHED_MODEL.event_nj, (1.2, 2.5, 1.5, 0.8, 1.0, 0.4), strict=True))
)


def readings(programs=30, noise=0.0, images=3):
    rng = np.random.default_rng(0)
    rows = []
    for program in range(programs):
        size, mix = 10 ** rng.uniform(3, 6), rng.uniform(0.01, 0.3, 5)
        for image in range(images):
            shares = mix * rng.uniform(0.8, 1.2, 5)
            counts = Counts(0, int(size), *(int(size * share) for share in shares))
            energy_j = KNOWN.energy_j(counts) * (1 + noise * rng.normal())
            names = {"program": f"p{program}", "flags": f"-O{image}", "image_sha256": str(image)}
            rows.append({**names, "energy_j": energy_j, **counts._asdict()})
    return rows


def test_recovers_known_prices_exactly_without_noise():
    result = calibrate(campaign(readings(), source="probe"))
    assert result.model.event_nj == pytest.approx(KNOWN.event_nj)
    assert result.mean_absolute() < 1e-9 < 0.03 < result.mean_absolute("published_error")


def test_agrees_with_weighted_least_squares_in_statsmodels():
    table = pd.DataFrame(readings(noise=0.01))
    result = fit_energy_model(table)
    events = pd.DataFrame(Counts(*(table[name] for name in Counts._fields)).events())
    theirs = sm.WLS(1e9 * table["energy_j"], events, weights=table["energy_j"] ** -2).fit()
    prices = result.prices
    assert prices["fitted_nj"].tolist() == pytest.approx(theirs.params.tolist())
    widths = (prices["high_nj"] - prices["low_nj"]) / (2 * 1.96 * theirs.bse)
    assert widths.between(0.6, 1.6).all()
    assert (result.splits["degrees_of_freedom"] == 14).all()
    assert result.mean_absolute() == pytest.approx(0.008, abs=0.003)


def test_each_program_weighs_the_same_however_many_images_it_has():
    table = pd.DataFrame(readings(noise=0.05))
    lopsided = pd.concat([table, *[table[table["program"] == "p0"]] * 50])
    fitted = fit_energy_model(lopsided).model.event_nj
    assert fitted == pytest.approx(fit_energy_model(table).model.event_nj, rel=1e-5)


def test_failed_builds_and_repeated_images_are_left_out():
    rows = readings()
    rows += [{**rows[0], "flags": "-O3 -fsame"}]
    rows += [{"program": "p1", "flags": "-O3 -fbad", "status": "fault"}]
    assert calibrate(campaign(rows, source="probe")).images == 90


@pytest.mark.parametrize(
    ("rows", "source", "message"),
    [
        (readings(), "model", "are modelled"),
        (readings(), "imported", "are imported"),
        (readings(5), "probe", "at least 6 programs, and there are 5"),
        ([{**row, "multiplies": 0} for row in readings()], "probe", "any multiplies"),
        ([{**row, "ram_writes": row["ram_reads"]} for row in readings()], "probe", "much alike"),
        ([{**row, "instructions": None} for row in readings()], "probe", "no event counts"),
    ],
)
def test_refuses_what_cannot_give_a_model(cli, tmp_path, rows, source, message):
    result = cli("calibrate", saved(campaign(rows, source=source), tmp_path / "c.h5"))
    assert (result.returncode, message in result.stderr) == (1, True)
    assert not (tmp_path / "model.toml").exists()


def test_never_writes_over_the_campaign(cli, tmp_path):
    path = saved(campaign(readings(), source="probe"), tmp_path / "c.h5")
    before = path.read_bytes()
    assert ".toml" in cli("calibrate", path, "-o", path).stderr
    assert path.read_bytes() == before


def test_command_writes_the_model_and_the_plot(cli, tmp_path):
    result = cli(
        "calibrate", saved(campaign(readings(), source="probe"), tmp_path / "c.h5"), "--json"
    )
    assert json.loads(result.stdout)["published_mean_absolute_error"] > 0.03
    assert read_model(tmp_path / "model.toml", BOARD).event_nj == pytest.approx(KNOWN.event_nj)
    assert (tmp_path / "model.png").read_bytes().startswith(b"\x89PNG")


def test_reads_a_model_as_typed_on_windows(tmp_path):
    lines = [f"{event.replace('_', '-').title()} = {nj:g}" for event, nj in KNOWN.event_nj.items()]
    text = "\r\n".join(['board = "STM32F0Discovery"', "[event_nj]", *lines])
    (tmp_path / "m.toml").write_bytes(text.encode("utf-8-sig"))
    assert read_model(tmp_path / "m.toml", BOARD).event_nj == KNOWN.event_nj


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2.5", "-2.5", "multiplies"),
        ("2.5", "nan", "multiplies"),
        ("2.5", "2,5", "not valid TOML"),
        ("multiplies = 2.5", "", "multiplies: Field required"),
        ("multiplies", "muls", "unknown key 'muls'"),
        ("1.2", "0", "above 0"),
        ("stm32f0", "stm32f4", "model of stm32f4"),
        ("20000000", "48000000", "48,000,000 Hz"),
    ],
)
def test_a_wrong_model_file_is_named(tmp_path, old, new, message):
    (tmp_path / "m.toml").write_text(model_text(KNOWN, "stm32f0", 20_000_000).replace(old, new))
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / "m.toml", BOARD)


def test_measure_and_tune_use_the_model_and_keep_it_apart(cli, tmp_path):
    (tmp_path / "m.toml").write_text(model_text(KNOWN, "stm32f0", 20_000_000))
    words = ["measure", "--board", "stm32f0", "--flags", "-O2", "crc32"]
    assert "m.toml. Energy and time are modelled" in cli(*words, "--model", "m.toml").stderr
    data = load(tmp_path / "campaign.h5")
    run = data.runs.iloc[0]
    assert run["energy_j"] == pytest.approx(KNOWN.energy_j(Counts(*run[list(Counts._fields)])))
    assert (run["source"], data.setup["model"]) == ("model", "known")
    assert "another set-up" in cli(*words).stderr
    tuned = cli("tune", "crc32", "--board=stm32f0", "--budget=1", "--model=m.toml")
    assert (tuned.returncode, len(load(tmp_path / "campaign.h5").runs)) == (0, 2)
    assert "Give one of them" in cli(*words, "--model", "m.toml", "--rig", "bench").stderr


def test_recovers_the_prices_of_a_virtual_chip_through_its_probe(monkeypatch, tmp_path):
    programs = ["crc32", "fir_q15", "heap_sort", "pid_loop", "nmea_parser", "rc4", "adler32"]
    flags = ["-O0", "-O2"]
    monkeypatch.setattr(target, "PUBLISHED_MODEL", KNOWN)
    with virtual_bench() as (rig,):
        monkeypatch.setattr(choice, "real_rigs", lambda: {rig.name: rig.settings})
        wired = measure(programs, Settings(output=tmp_path / "w.h5", repeats=1), flags=flags)
    result = calibrate(wired)
    assert result.images == 14
    assert result.model.event_nj == pytest.approx(KNOWN.event_nj, rel=0.01)
    section = calibration(result)
    picture = draw(section.plot, "", "svg").decode()
    shown = [result.model.name, section.findings[0], section.tables[1].title, picture]
    assert all("simulated" in text and "measured" not in text for text in shown)
