"""Search for each program's best flags, recording every build in the campaign."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from mageec_energy.campaign.goal import Goal, readings
from mageec_energy.campaign.progress import progress_bar
from mageec_energy.campaign.session import Session, Settings, open_session
from mageec_energy.campaign.subject import Subject
from mageec_energy.campaign.wired import cost, share_out
from mageec_energy.dataset import load
from mageec_energy.dataset.evidence import LEAST_EFFECT, tie_margin
from mageec_energy.errors import InputError
from mageec_energy.features.profile import profile
from mageec_energy.flags.syntax import BASELINE
from mageec_energy.programs.find import find_programs
from mageec_energy.results import Origin, Source, Status
from mageec_energy.rigs.wired.rig import WiredRig
from mageec_energy.search.history import History, Trial, best_of
from mageec_energy.search.knowledge import Knowledge
from mageec_energy.search.search import Search
from mageec_energy.search.shrink import shrink
from mageec_energy.store.schema import Row
from mageec_energy.toolchain.parallel import leave_if_stopping, run_tasks
from mageec_energy.toolchain.preprocess import Snapshot
from mageec_energy.words import counted

DEFAULT_BUDGET = 60
MAX_BUDGET = 10_000
# The winner and the baseline, which a noisy rig measures again.
_FINAL_BUILDS = 2


@dataclass(frozen=True)
class Tuned:
    """The best build found, beside -O3. Its figures are None if no build was of use."""

    program: str
    source: Source
    flags: str | None
    energy_j: float | None
    time_s: float | None
    code_bytes: int | None
    baseline_energy_j: float | None
    baseline_time_s: float | None
    baseline_code_bytes: int | None
    builds: int
    # Fresh readings could not tell the winner from -O3.
    within_noise: bool
    # Why there are no flags.
    reason: str


def tune(
    programs: Sequence[str],
    settings: Settings | None = None,
    *,
    budget: int = DEFAULT_BUDGET,
    goal: Goal | None = None,
    seed: int = 0,
    knowledge: Knowledge | None = None,
) -> list[Tuned]:
    """Try up to `budget` flag sets for each program. A second call resumes or extends the first.

    The search starts from `knowledge`, by default the reference campaign's, and from what
    `measure` has recorded of the program in this campaign.
    """
    if not 1 <= budget <= MAX_BUDGET:
        raise InputError(f"Cannot spend {budget:,} builds. Give a budget of 1 to {MAX_BUDGET:,}.")
    found, goal = find_programs(programs), goal or Goal()
    results: dict[str, Tuned] = {}
    knowledge_of = cache(lambda column: knowledge or Knowledge(load(), column))
    with open_session(settings or Settings()) as session:
        knowledge_of(goal.column)  # once, not by every thread at the same time
        snapshots, space = session.enrol(found), session.space
        session.settings.announce(
            f"{counted(len(found), 'program')} x {counted(budget, 'build')} at most, "
            f"for {goal.objective} -> {session.writer.path}"
        )
        _announce_wear(session, snapshots, budget)
        with progress_bar(len(found) * budget, 0, session.settings.show_progress) as bar:

            def tune_one(snapshot: Snapshot) -> None:
                subject = session.subject(snapshot)
                history = _history(subject, goal, Origin.SEARCH, budget, bar.update)
                column = _first_builds(history, goal)
                prior = knowledge_of(column).prior_for(profile(snapshot, session.builder).features)
                Search(space, prior, history, seed).run()
                best = _best_so_far(subject, goal)
                results[subject.program.name] = _result(
                    session, subject, goal, best, history.builds
                )
                bar.update(budget - history.builds)

            tasks = (partial(tune_one, snapshot) for snapshot in snapshots)
            run_tasks(tasks, session.jobs, on_abort=session.abort)
    return [results[program.name] for program in found]


def shrink_best_sets(session: Session, snapshots: Sequence[Snapshot]) -> None:
    """Take flags out of each program's best set until every one left earns its place."""

    def shrink_one(snapshot: Snapshot) -> None:
        shrink(_history(session.subject(snapshot), Goal(), Origin.SHRINK, math.inf))

    session.settings.announce("Shrinking each program's best set.")
    tasks = (partial(shrink_one, snapshot) for snapshot in snapshots)
    run_tasks(tasks, session.jobs, on_abort=session.abort)


def _announce_wear(session: Session, snapshots: Sequence[Snapshot], budget: int) -> None:
    if not isinstance(session.rig, WiredRig):
        return
    builds = {}
    for snapshot in snapshots:
        stored = session.stored_runs(snapshot)
        done = stored[
            (stored["origin"] == Origin.SEARCH) & (stored["repeat"] == session.repeats - 1)
        ]
        builds[snapshot.program.name] = max(0, budget - len(done)) + _FINAL_BUILDS
    for station, share in share_out(session.rig, builds).items():
        session.settings.announce(cost(station, share, session.repeats))


def _history(
    subject: Subject,
    goal: Goal,
    origin: Origin,
    budget: float,
    on_build: Callable[[], object] = lambda: None,
) -> History:
    def build(flags: str) -> Trial:
        leave_if_stopping()
        trial = goal.trial(subject.trial(flags, origin))
        on_build()
        return trial

    # Rows of this same origin are replayed, not known, so an interruption changes nothing.
    earlier = [other for other in (Origin.DESIGN, Origin.SEARCH) if other != origin]
    return History(build, budget, map(goal.trial, subject.recorded(*earlier)))


def _first_builds(history: History, goal: Goal) -> str:
    """Build the standard levels that matter, and name the column that the prior should be for."""
    history.trial(BASELINE)
    cares_for_size = goal.objective == "size" or goal.max_code_bytes
    # Under a cap that even -Os exceeds, only what is known about size is of use.
    if cares_for_size and history.builds_left and goal.is_over_cap(history.trial("-Os")):
        return "code_bytes"
    return goal.column


def _best_so_far(subject: Subject, goal: Goal) -> Trial:
    """Of every recorded build, since another budget, seed or goal may have met a better one."""
    trials = [goal.trial(rows) for rows in subject.recorded(*Origin)]
    best, plain = best_of(trials), goal.trial(subject.trial(BASELINE))
    return plain if plain.cost <= best.cost + LEAST_EFFECT else best


def _result(session: Session, subject: Subject, goal: Goal, best: Trial, builds: int) -> Tuned:
    def final_rows(flags: str) -> list[Row]:
        # The lowest of many noisy readings flatters itself, so a probe measures the winner anew.
        if not session.rig.noisy:
            return subject.trial(flags)
        return subject.trial(flags, rounds=2)[session.repeats :]

    winner, baseline = final_rows(best.flags), final_rows(BASELINE)
    reason = ""
    if not readings(winner, goal.column):
        failure = next(row for row in winner if row["status"] != Status.OK)
        reason = f"{failure['status']}: {failure.get('reason', '')}"
    elif not goal.fits(winner[0]):
        reason = f"no build fits the size cap; the smallest has {winner[0]['code_bytes']:,} bytes"
    return Tuned(
        subject.program.name,
        session.rig.source,
        None if reason else best.flags,
        *_figures([] if reason else winner),
        *_figures(baseline),
        builds=builds,
        within_noise=not reason and session.rig.noisy and _within_noise(goal, winner, baseline),
        reason=reason,
    )


def _within_noise(goal: Goal, winner: Sequence[Row], baseline: Sequence[Row]) -> bool:
    fewest = min(len(readings(rows, goal.column)) for rows in (winner, baseline))
    if goal.objective == "size" or fewest == 0 or not goal.fits(baseline[0]):
        return False  # the winner does not owe its place to a reading
    after, before = goal.trial(winner), goal.trial(baseline)
    margin = tie_margin(math.hypot(after.noise, before.noise) / math.sqrt(2))
    # One reading says nothing of the noise, so it cannot show a gain.
    return fewest == 1 or before.cost - after.cost <= margin


def _figures(rows: Sequence[Row]) -> tuple[float | None, float | None, int | None]:
    if not (sizes := readings(rows, "code_bytes")):
        return None, None, None
    energy_j, time_s = (statistics.fmean(readings(rows, name)) for name in ("energy_j", "time_s"))
    return energy_j, time_s, int(sizes[0])
