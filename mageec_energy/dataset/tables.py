"""The tables that users see, made from the tables that are stored."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mageec_energy.dataset.builds import average_repeats
from mageec_energy.dataset.folds import assign_folds
from mageec_energy.dataset.labels import LABEL_PREFIX, label_programs
from mageec_energy.errors import InputError
from mageec_energy.features.names import MILEPOST_FEATURES
from mageec_energy.paths import DATASETS
from mageec_energy.results import SEARCHED, Source, Status
from mageec_energy.store.campaign_file import read_campaign
from mageec_energy.store.combine import combine
from mageec_energy.store.schema import Contents, earlier_name
from mageec_energy.store.tables import program_rows

REFERENCE = DATASETS / "reference.h5"
_BASELINE_ORDER = ("-O3", "-O2", "-Os", "-O1", "-O0")


class Dataset:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.setup = contents.setup
        self.source = Source(contents.setup["source"])

    @cached_property
    def programs(self) -> pd.DataFrame:
        """One row for each version of each program. Earlier versions are named `name@hash`."""
        table = self.contents.tables["programs"]
        if table.empty:
            return table.assign(family=pd.Series(dtype=str))
        latest = table.groupby("program", observed=True)["revision"].transform("max")
        names = [
            name if is_latest else earlier_name(name, digest)
            for name, digest, is_latest in zip(
                table["program"], table["source_sha256"], table["revision"] == latest, strict=True
            )
        ]
        return table.assign(program=pd.array(names, dtype=str))

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One row for each measurement."""
        runs = self.contents.tables["runs"]
        names = pd.Categorical.from_codes(
            self._versions_in("runs"), pd.Index(self.programs["program"], dtype=str)
        )
        return runs.assign(program=names)

    @cached_property
    def builds(self) -> pd.DataFrame:
        """One row for each program and flag set, with repeats averaged."""
        return average_repeats(self.runs)

    @cached_property
    def features(self) -> pd.DataFrame:
        """One row for each program: `program`, `family`, then its static and dynamic features."""
        numbers = self.programs.drop(columns="revision", errors="ignore").select_dtypes("number")
        whole = {
            name: "float64" if numbers[name].hasnans else "int64"
            for name in numbers.select_dtypes("Int64")
        }
        milepost = [name for name in MILEPOST_FEATURES if name in numbers]
        numbers = numbers.astype(whole)[[*milepost, *numbers.columns.drop(milepost)]]
        return pd.concat([self.programs[["program", "family"]].astype(str), numbers], axis=1)

    @cached_property
    def functions(self) -> pd.DataFrame:
        """Each program's hottest functions: their `share` of its instructions, and features."""
        table = self._named("functions", ["function", "share"])
        return table.sort_values(["program", "share"], ascending=[True, False], ignore_index=True)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """Programs x flag sets: the cost guessed from the assembly, over the baseline's."""
        table = self._named("estimates", ["flags", "score"]).astype({"flags": str, "score": float})
        scores = table[table["score"] > 0].pivot(index="program", columns="flags", values="score")
        return scores.div(scores[self.baseline], axis=0) if self.baseline in scores else scores[[]]

    @cached_property
    def traces(self) -> pd.DataFrame:
        """One row for each step of each kept power trace, beside the run that its window gave."""
        run, step = ["program", "flags", "repeat", "source"], ["start_s", "duration_s", "power_w"]
        if "traces" not in self.contents.tables or "unix_time_s" not in self.runs:
            return pd.DataFrame(columns=[*run, *step])
        steps = self.runs[[*run, "unix_time_s"]].merge(self.contents.tables["traces"])
        return steps[[*run, *step]]

    @cached_property
    def objective(self) -> str:
        """The column that labels and ratios are about: energy, or time if there is none."""
        only_time = self.runs["energy_j"].isna().all() and self.runs["time_s"].notna().any()
        return "time_s" if only_time else "energy_j"

    @cached_property
    def baseline(self) -> str:
        """-O3, or in a campaign without it the highest level, or else the commonest set."""
        counts = self.builds["flags"].value_counts(sort=False)
        present = [level for level in _BASELINE_ORDER if counts.get(level, 0)]
        if present or counts.empty:
            return [*present, _BASELINE_ORDER[0]][0]
        return min(map(str, counts.index[counts == counts.max()]), key=len)

    @cached_property
    def labels(self) -> pd.DataFrame:
        """The features, the best set, and `label_<flag>`: on, off, or any without evidence."""
        exact = self.source is Source.MODEL
        labels = label_programs(self.builds, self.objective, self.baseline, exact)
        return self.features.merge(labels, on="program")

    @cached_property
    def ratios(self) -> pd.DataFrame:
        return self.ratios_of(self.objective)

    def ratios_of(self, objective: str) -> pd.DataFrame:
        """Programs x flag sets, as a share of the baseline's cost. NaN where a build failed.

        It has the sets that at least half the programs tried, leaving out what a search chose.
        """
        builds = self.builds
        program, flags = builds["program"].cat, builds["flags"].cat
        tried = np.bincount(flags.codes[self._is_designed(builds)], minlength=len(flags.categories))
        shared = 2 * tried >= max(1, builds["program"].nunique())
        shared |= (flags.categories == self.baseline) & (tried > 0)
        kept = shared[flags.codes] & (builds["status"] == Status.OK).to_numpy()
        costs = np.full((len(program.categories), shared.sum()), np.nan)
        columns = (np.cumsum(shared) - 1)[flags.codes[kept]]
        costs[program.codes[kept], columns] = builds[objective][kept].astype(float)
        table = pd.DataFrame(
            costs, program.categories.rename("program"), flags.categories[shared].rename("flags")
        )
        return table.div(table[self.baseline], axis=0) if self.baseline in table else table

    @cached_property
    def folds(self) -> pd.Series:
        """For each program, which of ten fixed folds its whole family is in."""
        families = self.features.set_index("program")["family"]
        return families.map(assign_folds(families)).rename("fold")

    def to_sklearn(self, target: str = "labels") -> tuple[pd.DataFrame, Any, pd.Series]:
        """Features `X`, targets `y` and family `groups`, all indexed by program.

        `target` is "labels" (a column for each flag that matters anywhere: 1 on, -1 off, 0 any),
        "ratios", "best" (the best flag set), or one flag's name (on, off or any).
        """
        table = self.labels.set_index("program")
        features = table[self.features.columns.drop(["program", "family"])].dropna(
            axis=1, how="all"
        )
        labels = table.loc[:, table.columns.str.startswith(LABEL_PREFIX)]
        column = (
            "best_flags" if target == "best" else LABEL_PREFIX + target.removeprefix(LABEL_PREFIX)
        )
        targets: pd.DataFrame | pd.Series
        if target == "labels":
            codes = pd.DataFrame({name: labels[name].cat.codes - 1 for name in labels}, table.index)
            targets = codes.loc[:, codes.any()]
        elif target == "ratios":
            targets = self.ratios.loc[table.index]
        elif column in table:
            targets = table[column].astype(str)
        else:
            raise InputError(
                f"Unknown target '{target}'. Give labels, ratios, best or a flag such as tree-pre."
            )
        return features.astype(float), targets, table["family"]

    def designed(self) -> "Dataset":
        """The same campaign without the runs that a search chose by looking at results."""
        runs = self.contents.tables["runs"]
        kept = runs[self._is_designed(runs)].reset_index(drop=True)
        return Dataset(Contents(self.setup, self.contents.tables | {"runs": kept}))

    def only(self, programs: Sequence[str]) -> "Dataset":
        """The same campaign, cut down to the latest versions of `programs`."""
        kept = self.programs["program"].isin(programs).to_numpy()
        tables = self.contents.tables
        cut = {
            "programs": tables["programs"][kept],
            "runs": tables["runs"][kept[self._versions_in("runs")]],
        }
        cut = {name: table.reset_index(drop=True) for name, table in cut.items()}
        return Dataset(Contents(self.setup, tables | cut))

    def _is_designed(self, rows: pd.DataFrame) -> pd.Series:
        """The baseline counts whichever command built it first, since every ratio needs it."""
        chosen = rows["origin"].isin(SEARCHED)
        return ~chosen | (rows["flags"] == self.baseline)

    def _named(self, stored: str, columns: list[str]) -> pd.DataFrame:
        """A table that may be absent, with its programs named as in `programs`."""
        table = self.contents.tables.get(stored, pd.DataFrame())
        if table.empty:
            return pd.DataFrame(columns=["program", *columns])
        versions = self._versions_in(stored)
        table = table.assign(program=self.programs["program"].to_numpy()[versions])[versions >= 0]
        return table.drop(columns="source_sha256")

    def _versions_in(self, table: str) -> np.ndarray:
        """For each row of a stored table, its row in the programs table."""
        return program_rows(self.contents.tables["programs"], self.contents.tables[table])


def load(path: str | Path | None = None, *more: str | Path) -> Dataset:
    """Open a campaign file, even one that is being written, or else the reference campaign.

    Several files of one set-up give one data set, as in `load(REFERENCE, "beebs.h5")`.
    """
    paths = map(Path, [REFERENCE if path is None else path, *more])
    return Dataset(combine({each: read_campaign(each) for each in paths}))
