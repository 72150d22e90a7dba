"""Prediction, evaluation, analyses and the report. Each command only wraps its Python call."""

import numpy as np
import pandas as pd

from mageec_energy.emulator.model import PUBLISHED_MODEL, Counts
from mageec_energy.programs.find import bundled_programs
from tests.learn.campaigns import campaign, saved
from tests.speed.cost import command
from tests.speed.interfaces.case import Case

SWITCHES = (
    *("tree-pre", "tree-fre", "tree-ter", "gcse", "inline", "ivopts", "peel-loops", "tree-sink"),
    *("tree-vrp", "ipa-cp", "ipa-sra", "crossjumping", "tree-ccp", "tree-dce", "tree-dse"),
    *("caller-saves", "peephole2", "split-paths", "dce", "dse"),
)
PROGRAMS = (20, 200, 2000)
UNIT = "programs x 100 sets"
LOAD = "from mageec_energy import dataset; data = dataset.load('c.h5'); data.builds\n"


def write_campaign(folder, size, source="model", names=None):
    """Each switch's effect on a program follows one of its features, with noise."""
    rng = np.random.default_rng(size)
    names = names or {f"p{n}": f"family{n % max(4, size // 8)}" for n in range(size)}
    counts = rng.lognormal(3, 1, (size, 56)).round()
    features = pd.DataFrame(counts, list(names), [f"ft{n + 1}" for n in range(56)])
    uses = np.vstack([np.zeros(20), np.eye(20), rng.random((79, 20)) < 0.3]).astype(bool)
    sets = [" ".join(["-O3", *(f"-fno-{name}" for name in np.array(SWITCHES)[on])]) for on in uses]
    effects = 0.02 * (np.log1p(counts[:, :20]) - 3) + rng.normal(0, 0.02, (size, 20))
    runs = []
    for name, ratios in zip(names, np.exp(effects @ uses.T), strict=True):
        work, mix = 10 ** rng.uniform(3, 6), rng.uniform(0.02, 0.2, 5)
        for flags, ratio in zip(sets, ratios, strict=True):
            events = (work * ratio * np.array([1.5, 1, *mix * rng.uniform(0.9, 1.1, 5)])).astype(
                int
            )
            counted = Counts(*events.tolist())
            figures = {
                "energy_j": PUBLISHED_MODEL.energy_j(counted),
                "time_s": counted.cycles / 2e7,
            }
            image = {"image_sha256": flags, "code_bytes": int(4000 / ratio)}
            runs.append({"program": name, "flags": flags, **figures, **image, **counted._asdict()})
    saved(campaign(runs, features.assign(family=list(names.values())), source), folder / "c.h5")


def on_campaign(code, source="model"):
    def prepare(folder, size):
        write_campaign(folder, size, source)
        return code

    return prepare


def campaign_case(name, code, source="model", sizes=PROGRAMS):
    return Case(name, on_campaign(code, source), UNIT, sizes, "loading it", lambda *given: LOAD)


def write_source(folder, functions):
    bodies = (
        "for (int i = 0; i < n; i++) s += p[i] * {k};",
        "for (int i = 0; i < 12; i++) s = (s << 3) ^ p[i] ^ {k};",
        "while (n--) switch (*p++ & 3) {{ case 0: s += {k}; break; case 1: s++; default: s--; }}",
        "for (int i = 1; i < n; i++) if (p[i] < p[i - 1]) {{ s = p[i]; p[i] = p[i - 1] + {k}; }}",
    )
    (folder / "module.c").write_text(
        "".join(
            f"int f{k}(int *p, int n) {{ int s = 0; {bodies[k % 4].format(k=k + 3)} return s; }}\n"
            for k in range(functions)
        )
    )


def predict_file(folder, size):
    write_source(folder, size)
    return command("predict", "module.c")


def compile_once(folder, size):
    gcc = ["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-O3", "-S", "module.c"]
    return f"import subprocess; subprocess.run({gcc}, check=True)"


def predict_from(folder, size):
    write_source(folder, 4)
    write_campaign(folder, size)
    return command("predict", "module.c", "--from", "c.h5", "--top", 10)


def behaviour(folder, size):
    bundled = bundled_programs()
    spread = bundled[:: len(bundled) // size][:size]
    write_campaign(folder, size, names={program.name: program.family for program in spread})
    return command("analyse", "behaviour", "c.h5")


OWN_FUNCTION = """
from mageec_energy.learn.prediction.evaluate import evaluate
print(evaluate(data, lambda X, ratios, new: [ratios.median().idxmin()] * len(new)))
"""
TABLE = """
import numpy as np
X = np.random.default_rng(0).normal(size=({size}, 30))
y = X[:, 0] + X[:, 1] * X[:, 2] > 0
"""
ENSEMBLE = "from mageec_energy.learn.ensemble import NVersionClassifier as C; C().fit(X, y)"
FOREST = "from sklearn.ensemble import RandomForestClassifier as C; C().fit(X, y)"
MIXTURE = """
import numpy as np
from mageec_energy.learn.markov import MarkovMixture
rng = np.random.default_rng(0)
MarkovMixture(6).fit([rng.integers(2 + n % 6, size=12) for n in range({size})])
"""

CASES = [
    Case("predict", predict_file, "functions", (4, 30, 300), "one `gcc -O3`", compile_once),
    Case("predict --from", predict_from, UNIT, PROGRAMS, "loading it", lambda *given: LOAD),
    campaign_case("evaluate", command("evaluate", "c.h5"), sizes=(8, 16, 160)),
    campaign_case(
        "evaluate --method estimate", command("evaluate", "c.h5", "--method", "estimate")
    ),
    campaign_case("evaluate(data, function)", LOAD + OWN_FUNCTION),
    campaign_case("analyse pca", command("analyse", "pca", "c.h5")),
    campaign_case("analyse flags", command("analyse", "flags", "c.h5")),
    campaign_case("analyse features", command("analyse", "features", "c.h5")),
    Case("analyse behaviour", behaviour, "bundled programs", (3, 10, 100)),
    campaign_case("report --no-behaviour", command("report", "c.h5", "--no-behaviour")),
    campaign_case("calibrate", command("calibrate", "c.h5"), "probe"),
    Case(
        "NVersionClassifier.fit",
        lambda folder, size: TABLE.format(size=size) + ENSEMBLE,
        "rows",
        (100, 1000, 10_000),
        "a random forest",
        lambda folder, size: TABLE.format(size=size) + FOREST,
    ),
    Case(
        "MarkovMixture.fit",
        lambda folder, size: MIXTURE.format(size=size),
        "traces",
        (1000, 10_000, 100_000),
    ),
]
