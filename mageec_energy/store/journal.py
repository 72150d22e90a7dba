"""New rows, one JSON line each, until they are folded into the HDF5 file.

The first line names the set-up. The journal is also the writer's lock, which the system
releases however the writer ends.
"""

import fcntl
import json
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from mageec_energy.errors import InputError
from mageec_energy.store.schema import FORMAT, Block, Row
from mageec_energy.store.tables import to_frame

_OPENING = f'{{"format": "{FORMAT}", "setup": '.encode()
_LINES_AT_ONCE = 5_000
# A probe's results come slower than this, so each is on the disk before the next begins.
_SYNC_EVERY_S = 0.05


def journal_path(campaign: Path) -> Path:
    campaign = campaign.resolve()
    return campaign.with_name(campaign.name + ".journal")


def header(setup: dict[str, str]) -> bytes:
    return _OPENING + json.dumps(setup, sort_keys=True).encode() + b"}\n"


def read(campaign: Path) -> tuple[bytes, dict[str, list[pd.DataFrame]]]:
    """The first line of the campaign's journal, and its rows by table. Empty if there is none."""
    with suppress(FileNotFoundError, NotADirectoryError), journal_path(campaign).open("rb") as file:
        if file.read(len(_OPENING)) == _OPENING:
            return _OPENING + file.readline(), _parse(file)
    return b"", {}


def _parse(lines: Iterable[bytes]) -> dict[str, list[pd.DataFrame]]:
    """The rows in `lines`, by table. A line that a crash tore is passed over."""
    frames: dict[str, list[pd.DataFrame]] = defaultdict(list)
    lines = iter(lines)
    while batch := list(islice(lines, _LINES_AT_ONCE)):
        rows: dict[str, list[Row]] = defaultdict(list)
        for line in batch:
            try:
                table, new_rows = json.loads(line)
            except (ValueError, TypeError, RecursionError):
                continue
            if isinstance(new_rows, dict):
                frames[table].append(pd.DataFrame(new_rows, dtype=float))
            else:
                rows[table] += new_rows
        for table, new_rows in rows.items():
            frames[table].append(to_frame(new_rows))
    return frames


class Journal:
    def __init__(self, campaign: Path) -> None:
        self.path = journal_path(campaign)
        self._file = _open_locked(self.path, campaign)
        self._synced_at = 0.0

    def begin(self, setup: dict[str, str]) -> None:
        """Start the journal, or go on with one that a killed writer left."""
        self._header = header(setup)
        self._file.seek(0)
        found = self._file.read(len(self._header))
        if found == self._header:
            self._write(b"\n")  # ends a torn line
        elif self._header.startswith(found):
            self._write(self._header[len(found) :])
        else:
            raise InputError(
                f"{self.path} holds results from another set-up, or is not a journal. "
                "Move it away, or name another file with -o."
            )

    def append(self, table: str, rows: Sequence[Row] | Block) -> None:
        """Record `rows`, all or none."""
        self._write(json.dumps([table, rows]).encode() + b"\n")
        if time.monotonic() - self._synced_at > _SYNC_EVERY_S:
            os.fsync(self._file.fileno())
            self._synced_at = time.monotonic()

    def clear(self) -> None:
        self._file.truncate(len(self._header))

    def close(self, *, remove: bool) -> None:
        if remove or os.fstat(self._file.fileno()).st_size == 0:
            self.path.unlink(missing_ok=True)
        self._file.close()

    def _write(self, data: bytes) -> None:
        while data:
            data = data[self._file.write(data) :]


def _open_locked(path: Path, campaign: Path) -> BinaryIO:
    while True:
        file = path.open("a+b", buffering=0)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise InputError(
                f"Another command is writing {campaign}. Wait for it, or name another file with -o."
            ) from None
        # The last writer may have removed the file between our opening and locking it.
        if os.fstat(file.fileno()).st_nlink:
            return file
        file.close()
