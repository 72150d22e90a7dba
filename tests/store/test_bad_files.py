"""A damaged, foreign or newer file gets a clear error, and is left as it was."""

import os
import random
import zlib

import h5py
import numpy as np
import pytest

from mageec_energy import dataset
from mageec_energy.errors import InputError
from mageec_energy.store import hdf5
from mageec_energy.store.campaign_file import write_campaign
from mageec_energy.store.journal import header, journal_path
from tests.store.support import SETUP, names_in, run, runs_in, write
from tests.toolchain.support import PLAIN, write_program

ROWS = [run(number, cycles=number, source="model") for number in range(3)]
ENERGY, FLAGS = "tables/runs/energy_j", "text/runs/flags"


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    write(path := tmp_path_factory.mktemp("good") / "good.h5", *ROWS)
    return path


@pytest.fixture
def path(good, tmp_path):
    (tmp_path / "campaign.h5").write_bytes(good.read_bytes())
    return tmp_path / "campaign.h5"


def edited(change):
    def spoil(path, good):
        with h5py.File(path, "r+") as file:
            change(file, str(good))

    return spoil


def attributes(name, **values):
    return edited(lambda file, _: file[name].attrs.update(values))


def filled(name, values):
    return edited(lambda file, _: file[name].write_direct(np.array(values, file[name].dtype)))


def replaced(name, make=lambda file, good: None):
    def change(file, good):
        del file[name]
        make(file, good)

    return edited(change)


def remade(name, **options):
    return replaced(name, lambda file, _: file.create_dataset(name, **options))


def external_link(file, good):
    file["tables/runs"] = h5py.ExternalLink(good, "/tables/runs")


def virtual(file, good):
    layout = h5py.VirtualLayout((3,), "f8")
    layout[:] = h5py.VirtualSource(good, ENERGY, (3,))
    file.create_virtual_dataset(ENERGY, layout)


def external_values(file, good):
    file.create_dataset(ENERGY, (3,), "f8", external=[(good, 0, 24)])


def zeros(file, name, dtype, chunk_rows, chunks):
    """Really stored, at about 1,000 to 1."""
    made = file.create_dataset(
        name, (chunks * chunk_rows,), dtype, chunks=(chunk_rows,), compression=9
    )
    packed = zlib.compress(bytes(chunk_rows * made.dtype.itemsize))
    for number in range(chunks):
        made.id.write_direct_chunk((number * chunk_rows,), packed)


def packed_numbers(file, good):
    zeros(file, "tables/more/x", "f8", 1 << 18, hdf5.MAX_BYTES // (8 << 18) + 1)


def packed_text(file, good):
    zeros(file, FLAGS, "S1024", 1 << 10, 9000)


def one_huge_chunk(file, good):
    zeros(file, "tables/more/x", "f8", 1 << 20, 1)


SPOILERS = {
    "text": (lambda path, _: path.write_text("my thesis"), "is not HDF5"),
    "empty": (lambda path, _: path.write_bytes(b""), "is not HDF5"),
    "truncated": (lambda path, _: os.truncate(path, 3000), "damaged or cut short"),
    "foreign": (lambda path, _: h5py.File(path, "w").close(), "not a campaign"),
    "newer": (attributes("/", format_version=2), "has format 2.* Upgrade"),
    "no version": (attributes("/", format_version="one"), "damaged"),
    "no runs": (replaced("tables/runs"), "no table runs"),
    "no energy": (replaced(ENERGY), "no column energy_j"),
    "no family": (replaced("tables/programs/family"), "no column family"),
    "no flags": (replaced("tables/runs/flags"), "no column flags"),
    "group": (replaced(ENERGY, lambda file, _: file.create_group(ENERGY)), "not a dataset"),
    "short column": (remade(ENERGY, data=[1.0]), "differ in length"),
    "matrix": (remade(ENERGY, data=np.ones((3, 2))), "not one column"),
    "words for numbers": (remade(ENERGY, data=[b"a", b"b", b"c"]), "not a column of"),
    "numbers for words": (remade("tables/runs/status", data=[1.0] * 3), "wrong type"),
    "no such text": (filled("tables/runs/status", [0, 0, 9]), "damaged"),
    "negative text": (filled("tables/runs/status", [0, 0, -1]), "negative"),
    "repeated run": (filled("tables/runs/flags", [0, 1, 1]), "repeated"),
    "unlisted program": (filled("text/runs/program", [b"q"]), "does not list"),
    "no revision": (filled("tables/programs/revision", [-1]), "revision"),
    "model as probe": (attributes("setup", source="probe"), "source other than probe"),
    "external link": (replaced("tables/runs", external_link), "/tables/runs is a link"),
    "virtual": (replaced(ENERGY, virtual), "from other files"),
    "external values": (replaced(ENERGY, external_values), "from other files"),
    "other filter": (remade(ENERGY, data=[1.0] * 3, compression="lzf"), "other than gzip"),
    "unwritten": (remade(ENERGY, shape=(3,), dtype="f8", chunks=(1,)), "not stored whole"),
    "claimed bomb": (remade(ENERGY, shape=(10**12,), dtype="f8", chunks=True), "claims more"),
    "packed numbers": (edited(packed_numbers), "over 4,000,000,000 bytes"),
    "packed text": (replaced(FLAGS, packed_text), "repeats a value"),
    "huge chunk": (edited(one_huge_chunk), "up to 2 MiB"),
}


@pytest.mark.parametrize("kind", SPOILERS)
def test_it_is_neither_read_nor_added_to(kind, path, good, tmp_path):
    spoil, message = SPOILERS[kind]
    spoil(path, good)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        dataset.load(path)
    with pytest.raises(InputError, match=message):
        write(path, run(7))
    assert path.read_bytes() == before
    assert names_in(tmp_path) == ["campaign.h5"]


@pytest.mark.parametrize(
    "words",
    [
        "measure user.c --board stm32f0 --emulate --flags=-O2 -o campaign.h5",
        "tune user.c --board stm32f0 --emulate -o campaign.h5",
        "import runs.csv -o campaign.h5",
        "export campaign.h5 -o out.csv",
        "evaluate campaign.h5",
        "predict user.c --from campaign.h5",
        *(f"analyse {what} campaign.h5" for what in ("pca", "flags", "behaviour", "features")),
        "calibrate campaign.h5",
        "report campaign.h5",
    ],
)
def test_every_command_says_so(cli, words, path, good, tmp_path):
    write_program(tmp_path, PLAIN)
    (tmp_path / "runs.csv").write_text("program,flags,energy_j\ncrc,-O2,1\n")
    for kind, message in (("newer", "has format 2"), ("truncated", "is damaged or cut short")):
        SPOILERS[kind][0](path, good)
        before = path.read_bytes()
        result = cli(*words.split())
        assert result.returncode == 1
        assert f"error: campaign.h5 {message}" in result.stderr
        assert path.read_bytes() == before


def test_damage_never_changes_a_result_quietly_or_hangs(path):
    good, rng, refused = np.fromfile(path, np.uint8), random.Random(0), 0
    # HDF5 never returns from reading a damaged global heap, so the file must have none.
    assert b"GCOL" not in good.tobytes()
    for number, place in enumerate(rng.sample(range(len(good)), 40)):
        damaged = good.copy()
        if number % 2:
            damaged[place] ^= 1 << rng.randrange(8)
        else:
            damaged[place : place + 512] = 0
        damaged.tofile(path)
        try:
            assert runs_in(path) == ROWS
            assert dataset.load(path).setup == SETUP
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize("damage", [(8, 84, 0), (28, 29, 2), (56, 84, 0)])
def test_damage_to_the_index_of_chunks_gives_no_zeros(path, damage):
    """Its node is wiped, says that gzip was skipped, or has no upper bound."""
    with h5py.File(path) as file:
        address = file[ENERGY].id.get_chunk_info(0).byte_offset
    data, (start, end, byte) = bytearray(path.read_bytes()), damage
    node = data.rfind(b"TREE", 0, data.find(address.to_bytes(8, "little")))
    data[node + start : node + end] = [byte] * (end - start)
    path.write_bytes(data)
    with pytest.raises(InputError, match="energy_j is not stored whole"):
        dataset.load(path)


def test_a_campaign_never_outgrows_what_can_be_read(path, monkeypatch):
    monkeypatch.setattr(hdf5, "MAX_BYTES", 2000)
    long = run(7, reason="x" * 2000)
    with pytest.raises(InputError, match="limit for one file"):
        write(path, long)
    assert runs_in(path) == [*ROWS, long]


def test_another_setup_is_refused(path):
    with (
        pytest.raises(InputError, match="its board is 'stm32f0', not 'stm32f4'"),
        write_campaign(path, SETUP | {"board": "stm32f4"}),
    ):
        pass


def test_someone_elses_journal_is_left_alone(path):
    journal_path(path).write_text('Dear diary\n["runs", 5]\n')
    assert runs_in(path) == ROWS
    with pytest.raises(InputError, match="is not a journal"):
        write(path)
    assert journal_path(path).read_text() == 'Dear diary\n["runs", 5]\n'


@pytest.mark.parametrize(
    "line",
    [
        '["runs", 5]',
        '["other", [{"x": 1}]]',
        '["runs", [{"program": "p", "source_sha256": "0", "flags": "-Og", "energy_j": "much"}]]',
        '["runs", [{"program": "p", "source_sha256": "0", "flags": "-Og", "source": "probe"}]]',
    ],
)
def test_a_journal_with_rows_that_do_not_fit_spoils_nothing(path, good, line):
    journal_path(path).write_bytes(header(SETUP) + line.encode())
    for use in (dataset.load, write):
        with pytest.raises(InputError, match="journal has rows that do not fit"):
            use(path)
    assert path.read_bytes() == good.read_bytes()
    assert line in journal_path(path).read_text()
