"""The rig file, pyenergy's file, and adding a rig."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mageec_energy.boards import find_board
from mageec_energy.errors import InputError
from mageec_energy.rigs.config import RigSettings, find_rig, load_rigs, rig_file
from mageec_energy.rigs.measurementrc import read_measurementrc
from mageec_energy.rigs.setup import add_rig, describe_rig

BENCH = """\
# by the window
[rigs.bench]
board = "stm32f0"
debugger_serial = "066A"
flasher = "pyocd"
erase_limit = 9000

[rigs.bench.probe]
kind = "mageec"
serial = "EE00"
trigger_pin = "PA0"
points = [{ point = 1, shunt_ohm = 5.1 }]
"""
ENTRY = {"energy-monitor": "LAB1", "trigger-pin": "PA0", "measurement-point": 2, "resistor": 5.1}


@pytest.fixture(autouse=True)
def config_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("MAGEEC_CONFIG_DIR", str(tmp_path))


def load(text):
    rig_file().write_text(text)
    return load_rigs()


def rig(debugger="066B", point=2, pin="PA4", serial="EE00"):
    points = [{"point": point, "shunt_ohm": 1}]
    probe = {"kind": "mageec", "serial": serial, "trigger_pin": pin, "points": points}
    return RigSettings(board="stm32f0", debugger_serial=debugger, probe=probe)


def test_no_file_means_no_rigs():
    assert load_rigs() == {}
    with pytest.raises(InputError, match="mageec-energy setup"):
        find_rig()


def test_a_rig_is_read_and_describes_its_probe():
    bench = load(BENCH)["bench"]
    assert (bench.board, bench.debugger_serial, bench.erase_limit) == ("stm32f0", "066A", 9000)
    assert bench.probe.describe() == {
        "kind": "mageec",
        "serial": "EE00",
        "trigger_pin": "PA0",
        "points": [{"point": 1, "shunt_ohm": 5.1}],
    }
    assert find_rig() == ("bench", bench)
    with pytest.raises(InputError, match="one of: bench"):
        find_rig("bnech")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("stm32f0", "STM32F0Discovery"),
        ("trigger_pin", "Trigger-Pin"),
        ('kind = "mageec"', 'Kind = "MAGEEC"'),
        ("PA0", " pa0"),
        ("pyocd", "pyOCD"),
        ("point = 1", 'point = "1"'),
        ("5.1", '"5.1"'),
    ],
)
def test_other_spellings_mean_the_same(old, new):
    assert load(BENCH.replace(old, new)) == load(BENCH)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("erase_limit", "erase_limt", ["rigs.bench", "erase_limt", "erase_limit"]),
        ("rigs.", "rig.", ["'rig'", "rigs"]),
        ("stm32f0", "stm32f9", ["rigs.bench.board", "stm32f0"]),
        ("pyocd", "gdb", ["flasher", "pyocd", "openocd"]),
        ("9000", "0", ["erase_limit", "greater than 0"]),
        ('"mageec"', '"magic"', ["probe", "magic", "mageec"]),
        ('kind = "mageec"', "", ["kind is missing", "mageec"]),
        ("EE00", "EE-0", ["probe.serial", "four ASCII"]),
        ("PA0", "PC0", ["trigger_pin", "PA0, PA4"]),
        ("PA0", "PA12", ["trigger_pin", "PA10"]),
        ("point = 1", "point = 5", ["points.0.point", "1, 2, 3 or 4"]),
        ("point = 1", "point = true", ["points.0.point", "number"]),
        ("point = 1", "point = 4", ["point 4", "0.5"]),
        ("5.1", "0", ["shunt_ohm", "0.001"]),
        ("5.1", "nan", ["shunt_ohm", "finite"]),
        ("shunt_ohm", "shunt", ["'shunt'", "shunt_ohm"]),
        ("[{ point = 1, shunt_ohm = 5.1 }]", "[1]", ["points", "shunt_ohm = 1.0"]),
        ("}]", "}, { point = 1, shunt_ohm = 1 }]", ["points", "different"]),
        ("rigs.bench", 'rigs."a/b"', ["rig name", "letters"]),
    ],
)
def test_a_mistake_names_the_key_and_what_it_allows(old, new, words):
    with pytest.raises(InputError) as caught:
        load(BENCH.replace(old, new))
    assert [word for word in words if word not in str(caught.value)] == []


def test_a_board_file_is_found_from_the_rig_file(tmp_path, monkeypatch):
    for folder, name in ((tmp_path, "beside"), (tmp_path / "elsewhere", "decoy")):
        folder.mkdir(exist_ok=True)
        (folder / "mine.toml").write_text(f'base = "stm32f0"\nname = "{name}"')
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert find_board(load(BENCH.replace("stm32f0", "mine.toml"))["bench"].board).name == "beside"
    monkeypatch.setenv("HOME", str(tmp_path))
    for typed, name in (("mine.toml", "decoy"), ("~/mine.toml", "beside")):
        given = describe_rig("shelf", typed, rig().probe.describe(), debugger_serial="066B")
        assert find_board(given.board).name == name


def test_a_file_over_the_size_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="1,000,000 bytes"):
        load(BENCH + "#" * 1_000_000)
    with pytest.raises(InputError, match="1,000,000 bytes"):
        imported(tmp_path, {"stm32f0discovery": ENTRY, "notes": " " * 1_000_000})


def test_a_supply_above_the_rating_of_the_chip_is_refused():
    text = '[rigs.a]\nboard = "stm32f0"\nprobe = { kind = "ppk2", supply_v = %s }'
    assert load(text % 3.3)["a"].probe.supplied_v() == 3.3
    with pytest.raises(InputError, match=r"rated for 3\.6 V"):
        load(text % 5)


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (rig(debugger="066a"), "both use the debugger 066A"),
        (rig(debugger=None), "debugger_serial is needed"),
        (rig(point=1), "both use point 1 of monitor EE00"),
        (rig(pin="PA0"), "both use pin PA0 of monitor EE00"),
    ],
)
def test_rigs_may_not_share_and_a_refusal_changes_nothing(tmp_path, second, words):
    load(BENCH)
    with pytest.raises(InputError, match=words):
        add_rig("shelf", second)
    assert [path.read_text() for path in tmp_path.iterdir()] == [BENCH]


def test_adding_keeps_the_text_that_is_there():
    load(BENCH.rstrip())
    added = {"shelf": rig(), "desk": rig("066C", 1, "PA0", "LAB1")}
    for name, one in [*added.items(), *added.items()]:
        assert add_rig(name, one) is None
    assert rig_file().read_text().startswith(BENCH)
    assert load_rigs() == load_rigs() | added
    assert list(load_rigs()) == ["bench", "shelf", "desk"]


def test_replacing_needs_consent_and_keeps_every_earlier_file():
    load(BENCH)
    with pytest.raises(InputError, match="--replace"):
        add_rig("bench", rig())
    first = add_rig("bench", rig(), replace=True)
    second = add_rig("bench", rig(point=3), replace=True)
    assert first.read_text() == BENCH
    assert load_rigs() == {"bench": rig(point=3)}
    assert load(second.read_text()) == {"bench": rig()}


def test_a_file_that_cannot_be_appended_to_is_rewritten():
    load("rigs = {}")
    assert add_rig("bench", rig()).read_text() == "rigs = {}"
    assert load_rigs() == {"bench": rig()}


def test_a_broken_file_or_a_second_setup_stops_the_write(tmp_path):
    rig_file().write_text("[rigs.bench")
    with pytest.raises(InputError, match="not valid TOML"):
        add_rig("shelf", rig())
    (tmp_path / "rigs.toml.new").write_text("theirs")
    with pytest.raises(InputError, match="Another setup"):
        add_rig("shelf", rig())
    assert sorted(path.read_text() for path in tmp_path.iterdir()) == ["[rigs.bench", "theirs"]


def imported(tmp_path, content):
    path = tmp_path / ".measurementrc"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return read_measurementrc(path, "stm32f0")


@pytest.mark.parametrize(
    ("changes", "points"),
    [
        ({}, [(2, 5.1)]),
        ({"resistor": "0.5", "serial-dev-id": "x"}, [(2, 0.5)]),
        ({"measurement-point": [1, 3], "resistor": [0.5, 1]}, [(1, 0.5), (3, 1)]),
    ],
)
def test_measurementrc_is_imported(tmp_path, changes, points):
    probe = imported(tmp_path, {"beaglebone": None, "stm32f0discovery": ENTRY | changes})
    assert (probe.serial, probe.trigger_pin) == ("LAB1", "PA0")
    assert [(one.point, one.shunt_ohm) for one in probe.points] == points


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"atmega328p": ENTRY}, "stm32f0discovery; it has 'atmega328p'"),
        ({"stm32f0discovery": ENTRY | {"measurement-point": [1, 2]}}, "one resistor for each"),
        ({"stm32f0discovery": ENTRY | {"trigger-pin": "PB2"}}, "trigger-pin: .* usable pins"),
        ({"stm32f0discovery": ENTRY | {"resistor": "n/a"}}, "resistor: .* number"),
        ({"stm32f0discovery": ENTRY | {"measurement-point": 0}}, "measurement-point: .* 3 or 4"),
        ({"stm32f0discovery": {"resistor": 1}}, "energy-monitor, trigger-pin"),
        ('{"stm32f0discovery": {}, "stm32f0discovery": {}}', "twice"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "one JSON object"),
    ],
    ids=range(9),
)
def test_a_wrong_measurementrc_is_explained(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        imported(tmp_path, content)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.sampled_from(list(ENTRY)), SCALARS | st.lists(SCALARS | st.lists(SCALARS), max_size=2))
def test_any_value_is_imported_or_explained(tmp_path, key, value):
    try:
        probe = imported(tmp_path, {"stm32f0discovery": ENTRY | {key: value}})
    except InputError as error:
        assert ".measurementrc" in str(error)
    else:
        assert probe.points[0].point in (1, 2, 3, 4)
        assert 0 < probe.points[0].shunt_ohm < 1e5
