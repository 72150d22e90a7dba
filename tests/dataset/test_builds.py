"""Repeats are averaged as the standard library would do it."""

import statistics

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mageec_energy.dataset.builds import average_repeats
from mageec_energy.store.tables import merge, to_frame

REPEATS = st.lists(
    st.floats(1e-9, 1) | st.sampled_from(["bad_reading", "fault"]), min_size=1, max_size=4
)


def averaged(builds):
    """Each build is a list of energies and failures. Two builds go to a program."""
    rows = [
        {"program": f"p{number // 2}", "source_sha256": "0", "flags": f"-O{number % 2}"}
        | {"repeat": repeat, "status": "ok"}
        | {"status" if isinstance(result, str) else "energy_j": result}
        for number, results in enumerate(builds)
        for repeat, result in enumerate(results)
    ]
    return average_repeats(merge("runs", [to_frame(rows)])).to_dict("records")


@settings(max_examples=40)
@given(st.lists(REPEATS, max_size=5))
def test_any_mixture_of_readings_and_failures(builds):
    for results, row in zip(builds, averaged(builds), strict=True):
        good = [] if "fault" in results else [each for each in results if each != "bad_reading"]
        if not good:
            assert row["status"] == ("fault" if "fault" in results else "bad_reading")
            assert pd.isna([row["energy_j"], row["energy_sd_j"], row["readings"]]).all()
            continue
        spread = statistics.stdev(good) if good[1:] else float("nan")
        assert (row["status"], row["readings"]) == ("ok", len(good))
        assert row["energy_j"] == pytest.approx(statistics.mean(good), rel=1e-12, abs=0)
        assert row["energy_sd_j"] == pytest.approx(spread, abs=1e-15, nan_ok=True)


def test_equal_readings_give_that_figure_exactly():
    (row,) = averaged([[0.1] * 3])
    assert (row["energy_j"], row["energy_sd_j"]) == (0.1, 0)
