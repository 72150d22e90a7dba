"""Check how an HDF5 file is built before reading its values, since it may be anyone's.

HDF5 follows links into other files, loads filters as plugins and unpacks whatever it is told to.
Each check raises ValueError with what is wrong.
"""

from collections.abc import Sequence

import h5py
import numpy as np
from h5py import h5d, h5l, h5z

_FILTERS = {h5z.FILTER_SHUFFLE, h5z.FILTER_DEFLATE, h5z.FILTER_FLETCHER32}
# Deflate cannot pack more than 1,032 to 1. A file that claims to uses its bytes many times over.
_BEST_PACKING = 1100
_MAX_CHUNK_BYTES = 2 << 20


def check_links(file: h5py.File) -> None:
    def indirect(name: bytes, link: h5l.LinkInfo) -> bytes | None:
        return None if link.type == h5l.TYPE_HARD else name

    if name := file.id.links.visit(indirect, info=True):
        raise ValueError(f"/{name.decode()} is a link")


def check_storage(file: h5py.File, datasets: Sequence[h5py.Dataset]) -> None:
    for dataset in datasets:
        _check_layout(dataset)
    if sum(dataset.nbytes for dataset in datasets) > _BEST_PACKING * file.id.get_filesize():
        raise ValueError("it claims more values than a file of its size can hold")
    for dataset in datasets:
        if not _is_stored_whole(dataset):
            raise ValueError(f"{dataset.name} is not stored whole, in chunks of up to 2 MiB")


def _check_layout(dataset: h5py.Dataset) -> None:
    if not isinstance(dataset, h5py.Dataset):
        raise ValueError(f"{dataset.name} is not a dataset")
    layout = dataset.id.get_create_plist()
    # Before its shape, which HDF5 may look up in the other files.
    if layout.get_layout() == h5d.VIRTUAL or layout.get_external_count():
        raise ValueError(f"{dataset.name} takes its values from other files")
    filters = [layout.get_filter(number)[0] for number in range(layout.get_nfilters())]
    if sorted(filters) != sorted(_FILTERS.intersection(filters)):
        raise ValueError(f"{dataset.name} is packed with something other than gzip")
    if dataset.ndim != 1:
        raise ValueError(f"{dataset.name} is not one column")


def _is_stored_whole(dataset: h5py.Dataset) -> bool:
    """HDF5 would make up the values of a part that was never written."""
    if dataset.chunks is None:
        return bool(dataset.id.get_storage_size() >= dataset.nbytes)
    (rows,) = dataset.chunks
    starts, room = range(0, len(dataset), rows), np.empty(_MAX_CHUNK_BYTES, np.uint8)
    if rows * dataset.dtype.itemsize > len(room) or dataset.id.get_num_chunks() != len(starts):
        return False
    # The index of chunks has no checksum, so each is looked up as a read would do it.
    chunks = (dataset.id.read_direct_chunk((start,), out=room) for start in starts)
    try:
        return all(len(data) and not skipped_filters for skipped_filters, data in chunks)
    except (OSError, RuntimeError, ValueError):
        return False
