"""Several campaigns as one data set."""

import pytest

from mageec_energy import dataset
from mageec_energy.errors import InputError
from mageec_energy.store.campaign_file import write_campaign

SETUP = {"source": "model", "board": "stm32f0", "compiler": "12.2"}


@pytest.fixture
def saved(tmp_path):
    """`energies` maps (program, the digest of its source, flags) to joules. None is a failure."""

    def save(name, energies, setup=SETUP, **columns):
        with write_campaign(tmp_path / name, setup) as writer:
            for (program, digest, flags), energy_j in energies.items():
                key = {"program": program, "source_sha256": digest}
                writer.append("programs", [key | {"family": name, "revision": 1, "ft1": 2}])
                row = {"flags": flags, "repeat": 0, "source": setup["source"], "origin": "design"}
                row |= {"status": "ok" if energy_j else "timeout", "energy_j": energy_j}
                writer.append("runs", [key | row | columns])
        return tmp_path / name

    return save


def test_programs_are_pooled_and_a_namesake_stays_apart(saved):
    first = {("crc", "aa", "-O3"): 2.0, ("crc", "aa", "-O2"): 3.0, ("fir", "f", "-O3"): 4.0}
    second = {("crc", "bb", "-O3"): 8.0, ("crc", "bb", "-O2"): 6.0}
    second |= {("fir", "f", "-O3"): 4.0, ("fir", "f", "-O2"): 5.0}
    data = dataset.load(saved("a", first), saved("empty", {}), saved("b", second))
    assert len(data.runs) == 6
    assert data.ratios["-O2"].to_dict() == {"crc@aa": 1.5, "crc": 0.75, "fir": 1.25}
    assert data.to_sklearn()[2].to_dict() == {"crc@aa": "a", "crc": "b", "fir": "b"}


def test_a_run_in_both_files_keeps_its_most_useful_row(saved):
    designed = saved("a", {("p", "0", "-O3"): 2.0, ("p", "0", "-O2"): 3.0, ("p", "0", "-O1"): None})
    searched = saved("b", {("p", "0", "-O2"): 3.0, ("p", "0", "-O1"): 5.0}, origin="search")
    for paths in ([designed, searched], [searched, designed]):
        runs = dataset.load(*paths).runs
        assert list(runs["energy_j"]) == [5, 3, 2]
        assert list(runs["origin"]) == ["search", "design", "design"]


@pytest.mark.parametrize("change", [{"source": "probe"}, {"compiler": "13.1"}, {"probe": "ppk2"}])
def test_another_source_or_setup_is_refused(saved, change):
    ours, theirs = saved("a", {("p", "0", "-O3"): 1.0}), saved("b", {}, SETUP | change)
    with pytest.raises(InputError, match=f"b holds another set-up than .*a: its {min(change)} is"):
        dataset.load(ours, theirs)


@pytest.mark.parametrize(("flags", "chip_id"), [("-O3", "one"), ("-O2", "two")])
def test_rival_measurements_of_one_program_are_refused(saved, flags, chip_id):
    ours = saved("a", {("p", "0", "-O3"): 1.0}, chip_id="one")
    with pytest.raises(InputError, match="their own measurements of p"):
        dataset.load(ours, saved("b", {("p", "0", flags): 1.1}, chip_id=chip_id))
    other_program = saved("c", {("q", "0", flags): 1.1}, chip_id=chip_id)
    assert list(dataset.load(ours, other_program).runs["energy_j"]) == [1.0, 1.1]


def test_the_reference_takes_further_programs(saved):
    reference = dataset.load()
    ours = saved("a", {("own", "0", "-O3"): 2.0, ("own", "0", "-O2"): 3.0}, reference.setup)
    data = dataset.load(dataset.REFERENCE, ours)
    assert data.ratios.loc["own", "-O2"] == 1.5
    assert data.ratios.drop("own").equals(reference.ratios)
    assert data.estimates.equals(reference.estimates)
