"""Write one table of a campaign to a file, in the format that the file's suffix names."""

from pathlib import Path

import h5py
import pandas as pd

from mageec_energy.dataset.formats import arff, arrays, csv, parquet
from mageec_energy.dataset.formats.table import Table
from mageec_energy.dataset.tables import Dataset
from mageec_energy.errors import InputError, ToolError
from mageec_energy.files import replacing

TABLES = ("runs", "features", "labels", "ratios")
WRITERS = {
    ".csv": csv.write,
    ".parquet": parquet.write,
    ".arff": arff.write,
    ".mat": arrays.write_matlab,
    ".npz": arrays.write_numpy,
}


def export(data: Dataset, table: str, path: str | Path) -> int:
    """Write `table`, one of TABLES, with its units and source. Returns the number of rows."""
    path = Path(path)
    if table not in TABLES:
        raise InputError(f"There is no table '{table}'. The tables are {', '.join(TABLES)}.")
    if path.is_file() and h5py.is_hdf5(path):
        raise InputError(
            f"{path} is a campaign or another HDF5 file, and an export never replaces one. "
            "Name another file with -o."
        )
    if (write := WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"Cannot tell the format of {path}. End its name in {', '.join(WRITERS)}.")
    frame = _with_program_and_source(getattr(data, table), data)
    try:
        with replacing(path) as file:
            write(Table(table, frame, data.source, data.setup), file)
    except OSError as error:
        raise ToolError(f"Cannot write {path}: {error.strerror}.") from error
    return len(frame)


def _with_program_and_source(frame: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """The source is a column, since metadata does not survive a CSV file or a join."""
    frame = frame.rename_axis(columns=None).reset_index(drop="program" in frame)
    if "source" in frame:
        return frame
    source = pd.Series(str(data.source), frame.index, dtype="category", name="source")
    # Not last, which is where WEKA looks for the class.
    return pd.concat([frame[["program"]], source, frame.drop(columns="program")], axis="columns")
