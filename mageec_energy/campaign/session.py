"""A compiler, a rig and a campaign file, opened together for the length of one command."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import pandas as pd

from mageec_energy.boards import find_board
from mageec_energy.campaign.describe import describe
from mageec_energy.campaign.subject import Subject, settled
from mageec_energy.campaign.traces import TraceKeeper
from mageec_energy.campaign.wired import recording
from mageec_energy.cluster.builder import ClusterBuilder, open_cluster
from mageec_energy.errors import InputError
from mageec_energy.features.profile import profile
from mageec_energy.flags.space import FlagSpace, read_flag_space
from mageec_energy.programs.program import Program
from mageec_energy.rigs.base import DEFAULT_TIMEOUT_S, MAX_REPEATS, Rig
from mageec_energy.rigs.choice import open_rig
from mageec_energy.rigs.wired.rig import WiredRig, tracing_rig
from mageec_energy.store.campaign_file import CampaignWriter, write_campaign
from mageec_energy.store.schema import Row, earlier_name
from mageec_energy.store.tables import to_rows
from mageec_energy.toolchain.builder import Builder
from mageec_energy.toolchain.parallel import available_cores, run_tasks
from mageec_energy.toolchain.preprocess import Snapshot


def _silent(message: str) -> None:
    pass


@dataclass(frozen=True)
class Settings:
    """Where and how to run; the same for every command that builds and measures."""

    board: str = "stm32f0"
    output: str | Path = "campaign.h5"
    emulate: bool = False
    # Measurements of each build. The default is the rig's.
    repeats: int | None = None
    # Builds at once. The default is one a core.
    jobs: int | None = None
    timeout_s: float = DEFAULT_TIMEOUT_S
    # Hears what a user should know as the campaign goes, starting with which rig it is.
    announce: Callable[[str], None] = _silent
    show_progress: bool = False
    # The address of a Dask scheduler, whose workers then do the builds.
    scheduler: str | None = None
    # The wired rigs to use, by name. The default is all that have this board.
    rigs: Sequence[str] = ()
    # The erases that a chip may have in all. The default is its rig's.
    erase_limit: int | None = None
    # An energy model's file, from `calibrate`. With one, the emulator is always used.
    model: str | Path | None = None
    # Keep the power trace of each build's first window. It needs a streaming probe.
    trace: bool = False


class Session:
    def __init__(
        self, settings: Settings, builder: Builder, rig: Rig, writer: CampaignWriter
    ) -> None:
        self.settings, self.builder, self.rig, self.writer = settings, builder, rig, writer
        self.repeats = settings.repeats or rig.default_repeats
        on_cluster = builder.default_jobs if isinstance(builder, ClusterBuilder) else None
        self.jobs = settings.jobs or on_cluster or available_cores()
        self.reload()

    def reload(self) -> None:
        """Take in the rows recorded so far, for subjects made from now on."""
        self.writer.fold()
        self._stored = settled(self.writer.contents.tables["runs"], self.rig.timeout_s)
        self._stored_rows = self._stored.groupby(
            ["program", "source_sha256"], observed=True
        ).indices

    @cached_property
    def space(self) -> FlagSpace:
        return read_flag_space(self.builder.compiler, self.builder.board.cpu_flags)

    def enrol(self, programs: Sequence[Program], flag_sets: Sequence[str] = ()) -> list[Snapshot]:
        """Freeze each program's source, and record that version as the current one."""
        known = to_rows(self.writer.contents.tables["programs"])
        snapshots: dict[Program, Snapshot] = {}

        def enrol_one(program: Program) -> None:
            snapshot = snapshots[program] = self.builder.snapshot(program, flag_sets)
            self._record(snapshot, [row for row in known if row["program"] == program.name])

        jobs = min(self.jobs, available_cores())
        run_tasks((partial(enrol_one, program) for program in programs), jobs)
        return [snapshots[program] for program in programs]

    def stored_runs(self, snapshot: Snapshot) -> pd.DataFrame:
        """The rows that this version of the program had at the last `reload`."""
        return self._stored.iloc[
            self._stored_rows.get((snapshot.program.name, snapshot.sha256), [])
        ]

    def subject(self, snapshot: Snapshot) -> Subject:
        stored = self.stored_runs(snapshot)
        return Subject(
            snapshot, stored, self.builder, self.rig, self.writer, self.repeats, self._offers
        )

    def abort(self) -> None:
        """Make measurements under way, and those waiting for a board, end soon."""
        if isinstance(self.rig, WiredRig):
            self.rig.stop()

    def _offers(self, flags: str) -> bool:
        # Not `space.offers` itself, which would read the space for a command that needs none.
        return self.space.offers(flags)

    def _record(self, snapshot: Snapshot, versions: list[Row]) -> None:
        latest = max(versions, key=lambda row: int(row["revision"] or 0), default={})
        if latest.get("source_sha256") == snapshot.sha256:
            return
        if latest:
            self.settings.announce(
                f"{snapshot.program.name} has changed. Its earlier results are kept as "
                f"{earlier_name(snapshot.program.name, str(latest['source_sha256']))}."
            )
        revision = int(latest.get("revision") or 0) + 1
        found = profile(snapshot, self.builder)
        key: Row = {"program": snapshot.program.name, "source_sha256": snapshot.sha256}
        functions = [{**key, "function": name, **row} for name, row in found.hot_functions.items()]
        self.writer.append("functions", functions)
        row = describe(snapshot, found.features) | {"revision": revision}
        self.writer.append("programs", [row])


@contextmanager
def open_session(settings: Settings) -> Iterator[Session]:
    if settings.repeats is not None and not 1 <= settings.repeats <= MAX_REPEATS:
        raise InputError(f"Cannot repeat {settings.repeats} times. Ask for 1 to {MAX_REPEATS}.")
    board = find_board(settings.board)
    announce, scheduler = settings.announce, settings.scheduler
    with (
        open_rig(
            board,
            emulate=settings.emulate,
            timeout_s=settings.timeout_s,
            announce=announce,
            names=settings.rigs,
            erase_limit=settings.erase_limit,
            model_file=settings.model,
        ) as rig,
        open_cluster(scheduler, board, announce)
        if scheduler
        else nullcontext(Builder(board)) as builder,
    ):
        traced = tracing_rig(rig) if settings.trace else None
        setup = {
            "source": str(rig.source),
            "board": board.name,
            "chip": board.chip,
            "clock_hz": str(board.clock_hz),
            **builder.setup(),
            **rig.setup(),
        }
        with (
            write_campaign(Path(settings.output), setup) as writer,
            recording(rig, writer) if isinstance(rig, WiredRig) else nullcontext(),
        ):
            if traced:
                traced.send_traces_to(TraceKeeper(writer, announce).keep)
            yield Session(settings, builder, rig, writer)
