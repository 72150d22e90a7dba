"""The rig to rehearse on: a simulated chip, debugger and monitor. Its figures are modelled."""

from contextlib import AbstractContextManager, nullcontext

from mageec_energy import paths


def rehearsing(virtual: bool) -> AbstractContextManager[object]:
    """If `virtual`, the virtual rig stands in for all that is attached, until the block ends."""
    if not virtual:
        return nullcontext()
    from mageec_energy.rigs.virtual.bench import virtual_bench  # loads pyOCD

    return virtual_bench(state_dir=paths.state_dir() / "virtual")
