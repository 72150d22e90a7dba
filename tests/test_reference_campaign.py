import random

import pandas as pd
import pytest

from mageec_energy import dataset
from mageec_energy.boards import find_board
from mageec_energy.campaign.measure import measure
from mageec_energy.campaign.session import Settings
from mageec_energy.dataset.evidence import LEAST_EFFECT
from mageec_energy.dataset.tables import REFERENCE
from mageec_energy.features.estimate import estimate
from mageec_energy.flags.lively import LIVELY_SWITCHES
from mageec_energy.flags.syntax import parse_flags
from mageec_energy.programs.find import bundled_programs, find_programs
from mageec_energy.toolchain.builder import Builder


@pytest.fixture(scope="module")
def reference():
    return dataset.load()


def test_covers_every_program_and_says_that_it_is_modelled(reference):
    assert set(reference.labels["program"]) == {program.name for program in bundled_programs()}
    assert set(reference.runs["source"]) == {"model"}
    assert reference.ratios.shape[1] >= 256
    assert reference.runs.groupby("origin", observed=True)["program"].nunique()["search"] == len(
        reference.programs
    )
    assert REFERENCE.stat().st_size <= 10_000_000


def test_a_failed_build_has_no_ratio_of_size_either(reference):
    assert reference.ratios_of("code_bytes").isna().equals(reference.ratios.isna())


def test_the_lively_switches_are_those_that_move_most_programs(reference):
    singles = reference.ratios.filter(regex=r"^-O3 -f\S+$")
    moved = ((singles - 1).abs() > LEAST_EFFECT).mean()
    by_name = moved.groupby(lambda flags: next(iter(parse_flags(flags)[1]))).max()
    listed = list(LIVELY_SWITCHES)
    assert by_name[listed].min() > by_name.drop(listed).max() - 0.02


@pytest.mark.parametrize("seed", range(6))
def test_a_sample_of_rows_rebuilds_exactly(reference, seed, tmp_path):
    installed = Builder(find_board("stm32f0")).setup()
    # A changed runtime is our doing, and calls for a new reference.
    for name in installed.keys() - {"runtime_sha256"}:
        if installed[name] != reference.setup[name]:
            pytest.skip(f"the reference was made with {name} {reference.setup[name]}")
    program = random.Random(seed).choice(list(reference.programs["program"]))
    stored = reference.only([program])
    rows = stored.runs[stored.runs["status"] == "ok"].sample(3, random_state=seed)
    rebuilt = measure(
        [program], Settings(output=tmp_path / "c.h5", emulate=True), flags=list(rows["flags"])
    )

    def comparable(runs):
        return runs.drop(columns="origin").astype(str).set_index("flags").sort_index()

    assert rebuilt.setup == reference.setup
    pd.testing.assert_frame_equal(comparable(rebuilt.runs), comparable(rows))
    pd.testing.assert_frame_equal(rebuilt.features, stored.features, check_dtype=False)
    flags = stored.estimates.columns[seed + 1]
    scores = [
        estimate(*find_programs([program]), find_board("stm32f0"), each) for each in (flags, "-O3")
    ]
    assert scores[0] / scores[1] == pytest.approx(stored.estimates.loc[program, flags])
