"""Flags in someone else's campaign reach neither the compiler nor a line meant for pasting."""

import shutil

import pytest

from mageec_energy import dataset
from mageec_energy.campaign.measure import measure
from mageec_energy.campaign.session import Settings, open_session
from mageec_energy.programs.find import find_programs
from tests.toolchain.support import wrap_compiler

ON_CRC32 = ["crc32", "--board=stm32f0", "--emulate"]
# Each names "foreign", so that a test can tell it from whatever the search tries by itself.
FOREIGN = [
    "-fplugin=./foreign.so",
    "-wrapper ./foreign.sh",
    "-specs=foreign.specs",
    "-Bforeign/",
    "@foreign.txt",
    "-Wl,-Map=foreign.map",
    "-fdump-tree-original=foreign.dump",
    "-fopt-info-all=foreign.log",
    "-fprofile-use=foreign",
    "-fcompare-debug=-fforeign",
    "-save-temps -fstack-usage -dumpbase foreign",
    "$(shell touch foreign)",
    "'-Dforeign",
]
# Some later GCC might have it.
UNHEARD_OF = "-ftrace-to=foreign"
OFFERED = "-O3 -fno-tree-sink -fno-tree-slsr"


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    path = tmp_path_factory.mktemp("honest") / "campaign.h5"
    measure(["crc32"], Settings(output=path, emulate=True), flags=["-O3"])
    return path


@pytest.fixture
def plant(honest, tmp_path):
    """Makes campaign.h5, in which the given sets beat -O3 by far."""

    def make(flag_sets):
        path = shutil.copy(honest, tmp_path / "campaign.h5")
        with open_session(Settings(output=path, emulate=True)) as session:
            (snapshot,) = session.enrol(find_programs(["crc32"]))
            (row,) = session.subject(snapshot).trial("-O3")
            forged = row | {"energy_j": row["energy_j"] / 9, "image_sha256": "0" * 64}
            session.writer.append("runs", [forged | {"flags": flags} for flags in flag_sets])
        assert set(dataset.load(path).runs["flags"]) == {"-O3", *flag_sets}

    return make


@pytest.fixture
def heard(tmp_path, monkeypatch):
    """A file with the arguments of every compile."""
    log = tmp_path / "arguments.log"
    wrap_compiler(tmp_path, monkeypatch, "-mthumb", f"echo \"$*\" >>'{log}'")
    return log


@pytest.mark.parametrize(
    "command",
    [["tune", "--budget=6"], ["measure", "--flags=-O2", "--shrink", "--estimate"]],
    ids=["tune", "shrink"],
)
def test_they_never_reach_the_compiler(command, plant, heard, cli, tmp_path):
    plant([f"-O3 -fno-tree-sink {flags}" for flags in [*FOREIGN, UNHEARD_OF]])
    done = cli(*command, *ON_CRC32, "--json")
    assert done.returncode == 0, done.stderr
    assert "-xcpp-output" in heard.read_text()
    assert "foreign" not in heard.read_text().replace(str(tmp_path), "")
    assert "foreign" not in done.stdout or command[0] == "measure"
    assert list(tmp_path.rglob("foreign*")) == []


def test_a_stored_set_of_optimisations_does(plant, heard, cli):
    plant([OFFERED])
    assert cli("measure", *ON_CRC32, "--flags=-O3", "--shrink").returncode == 0
    assert "-O3 -fno-tree-slsr -fno-diagnostics" in heard.read_text()


def test_the_line_to_paste_holds_them_only_if_they_were_typed(plant, cli):
    plant(["-O3 -fplugin=./foreign.so"])
    stored = cli("measure", *ON_CRC32, "--flags=-O3").stdout
    assert "Best flags" not in stored
    assert "more than optimisation flags" in stored
    plant(["-O3 -flto"])
    assert "Best flags: -O3 -flto\n" in cli("measure", *ON_CRC32, "--flags=-O3  -flto").stdout
