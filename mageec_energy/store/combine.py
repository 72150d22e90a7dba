"""Make one campaign of several that have the same set-up."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from mageec_energy.errors import InputError
from mageec_energy.results import Origin, Status
from mageec_energy.store.schema import KEYS, Contents, setup_difference
from mageec_energy.store.tables import merge, shared_runs


def combine(campaigns: Mapping[Path, Contents]) -> Contents:
    """Of two programs with one name and different sources, the later campaign's is current."""
    (first, whole), *others = campaigns.items()
    for path, later in others:
        if difference := setup_difference(later.setup, whole.setup):
            raise InputError(
                f"{path} holds another set-up than {first}: {difference}. Results from two "
                "set-ups cannot be compared, so load them one at a time."
            )
        whole = Contents(whole.setup, _combined_tables(whole.tables, later.tables, path))
    return whole


def _combined_tables(
    earlier: dict[str, pd.DataFrame], later: dict[str, pd.DataFrame], path: Path
) -> dict[str, pd.DataFrame]:
    if (program := _measured_twice(earlier["runs"], later["runs"])) is not None:
        raise InputError(
            f"{path} and an earlier file each have their own measurements of {program}, which "
            "cannot be pooled. Load them one at a time, or keep each program to one file."
        )
    parts = {name: [each[name] for each in (earlier, later) if name in each] for name in KEYS}
    parts["programs"][1] = _as_later_revisions(earlier["programs"], later["programs"])
    parts["runs"] = _most_useful_last(parts["runs"])
    return {name: merge(name, frames) for name, frames in parts.items() if frames}


def _measured_twice(earlier: pd.DataFrame, later: pd.DataFrame) -> str | None:
    """A program with two different figures for one run, or with figures from two chips."""
    rivals = [shared_runs(earlier, later, ["energy_j", "time_s"])]
    if "chip_id" in earlier and "chip_id" in later:
        key = list(KEYS["programs"])
        before, after = (
            runs.loc[runs["status"] == Status.OK, [*key, "chip_id"]].drop_duplicates().astype(str)
            for runs in (earlier, later)
        )
        rivals.append(after.merge(before, on=key, suffixes=("", "_earlier")))
    for both in rivals:
        for name in both.columns.intersection(["energy_j", "time_s", "chip_id"]):
            known = both.dropna(subset=[name, f"{name}_earlier"])
            if (differs := known[name] != known[f"{name}_earlier"]).any():
                return str(known["program"][differs].iloc[0])
    return None


def _as_later_revisions(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    if earlier.empty or later.empty:
        return later
    latest = earlier["revision"].groupby(earlier["program"].astype(str)).max()
    offset = later["program"].astype(str).map(latest).fillna(0).astype("Int64")
    return later.assign(revision=later["revision"] + offset)


def _most_useful_last(tables: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """A design's row outranks a search's, which `ratios` omits, and a result outranks a failure."""
    ranks = [
        2 * (runs["status"] == Status.OK) + (runs["origin"] == Origin.DESIGN) for runs in tables
    ]
    return [
        runs[rank == wanted]
        for wanted in range(4)
        for runs, rank in zip(tables, ranks, strict=True)
    ]
