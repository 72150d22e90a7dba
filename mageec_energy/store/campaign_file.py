"""Read a campaign at any time, and add to it without ever putting finished rows at risk."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from mageec_energy.errors import InputError, ToolError
from mageec_energy.files import write_atomically
from mageec_energy.store import hdf5, journal
from mageec_energy.store.consistency import check_contents
from mageec_energy.store.schema import Block, Contents, Row, setup_difference
from mageec_energy.store.tables import merge, program_rows


def read_campaign(path: Path) -> Contents:
    """Every finished row, those of a running or killed command included."""
    # The journal first: a row folded in meanwhile is then seen twice, not missed.
    with _reading_journal(path):
        first_line, pending = journal.read(path)
    contents = hdf5.read(path)
    if first_line != journal.header(contents.setup):
        return contents
    with _reading_journal(path):
        return _with_rows(contents, pending)


def _with_rows(contents: Contents, new: Mapping[str, Sequence[pd.DataFrame]]) -> Contents:
    tables = contents.tables | {
        name: merge(name, [contents.tables.get(name, pd.DataFrame()), *frames])
        for name, frames in new.items()
    }
    # A journal that outlived its campaign file can hold runs of programs that nothing lists.
    if not (listed := program_rows(tables["programs"], tables["runs"]) >= 0).all():
        tables["runs"] = merge("runs", [tables["runs"][listed]])
    merged = Contents(contents.setup, tables)
    check_contents(merged)
    return merged


class CampaignWriter:
    """Appends rows from any thread. Made by `write_campaign`."""

    def __init__(self, path: Path, log: journal.Journal, contents: Contents) -> None:
        self.path = path
        # As of the last fold.
        self.contents = contents
        self._journal = log
        self._lock = threading.Lock()

    def append(self, table: str, rows: Sequence[Row] | Block) -> None:
        with self._lock, _writing(self.path):
            self._journal.append(table, rows)

    def fold(self, **more: pd.DataFrame) -> None:
        """Move the journal's rows into the HDF5 file, by writing a new one and renaming it.

        `more` gives further rows by table, which arrive with them or not at all.
        """
        with self._lock, _writing(self.path):
            with _reading_journal(self.path):
                _, new = journal.read(self.path)
                for table, rows in more.items():
                    new.setdefault(table, []).append(rows)
                if not new and self.path.exists():
                    return
                contents = _with_rows(self.contents, new)
            write_atomically(self.path, hdf5.encode(contents))
            self.contents = contents
            self._journal.clear()


@contextmanager
def write_campaign(path: Path, setup: dict[str, str]) -> Iterator[CampaignWriter]:
    """Create the campaign at `path`, or add to it if it has this same `setup`."""
    with _writing(path):
        log = journal.Journal(path)
    folded = False
    try:
        contents = _opened(path, setup)
        with _writing(path):
            log.begin(setup)
        writer = CampaignWriter(path, log, contents)
        writer.fold()
        try:
            yield writer
        finally:
            writer.fold()
            folded = True
    finally:
        log.close(remove=folded)


def _opened(path: Path, setup: dict[str, str]) -> Contents:
    if not path.exists():
        return Contents(setup, {name: merge(name, []) for name in ("programs", "runs")})
    contents = hdf5.read(path)
    if difference := setup_difference(contents.setup, setup):
        raise InputError(
            f"{path} holds another set-up: {difference}. Results from two set-ups cannot be "
            "compared, so name another file with -o."
        )
    return contents


@contextmanager
def _reading_journal(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, ValueError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(
            f"{journal.journal_path(path)} has rows that do not fit the campaign ({error!r}). "
            "Move it away to go on without them."
        ) from error


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(
            f"Cannot write {path}: {error.strerror}. Finished results are kept; "
            "put this right and run the same command again."
        ) from error
