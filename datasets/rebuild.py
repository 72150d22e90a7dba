"""Rebuild the reference campaign: `python datasets/rebuild.py`. Run it again to resume."""

import shutil
from itertools import product

from mageec_energy import dataset
from mageec_energy.campaign.measure import measure
from mageec_energy.campaign.session import Settings
from mageec_energy.campaign.tune import tune
from mageec_energy.dataset.tables import REFERENCE
from mageec_energy.flags.syntax import join_flags, parse_flags
from mageec_energy.programs.find import bundled_programs
from mageec_energy.search.knowledge import Knowledge

WORK = "campaign.h5.reference"
RANDOM_SETS, SINGLE_CHANGES, SEARCH_BUILDS = 50, 172, 64
UNROLL = "-funroll-loops"
UNROLL_MORE = (
    "--param=max-average-unrolled-insns=320 --param=max-unrolled-insns=800 -funroll-all-loops"
)
INLINE, INLINE_MORE = "--param=max-inline-insns-auto=120", "--param=max-inline-insns-size=128"
PEEL = "--param=max-completely-peel-times=64 --param=max-completely-peeled-insns=800"
EXPAND_FULLY = (
    "--param=max-completely-peel-times=256 --param=max-completely-peeled-insns=3200 "
    "--param=max-inline-insns-auto=480"
)
PRIORITY = "-fira-algorithm=priority"
# Each shifts register allocation, for better in some programs and for worse in others.
NUDGES = (
    *("-fno-tree-ter", "-fno-tree-coalesce-vars", "-fira-loop-pressure"),
    *("-fno-gcse", "-fno-move-loop-invariants", "-fno-tree-fre"),
)


def on_o3(*parts: str) -> str:
    return join_flags(*parse_flags(" ".join(["-O3", *parts])))


def crossed_sets() -> list[str]:
    """The ways to trade size for speed, which work together, crossed with the allocator."""
    factors = ("", UNROLL, UNROLL_MORE), ("", INLINE, INLINE_MORE), ("", PEEL), ("", PRIORITY)
    nudged = [(UNROLL, INLINE, PEEL, PRIORITY, nudge) for nudge in NUDGES]
    return [on_o3(*parts) for parts in (*product(*factors), *nudged)]


def candidates() -> list[str]:
    """What `predict` compiles a new program under. Each one adds to its time.

    Most do not unroll, because that pays only for long loops and an estimate cannot tell those.
    """
    rolled = "-frename-registers --param=case-values-threshold=2"
    return [
        *(on_o3(UNROLL, INLINE, PEEL, PRIORITY, nudge) for nudge in ("", NUDGES[0])),
        on_o3(UNROLL_MORE, INLINE_MORE, PEEL, PRIORITY),
        on_o3(rolled, INLINE, PEEL),
        *(on_o3(rolled, INLINE, PEEL, PRIORITY, nudge) for nudge in ("", *NUDGES[:4])),
        on_o3(rolled, EXPAND_FULLY, PRIORITY),
        on_o3(rolled, EXPAND_FULLY, PRIORITY, NUDGES[0], NUDGES[4]),
    ]


def liveliest_changes(settings: Settings) -> list[str]:
    """The single changes to -O3 that alter the most images, tried on one program a family."""
    pilots = list({program.family: program.name for program in bundled_programs()[::-1]}.values())
    runs = measure(pilots, settings, design="one-at-a-time", samples=253).runs.astype(str)
    runs = runs[runs["flags"].str.fullmatch(r"-O3( \S+)?") & (runs["origin"] == "design")]
    plain = runs[runs["flags"] == "-O3"].set_index("program")["image_sha256"]
    changed = (runs["image_sha256"] != runs["program"].map(plain)).groupby(runs["flags"]).sum()
    return list(
        changed.drop("-O3").sort_values(ascending=False, kind="stable").index[:SINGLE_CHANGES]
    )


def main() -> None:
    settings = Settings(output=WORK, emulate=True, announce=print, show_progress=True)
    measure(["all"], settings, design="random", samples=RANDOM_SETS, flags=crossed_sets())
    measure(["all"], settings, flags=candidates(), estimate=True)
    measure(["all"], settings, flags=liveliest_changes(settings))
    knowledge = Knowledge(dataset.load(WORK).designed(), "energy_j")
    tune(["all"], settings, budget=SEARCH_BUILDS, knowledge=knowledge)
    measure(["all"], settings, samples=0, shrink=True)
    shutil.move(WORK, REFERENCE)


if __name__ == "__main__":
    main()
