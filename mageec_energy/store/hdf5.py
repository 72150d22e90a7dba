"""A campaign's contents to and from HDF5. docs/campaign-file.md describes the layout."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa

from mageec_energy.errors import InputError
from mageec_energy.store.consistency import check_contents, check_key
from mageec_energy.store.hdf5_checks import check_links, check_storage
from mageec_energy.store.schema import FORMAT, FORMAT_VERSION, KEYS, RUN_COLUMNS, Contents, unit_of

# Of all the tables, unpacked, with text at its own length. About 20 million runs.
MAX_BYTES = 4_000_000_000
_MISSING_INTEGER = -1
_CHUNK_ROWS = 1 << 16
# Text is padded to its longest value, so it is handled a slice of this many bytes at a time.
_TEXT_SLICE_BYTES = 1 << 20
_README = (
    "Each group under /tables is a table, with one dataset per column. A text column holds "
    "row numbers into the UTF-8 dataset that its 'text' attribute names. A missing number is NaN, "
    "or the column's 'missing' attribute. /setup has the set-up as attributes; its 'source' is "
    "'model' if the energies were modelled and 'probe' if they were measured."
)


class _Budget:
    """Counts a campaign's bytes alike on the way out and in, so that what is written is read."""

    def __init__(self) -> None:
        self._left = MAX_BYTES

    def spend(self, size_bytes: int) -> None:
        self._left -= size_bytes
        if self._left < 0:
            raise InputError(
                f"The campaign unpacks to over {MAX_BYTES:,} bytes, which is the limit for one "
                "file. Keep further programs in another file."
            )


def encode(contents: Contents) -> bytes:
    """The file's bytes. Made in memory, since HDF5 does not recover from a full disk."""
    buffer, budget = io.BytesIO(), _Budget()
    # The oldest layout that has checksums on its structure. Any HDF5 since 1.8 reads it.
    with h5py.File(buffer, "w", libver=("v108", "v108")) as file:
        about = {"format": FORMAT, "format_version": FORMAT_VERSION, "readme": _README}
        _write_attributes(file, about | {"source": contents.setup["source"]})
        _write_attributes(file.create_group("setup"), dict(sorted(contents.setup.items())))
        for name, table in sorted(contents.tables.items()):
            group = file.create_group(f"tables/{name}", track_order=True)
            for column in table.columns:
                _write_column(group, column, table[column], budget)
    return buffer.getvalue()


def _write_attributes(node: h5py.HLObject, attributes: Mapping[str, object]) -> None:
    # Text of varying length lies in a heap with no checksum, and HDF5 loops for ever on a
    # damaged one.
    for name, value in attributes.items():
        if isinstance(value, str):
            text = value.encode(errors="replace")
            value = np.array(text, h5py.string_dtype("utf-8", max(1, len(text))))
        node.attrs[name] = value


def _write_column(group: h5py.Group, name: str, column: pd.Series, budget: _Budget) -> None:
    attributes: dict[str, object] = {"unit": unit_of(name), "about": RUN_COLUMNS.get(name, "")}
    if column.dtype == "category":
        values = column.cat.codes.to_numpy(np.int32)
        attributes["text"] = path = f"/text/{group.name.removeprefix('/tables/')}/{name}"
        _write_text(group.file, path, column.cat.categories.tolist(), budget)
    elif column.dtype == "Int64":
        values = column.to_numpy(np.int64, na_value=_MISSING_INTEGER)
        attributes["missing"] = _MISSING_INTEGER
    else:
        values = column.to_numpy(np.float64)
    budget.spend(values.nbytes)
    dataset = group.create_dataset(name, data=values, **_packing(len(values), _CHUNK_ROWS))
    _write_attributes(dataset, {key: value for key, value in attributes.items() if value != ""})


def _write_text(file: h5py.File, path: str, texts: list[str], budget: _Budget) -> None:
    # Fixed width, because HDF5 cannot compress strings of varying length.
    encoded = [text.encode() for text in texts]
    budget.spend(sum(map(len, encoded)))
    dtype = h5py.string_dtype("utf-8", max([1, *map(len, encoded)]))
    step = max(1, _TEXT_SLICE_BYTES // dtype.itemsize)
    packing = _packing(len(encoded), step) | {"shuffle": False}
    dataset = file.create_dataset(path, (len(encoded),), dtype, **packing)
    for start in range(0, len(encoded), step):
        dataset[start : start + step] = np.array(encoded[start : start + step], dtype)


def _packing(rows: int, chunk_rows: int) -> dict[str, Any]:
    if rows == 0:
        return {}
    chunks = (min(rows, chunk_rows),)
    return {"chunks": chunks, "compression": "gzip", "shuffle": True, "fletcher32": True}


def read(path: Path) -> Contents:
    try:
        with h5py.File(path, "r", locking=False) as file:
            _check_format(path, file.attrs)
            check_links(file)
            setup = {key: _text(value) for key, value in file["setup"].attrs.items()}
            contents = Contents(setup, _read_tables(file))
        check_contents(contents)
    except (FileNotFoundError, NotADirectoryError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"Cannot read {path}: {os.strerror(error.errno or 0)}.") from error
    except (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        if not h5py.is_hdf5(path):
            raise InputError(
                f"{path} is not HDF5, so not a campaign. Name another file."
            ) from error
        raise InputError(
            f"{path} is damaged or cut short: {error}. Restore it, or name another file."
        ) from error
    return contents


def _text(attribute: object) -> str:
    return attribute.decode() if isinstance(attribute, bytes) else str(attribute)


def _check_format(path: Path, attributes: h5py.AttributeManager) -> None:
    # Not `get`, which would take a damaged attribute for an absent one.
    if "format" not in attributes or _text(attributes["format"]) != FORMAT:
        raise InputError(f"{path} is an HDF5 file, but not a campaign. Name another file.")
    if (version := int(attributes["format_version"])) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade mageec-energy."
        )


def _read_tables(file: h5py.File) -> dict[str, pd.DataFrame]:
    root, budget = file["tables"], _Budget()
    tables = {name: {column: root[name][column] for column in root[name]} for name in root}
    columns = [column for table in tables.values() for column in table.values()]
    check_storage(file, columns + [_text_of(each) for each in columns if "text" in each.attrs])
    budget.spend(sum(column.nbytes for column in columns))
    return {name: _read_table(name, table, budget) for name, table in tables.items()}


def _read_table(name: str, columns: dict[str, h5py.Dataset], budget: _Budget) -> pd.DataFrame:
    if len(set(map(len, columns.values()))) > 1:
        raise ValueError(f"the columns of {name} differ in length")
    if absent := set(KEYS.get(name, ())) - set(columns):
        raise ValueError(f"{name} has no column {min(absent)}")
    # The key first, which spares unpacking the rest of a table that is only filler.
    key = {column: _read_column(columns[column], budget) for column in KEYS.get(name, ())}
    if key:
        check_key(name, pd.DataFrame(key, copy=False))
    values = {
        column: key[column] if column in key else _read_column(dataset, budget)
        for column, dataset in columns.items()
    }
    return pd.DataFrame(values, copy=False)


def _read_column(column: h5py.Dataset, budget: _Budget) -> Any:
    if "text" in column.attrs and column.dtype == np.int32:
        codes = column[()]
        if (codes < 0).any():
            raise ValueError(f"{column.name} has a negative row number")
        return pd.Categorical.from_codes(codes, _read_text(_text_of(column), budget))
    if "missing" in column.attrs and column.dtype == np.int64:
        values = column[()]
        return pd.arrays.IntegerArray(values, values == int(column.attrs["missing"]))
    if column.dtype == np.float64:
        return column[()]
    raise ValueError(f"{column.name} is not a column of text, integers or floats")


def _text_of(column: h5py.Dataset) -> h5py.Dataset:
    return column.file[_text(column.attrs["text"])]


def _read_text(text: h5py.Dataset, budget: _Budget) -> pd.Index:
    if text.dtype.kind != "S":
        raise ValueError(f"{text.name} is not text of a fixed width")
    step, slices = max(1, _TEXT_SLICE_BYTES // text.dtype.itemsize), []
    for start in range(0, len(text), step):
        padded = text[start : start + step]
        budget.spend(int(np.count_nonzero(padded.view(np.uint8))))
        slices.append(pa.array(padded, pa.binary()).cast(pa.large_string()))
        # Values are distinct, so filler shows in its first slice.
        if len(slices[-1].unique()) < len(padded):
            raise ValueError(f"{text.name} repeats a value")
    values: pd.Index = pd.Index(pa.chunked_array(slices, pa.large_string()).to_pandas(), dtype=str)
    return values
