"""A campaign as pandas tables. Nothing here needs a compiler or a board."""

from mageec_energy.dataset.tables import REFERENCE, Dataset, load

__all__ = ["REFERENCE", "Dataset", "load"]
