"""The table that ends a campaign."""

from collections.abc import Collection
from pathlib import Path
from statistics import geometric_mean

from mageec_energy.cli.output import print_table, si_prefix
from mageec_energy.dataset import Dataset
from mageec_energy.dataset.drift import describe_drift
from mageec_energy.dataset.summary import ProgramSummary, summarise
from mageec_energy.flags.syntax import is_plain
from mageec_energy.words import counted

_SHORT_FLAGS_CHARACTERS = 40


def print_summary(data: Dataset, path: Path, typed: Collection[str]) -> None:
    """`typed` are the flag sets that this command was given."""
    summaries = summarise(data)
    scale, prefix = si_prefix(
        min((s.best_energy_j for s in summaries if s.best_energy_j), default=1)
    )
    rows = [_row(summary, scale, f"{prefix}J") for summary in summaries]
    print(f"{data.source.adjective.capitalize()} energy per call on {data.setup['board']}:")
    print_table(rows, right=list(rows[0])[1:-1])

    ratios = [
        s.best_energy_j / s.o3_energy_j for s in summaries if s.best_energy_j and s.o3_energy_j
    ]
    if len(ratios) > 1:
        print(f"Best against -O3, geometric mean: {geometric_mean(ratios) - 1:+.1%}")
    if len(summaries) == 1 and summaries[0].best_flags:
        print(_best_flags_line(summaries[0].best_flags, typed))
    for summary in summaries:
        for failure in summary.failures:
            reason = failure.reason.partition("\n")[0]
            print(
                f"{summary.program}: {failure.status} in {counted(failure.builds, 'build')}, "
                f"such as {_short(failure.flags)}: {reason}"
            )
    for line in describe_drift(data):
        print(line)
    builds = counted(sum(summary.builds for summary in summaries), "build")
    print(f"{path} holds {builds} of these programs. Add --json for each best set in full.")


def _best_flags_line(flags: str, typed: Collection[str]) -> str:
    """This line gets pasted into makefiles, and the campaign may be someone else's."""
    if is_plain(flags) or flags in typed:
        return f"Best flags: {flags}"
    return "The best set holds more than optimisation flags. Read it in --json before using it."


def _row(summary: ProgramSummary, scale: float, unit: str) -> dict[str, str | None]:
    def energy(joules: float | None) -> str | None:
        return None if joules is None else f"{joules / scale:.2f}"

    def change(baseline_j: float | None) -> str | None:
        return (
            f"{summary.best_energy_j / baseline_j - 1:+.1%}"
            if summary.best_energy_j and baseline_j
            else None
        )

    spread = f" +/- {energy(summary.best_energy_sd_j)}" if summary.best_energy_sd_j else ""
    best = energy(summary.best_energy_j)
    return {
        "program": summary.program,
        f"-O2 ({unit})": energy(summary.o2_energy_j),
        f"-O3 ({unit})": energy(summary.o3_energy_j),
        f"best ({unit})": best and best + spread,
        "vs -O2": change(summary.o2_energy_j),
        "vs -O3": change(summary.o3_energy_j),
        "best set": summary.best_flags and _short(summary.best_flags),
    }


def _short(flags: str) -> str:
    if len(flags) <= _SHORT_FLAGS_CHARACTERS:
        return flags
    first, *others = flags.split()
    return f"{first} and {counted(len(others), 'flag')}"
