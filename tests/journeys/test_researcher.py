"""docs/for-researchers.md, with a tiny suite laid out as Embench is."""

import re

import numpy as np
import pandas as pd
import pytest

from mageec_energy import dataset
from mageec_energy.boards import find_board
from mageec_energy.toolchain.builder import Builder

# Its one program has a bundled program's name.
SUITE = {
    "support/support.h": "#define WORDS (4 * GLOBAL_SCALE_FACTOR)\n",
    "support/main.c": '#include "boardsupport.h"\n',
    "src/crc32/crc.c": """
        #include "support.h"
        volatile unsigned word = 7;
        int benchmark(void) {
            unsigned crc = 0;
            for (int i = 0; i < WORDS; i++) {
                crc ^= word;
                for (int bit = 0; bit < 32; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
            }
            return crc;
        }
    """,
}


def figure(row, text):
    return float(re.search(rf"^{row} +([\d.]+)", text, re.MULTILINE)[1])


def test_a_model_is_scored_and_a_suite_joins_the_reference(open_page, tmp_path):
    reference, page = dataset.load(), open_page("for-researchers.md")

    scores = page.follow(until="print(evaluate").stdout
    assert figure("oracle", scores) < figure("my_model", scores) < figure("-O3", scores) == 1
    oracle = np.exp(np.log(reference.ratios.min(axis=1)).mean())
    assert figure("oracle", scores) == pytest.approx(oracle, abs=0.001)

    for name, installed in Builder(find_board("stm32f0")).setup().items():
        if name != "runtime_sha256" and installed != reference.setup[name]:
            pytest.skip(f"the reference was made with {name} {reference.setup[name]}")
    for name, text in SUITE.items():
        (tmp_path / "embench-iot" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "embench-iot" / name).write_text(text)
    scores = page.follow().stdout

    both, added = dataset.load(tmp_path / "both.h5"), "embench-iot-crc32"
    table = pd.read_csv(tmp_path / "both.csv", index_col="program")
    assert set(table.index) == {*reference.ratios.index, added}
    assert table.loc[added, "ft1"] > 0
    assert both.estimates.loc[added].notna().all()
    kept = both.ratios.loc[list(reference.ratios.index), list(reference.ratios)]
    np.testing.assert_array_equal(kept, reference.ratios)
    assert scores.startswith("1 added programs")
    assert figure("oracle", scores) == pytest.approx(both.ratios.loc[added].min(), abs=1e-5)
    assert figure("-O2", scores) == pytest.approx(both.ratios.loc[added, "-O2"], abs=1e-5)
