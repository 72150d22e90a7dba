"""The file and its journal: nothing finished is lost."""

import errno
import os
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mageec_energy.errors import InputError, ToolError
from mageec_energy.store.campaign_file import write_campaign
from mageec_energy.store.journal import journal_path
from tests.store.support import LISTED, SETUP, names_in, run, runs_in, write


@pytest.fixture
def path(tmp_path):
    return tmp_path / "campaign.h5"


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(
    st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1),
    st.floats(allow_nan=False),
    st.integers(0, 2**62),
)
def test_values_come_back_exactly(path, text, number, count):
    path.unlink(missing_ok=True)
    rows = [run(1, reason=text, energy_j=number, cycles=count), run(2)]
    write(path, *rows)
    assert runs_in(path) == rows


def test_the_bytes_do_not_depend_on_order_or_sittings(path, tmp_path):
    rows = [run(0, cycles=5), run(1, reason="why"), run(2, extra_j=1.0)]
    write(path, *rows)
    write(tmp_path / "other.h5", rows[2])
    write(tmp_path / "other.h5", rows[1], rows[0])
    assert path.read_bytes() == (tmp_path / "other.h5").read_bytes()
    assert names_in(tmp_path) == ["campaign.h5", "other.h5"]


def test_a_kill_at_any_point_in_the_journal_keeps_every_whole_row(path, tmp_path):
    with write_campaign(path, SETUP) as writer:
        empty = path.read_bytes()
        writer.append("programs", [LISTED])
        for number in range(2):
            writer.append("runs", [run(number)])
        journal = journal_path(path).read_bytes()
    ends = [place + 1 for place, byte in enumerate(journal) if byte == ord("\n")]
    for cut in sorted({0, *(end + shift for end in ends for shift in (-9, -1, 0))}):
        path.write_bytes(empty)
        journal_path(path).write_bytes(journal[:cut])
        (tmp_path / ".campaign.h5.partial").write_bytes(empty[:99])
        whole = [run(number) for number in range(2) if cut >= ends[2 + number] - 1]
        assert runs_in(path) == whole
        write(path, run(7))
        assert runs_in(path) == [*whole, run(7)]
        assert names_in(tmp_path) == ["campaign.h5"]


def test_a_journal_that_outlives_its_file_leaves_no_run_without_a_program(path, tmp_path):
    write(path)
    with write_campaign(path, SETUP) as writer:
        writer.append("runs", [run(1)])
        shutil.copy(journal_path(path), journal_path(tmp_path / "new.h5"))
    with write_campaign(tmp_path / "new.h5", SETUP):
        assert runs_in(tmp_path / "new.h5") == []


def test_a_full_disk_while_folding_loses_nothing(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write(path, run(0))
    before = path.read_bytes()
    with (
        monkeypatch.context() as patch,
        pytest.raises(ToolError, match="No space left on device"),
        write_campaign(path, SETUP) as writer,
    ):
        writer.append("runs", [run(1)])
        patch.setattr(os, "fsync", full)
    assert path.read_bytes() == before
    assert runs_in(path) == [run(0), run(1)]


def test_a_second_writer_is_refused_by_any_name(path, tmp_path):
    (tmp_path / "link.h5").symlink_to(path)
    write(path)
    with write_campaign(path, SETUP) as writer:
        writer.append("runs", [run(1)])
        for name in (path, tmp_path / "link.h5"):
            with pytest.raises(InputError, match="Another command is writing"):
                write(name, run(2))
    assert runs_in(path) == [run(1)]


def test_text_that_the_file_cannot_hold_does_not_spoil_it(path):
    write(path, run(1, reason="a"), run(2, reason="a\0"), run(3, reason="a\udcff"))
    assert [row["reason"] for row in runs_in(path)] == ["a", "a?", "a?"]


def test_a_link_left_under_the_partial_name_is_not_followed(path, tmp_path):
    (tmp_path / "thesis").write_text("mine")
    (tmp_path / ".campaign.h5.partial").symlink_to("thesis")
    write(path, run(1))
    assert (tmp_path / "thesis").read_text() == "mine"
