"""Measure every program under the same flag sets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from mageec_energy.campaign.estimates import record_estimates
from mageec_energy.campaign.progress import progress_bar
from mageec_energy.campaign.session import Session, Settings, open_session
from mageec_energy.campaign.tune import shrink_best_sets
from mageec_energy.campaign.wired import BoardPlan
from mageec_energy.dataset import Dataset
from mageec_energy.flags.designs import DEFAULT_DESIGN, sample_flag_sets
from mageec_energy.flags.syntax import BASELINE, BASELINES, tidy_flags
from mageec_energy.programs.find import find_programs
from mageec_energy.results import Status
from mageec_energy.rigs.wired.rig import WiredRig
from mageec_energy.store.schema import Row
from mageec_energy.toolchain.parallel import run_tasks
from mageec_energy.toolchain.preprocess import Snapshot
from mageec_energy.words import counted

DEFAULT_SAMPLES = 100


def measure(
    programs: Sequence[str] = (),
    settings: Settings | None = None,
    *,
    samples: int | None = None,
    design: str = DEFAULT_DESIGN,
    flags: Sequence[str] = (),
    seed: int = 0,
    shrink: bool = False,
    estimate: bool = False,
) -> Dataset:
    """Build, run and record `programs`, skipping what the campaign file already holds.

    The sets are the standard levels, `samples` from the `design`, and `flags`. Given `flags` but
    no `samples`, only those are measured. `shrink` then tests each flag of each program's best
    set, and `estimate` prepares `flags` as candidates for `predict`. Returns
    the campaign's rows for these programs.
    """
    found, typed = find_programs(programs), [tidy_flags(text) for text in flags]
    with open_session(settings or Settings()) as session:
        # An estimate is of use only beside the baseline's own result.
        with_baseline = list(dict.fromkeys([BASELINE, *typed]))
        flag_sets = with_baseline if estimate else typed
        if samples is not None or not typed:
            count = DEFAULT_SAMPLES if samples is None else samples
            flag_sets = [*BASELINES, *typed, *sample_flag_sets(session.space, design, count, seed)]
        snapshots = session.enrol(found, typed)
        run_plan(session, snapshots, list(dict.fromkeys(flag_sets)), seed)
        if estimate:
            record_estimates(session, snapshots, with_baseline)
        if shrink:
            session.reload()
            shrink_best_sets(session, snapshots)
    return Dataset(session.writer.contents).only([program.name for program in found])


def run_plan(
    session: Session, snapshots: Sequence[Snapshot], flag_sets: Sequence[str], seed: int = 0
) -> None:
    by_name = {snapshot.program.name: snapshot for snapshot in snapshots}
    builds = {
        name: missing
        for name, snapshot in by_name.items()
        if (missing := _missing(session, snapshot, flag_sets))
    }
    total = len(snapshots) * len(flag_sets)
    saved = total - sum(map(len, builds.values()))
    session.settings.announce(
        f"{counted(len(snapshots), 'program')} x {counted(len(flag_sets), 'flag set')} x "
        f"{counted(session.repeats, 'repeat')} -> {session.writer.path}"
        + (f" ({saved:,} of {total:,} builds already saved)" if saved else "")
    )
    on_boards = BoardPlan(session.rig, builds, seed) if isinstance(session.rig, WiredRig) else None
    for line in on_boards.costs(session.repeats) if on_boards else ():
        session.settings.announce(line)

    def trials(builds: Mapping[str, Sequence[str]]) -> Iterator[Callable[[], list[Row]]]:
        for name, missing in builds.items():
            subject = session.subject(by_name[name])
            yield from (partial(subject.trial, flags) for flags in missing)

    failed = 0
    with progress_bar(total, saved, session.settings.show_progress) as bar:

        def advance(rows: list[Row]) -> None:
            nonlocal failed
            failed += any(row["status"] != Status.OK for row in rows)
            bar.set_postfix_str(f"{rows[0]['program']}, {failed} failed", refresh=False)
            bar.update()

        if on_boards:
            on_boards.run(trials, session.jobs, advance)
        else:
            run_tasks(trials(builds), session.jobs, advance)


def _missing(session: Session, snapshot: Snapshot, flag_sets: Sequence[str]) -> list[str]:
    stored = session.stored_runs(snapshot)
    complete = set(stored["flags"][stored["repeat"] == session.repeats - 1])
    return [flags for flags in flag_sets if flags not in complete]
