"""The campaign file, its tables, export and import, on bench_tables' made-up campaign."""

import json
from functools import cache

import numpy as np
import pandas as pd

from mageec_energy import dataset
from mageec_energy.dataset.export import export
from mageec_energy.store import hdf5, journal
from mageec_energy.store.tables import to_rows
from tests.speed.bench_tables import SETS, made_up
from tests.speed.cost import command
from tests.speed.interfaces.case import Case

RUNS = (2_000, 50_000, 500_000)
LOAD = "from mageec_energy import dataset; data = dataset.load('c.h5'); data.runs\n"
READ_WITH_H5PY = """
import h5py, pandas
with h5py.File('c.h5') as file:
    file.visititems(lambda _, node: (isinstance(node, h5py.Dataset) and node[()], None)[1])
"""
ADD_A_RUN = """
from pathlib import Path
from mageec_energy.store.campaign_file import write_campaign
with write_campaign(Path('c.h5'), {'source': 'model', 'board': 'stm32f0'}) as writer:
    row = {'program': 'p000000', 'source_sha256': 'p000000', 'flags': '-Og', 'repeat': 0}
    writer.append('runs', [row])
"""


@cache
def campaign_bytes(runs):
    return hdf5.encode(made_up(runs // SETS))


def on_campaign(source):
    def prepare(folder, runs):
        (folder / "c.h5").write_bytes(campaign_bytes(runs))
        return source

    return prepare


def case(name, prepare, floor_name="", floor_source="", unit="runs", sizes=RUNS):
    floor = (lambda *_: floor_source) if floor_source else None
    return Case(name, prepare, unit, sizes, floor_name, floor)


def exporting(suffix, peer=""):
    prepare = on_campaign(command("export", "c.h5", "-o", f"runs{suffix}"))
    floor = (f"loading, then pandas `{peer}`", f"{LOAD}data.runs.{peer}('peer')") if peer else ()
    return case(f"export -o runs{suffix}", prepare, *floor)


def beside_the_reference(folder, runs):
    contents = made_up(runs // SETS)
    contents.setup.update(dataset.load().setup)
    (folder / "c.h5").write_bytes(hdf5.encode(contents))
    return "from mageec_energy import dataset; dataset.load(dataset.REFERENCE, 'c.h5').runs"


def after_a_kill(folder, runs):
    """Every run is still in the journal."""
    contents = made_up(runs // SETS)
    rows, contents.tables["runs"] = to_rows(contents.tables["runs"]), made_up(1).tables["runs"]
    (folder / "c.h5").write_bytes(hdf5.encode(contents))
    lines = (json.dumps(["runs", [row]]).encode() + b"\n" for row in rows)
    (folder / "c.h5.journal").write_bytes(journal.header(contents.setup) + b"".join(lines))
    return LOAD


def import_runs(folder, runs):
    on_campaign("")(folder, runs)
    export(dataset.load(folder / "c.h5"), "runs", folder / "runs.csv")
    return command("import", "runs.csv", "-o", "lab.h5")


def import_features(folder, programs):
    names = pd.Index([f"p{number}" for number in range(programs)], name="program")
    values = np.random.default_rng(0).lognormal(size=(programs, 100))
    pd.DataFrame(values, names).add_prefix("ft").to_csv(folder / "features.csv")
    pd.DataFrame({"flags": "-O2", "energy_j": values[:, 0]}, names).to_csv(folder / "runs.csv")
    return command("import", "runs.csv", "--features", "features.csv", "-o", "lab.h5")


CASES = [
    case("dataset.load()", on_campaign(LOAD), "importing pandas, reading by h5py", READ_WITH_H5PY),
    case("dataset.load(REFERENCE, FILE)", beside_the_reference),
    case(
        "dataset.load(), from a journal",
        after_a_kill,
        "importing pandas, `json.loads`",
        "import json, pandas\nfor line in open('c.h5.journal'): json.loads(line)",
        sizes=(2_000, 20_000, 200_000),
    ),
    case("data.to_sklearn()", on_campaign(LOAD + "data.to_sklearn()"), "loading", LOAD),
    case("data.ratios", on_campaign(LOAD + "data.ratios, data.folds"), "loading", LOAD),
    case("adding a run to a campaign", on_campaign(ADD_A_RUN), "loading", LOAD),
    exporting(".csv", "to_csv"),
    exporting(".parquet", "to_parquet"),
    *map(exporting, (".arff", ".mat", ".npz")),
    case(
        "export --table labels",
        on_campaign(command("export", "c.h5", "--table", "labels", "-o", "labels.csv")),
    ),
    case("import", import_runs, "pandas `read_csv`", "import pandas; pandas.read_csv('runs.csv')"),
    case(
        "import --features",
        import_features,
        "pandas `read_csv`",
        "import pandas; pandas.read_csv('features.csv')",
        "programs x 100 features",
        (100, 2_000, 20_000),
    ),
]
