"""One program in a campaign: build it under a flag set, measure it, record it, and only once."""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import pandas as pd

from mageec_energy.errors import BuildError, TooBigError
from mageec_energy.results import Origin, Status
from mageec_energy.rigs.base import Meter, Outcome, Rig
from mageec_energy.store.campaign_file import CampaignWriter
from mageec_energy.store.schema import Row
from mageec_energy.store.tables import to_rows
from mageec_energy.toolchain.builder import Builder
from mageec_energy.toolchain.image import Image
from mageec_energy.toolchain.preprocess import Snapshot

_MAX_REASON_CHARACTERS = 2000


class Subject:
    """Safe to use from many threads. Holds the program's rows, so drop it when it is done."""

    def __init__(
        self,
        snapshot: Snapshot,
        stored: pd.DataFrame,
        builder: Builder,
        rig: Rig,
        writer: CampaignWriter,
        repeats: int,
        is_offered: Callable[[str], bool],
    ) -> None:
        self.snapshot, self.program = snapshot, snapshot.program
        self._builder, self._rig, self._writer, self._repeats = builder, rig, writer, repeats
        self._is_offered = is_offered
        self._meter: Meter | None = None
        self._meter_lock = threading.Lock()
        self._image_locks: dict[str, threading.Lock] = {}
        self._by_flags: dict[str, list[Row]] = defaultdict(list)
        for row in to_rows(stored):
            self._by_flags[str(row["flags"])].append(row)
        self._by_image = {
            str(rows[0]["image_sha256"]): rows
            for rows in sorted(self._by_flags.values(), key=len)
            if "image_sha256" in rows[0]
        }

    def trial(self, flags: str, origin: Origin = Origin.DESIGN, rounds: int = 1) -> list[Row]:
        """The rows of this build, one a repeat, from the campaign if it has them already.

        Each of the `rounds` after the first is another set of repeats, measured afresh.
        """
        rows, repeats = self._by_flags.get(flags, []), rounds * self._repeats
        if len(rows) >= repeats:
            return rows[:repeats]
        labels: Row = {
            "program": self.program.name,
            "source_sha256": self.snapshot.sha256,
            "flags": flags,
            "source": self._rig.source,
            "origin": rows[0].get("origin") if rows else origin,
        }
        try:
            results = self._results_of(self._builder.build(self.snapshot, flags), repeats)
        except BuildError as error:
            status = Status.TOO_BIG if isinstance(error, TooBigError) else Status.BUILD_FAILED
            results = [self._row(Outcome(status, _errors_first(str(error))))] * repeats
        rows = [{**result, **labels, "repeat": repeat} for repeat, result in enumerate(results)]
        self._writer.append("runs", rows)
        self._by_flags[flags] = rows
        return rows

    def recorded(self, *origins: Origin) -> list[list[Row]]:
        """The rows of each build so far that has one of these origins, for a search to build on.

        Only sets that the compiler lists as optimisations: the file may be someone else's, and
        other flags can make GCC load a plugin, run a program or write a file.
        """
        return [
            rows[: self._repeats]
            for flags, rows in self._by_flags.items()
            if rows[0].get("origin") in origins and self._is_offered(flags)
        ]

    @property
    def meter(self) -> Meter:
        with self._meter_lock:
            if self._meter is None:
                build = partial(self._builder.build, self.snapshot)
                self._meter = self._rig.meter_for(self.program, build)
            return self._meter

    def _results_of(self, image: Image, repeats: int) -> list[Row]:
        """Flag sets that give the same image share one set of measurements."""
        with self._image_locks.setdefault(image.sha256, threading.Lock()):
            results = self._by_image.get(image.sha256, [])
            if (missing := repeats - len(results)) > 0:
                about: Row = {"code_bytes": len(image.flash), "image_sha256": image.sha256}
                fresh = [
                    self._row(outcome) | about for outcome in self.meter.measure(image, missing)
                ]
                results = self._by_image[image.sha256] = results + fresh
            return results[:repeats]

    def _row(self, outcome: Outcome) -> Row:
        row: Row = {**outcome.as_row(), "reason": outcome.reason[:_MAX_REASON_CHARACTERS]}
        # An unchecked answer may be down to a reference run that timed out.
        if outcome.status is Status.TIMEOUT or (
            outcome.status is Status.WRONG_RESULT and not outcome.check
        ):
            row["timeout_s"] = float(self._rig.timeout_s)
        return row


def settled(runs: pd.DataFrame, timeout_s: float) -> pd.DataFrame:
    """`runs` without the builds that deserve another try: a bad reading, or too little time."""
    retry = runs["status"] == Status.BAD_READING
    if "timeout_s" in runs:
        retry |= runs["timeout_s"] < timeout_s
    if not retry.any():
        return runs
    build = [runs[name] for name in ("program", "source_sha256", "flags")]
    return runs[~retry.groupby(build, observed=True).transform("any")]


def _errors_first(message: str) -> str:
    """The compiler's message from its first error on, since warnings can bury it."""
    lines = message.splitlines()
    telling = (n for n, line in enumerate(lines) if "error" in line or "undefined ref" in line)
    return "\n".join(lines[next(telling, 0) :])
