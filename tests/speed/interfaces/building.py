"""Building, emulating, searching and counting features. Each starts from an empty build cache."""

from mageec_energy import dataset
from mageec_energy.campaign.session import Settings, open_session
from mageec_energy.flags.designs import sample_flag_sets
from mageec_energy.flags.syntax import BASELINES
from mageec_energy.paths import FIRMWARE
from mageec_energy.programs.find import bundled_programs, find_programs
from tests.speed.bench_features import HEAD, many_functions
from tests.speed.cost import command
from tests.speed.interfaces.case import Case

EMULATED = ("--board", "stm32f0", "--emulate")
PROGRAM, SEED = "heap_sort", 83
BUILD_EACH = """
import pathlib, sys
sys.path.append({root!r})
from mageec_energy.boards import find_board
from mageec_energy.programs.find import find_programs
from tests.toolchain.plain_build import PlainBuild
plain, (program,) = PlainBuild(find_board("stm32f0"), pathlib.Path.cwd()), find_programs([{name!r}])
for flags in {flag_sets!r}:
    plain.build(program, flags)
"""
COMPILE = """
import subprocess
for source in {sources!r}:
    subprocess.run(["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb", "-O1", "-S", "-o-",
                    "-I{include}", source], check=True)
"""
STATIC_FEATURES = """
from mageec_energy.boards import find_board
from mageec_energy.features.static import static_features
from mageec_energy.programs.find import find_programs
static_features(find_programs(["long.c"])[0], find_board("stm32f0"))
"""
MEASURE_CALL = f"""
from mageec_energy.campaign.measure import measure
from mageec_energy.campaign.session import Settings
measure([{PROGRAM!r}], Settings(emulate=True), samples={{}}, design="random", seed={SEED})
"""
TUNE_CALL = f"""
from mageec_energy.campaign.session import Settings
from mageec_energy.campaign.tune import tune
tune([{PROGRAM!r}], Settings(emulate=True), budget={{}}, seed={SEED})
"""


def measure(folder, builds, *options):
    samples = builds - len(BASELINES)
    return command("measure", PROGRAM, *EMULATED, "--samples", samples, "--seed", SEED, *options)


def tune(folder, builds):
    return command("tune", PROGRAM, *EMULATED, "--budget", builds, "--seed", SEED)


def same_builds_bare(folder, builds):
    flag_sets = list(dataset.load(folder / "campaign.h5").runs["flags"])
    return BUILD_EACH.format(root=str(FIRMWARE.parent), name=PROGRAM, flag_sets=flag_sets)


def finished_campaign(folder, builds):
    """Every build is there already, as a copy of one real row."""
    with open_session(Settings(output=folder / "campaign.h5", emulate=True)) as session:
        (snapshot,) = session.enrol(find_programs([PROGRAM]))
        (row,) = session.subject(snapshot).trial("-O3")
        sampled = sample_flag_sets(session.space, "random", builds - len(BASELINES), SEED)
        session.writer.append("runs", [row | {"flags": f} for f in (*BASELINES, *sampled)])


def resume(folder, builds):
    finished_campaign(folder, builds)
    return measure(folder, builds, "--design", "random")


def resume_call(folder, builds):
    finished_campaign(folder, builds)
    return MEASURE_CALL.format(builds - len(BASELINES))


def load_campaign(folder, builds):
    return "from mageec_energy import dataset; dataset.load('campaign.h5')"


def with_long_file(source):
    def prepare(folder, lines):
        (folder / "long.c").write_text(HEAD + many_functions(lines))
        return source

    return prepare


def some_programs(count):
    programs = bundled_programs()
    return programs[:: len(programs) // count][:count]


def features_of_programs(*options):
    def prepare(folder, count):
        return command("features", *(program.name for program in some_programs(count)), *options)

    return prepare


def compiling(sources):
    return COMPILE.format(sources=list(map(str, sources)), include=FIRMWARE / "include")


def compile_programs(folder, count):
    return compiling(path for program in some_programs(count) for path in program.sources)


def always(source):
    return lambda folder, size: source


BARE = "`gcc` and `objcopy` on the same builds", same_builds_bare
STORED = "stored builds", (100, 5000, 50_000), "loading the file", load_campaign
LINES = "lines", (500, 5000, 50_000), "`gcc -O1 -S`", always(compiling(["long.c"]))
COMPILING = "`gcc -O1 -S` on each", compile_programs

CASES = [
    Case("--help", always(command("--help")), "", (1,), "importing typer", always("import typer")),
    Case("flags", always(command("flags"))),
    Case("measure", measure, "builds", (10, 100, 1000), *BARE),
    Case("measure, with nothing left to do", resume, *STORED),
    Case("measure(), with nothing left to do", resume_call, *STORED),
    Case("tune", tune, "builds", (6, 30, 300), *BARE),
    Case("tune()", lambda folder, builds: TUNE_CALL.format(builds), "builds", (6, 30), *BARE),
    Case("features FILE", with_long_file(command("features", "long.c", "--csv")), *LINES),
    Case("static_features()", with_long_file(STATIC_FEATURES), *LINES),
    Case("features", features_of_programs("--csv"), "programs", (2, 16, 160), *COMPILING),
    Case("features --dynamic", features_of_programs("--dynamic"), "programs", (1, 8, 80)),
]
