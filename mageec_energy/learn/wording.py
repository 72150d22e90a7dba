"""Say what a campaign's figures are, so that a modelled one never passes for measured."""

from mageec_energy.dataset import Dataset
from mageec_energy.words import counted


def quantity(data: Dataset) -> str:
    """What the figures are, such as 'modelled energy'."""
    return f"{data.source.adjective} {data.objective.partition('_')[0]}"


def origin(data: Dataset, name: str | None) -> str:
    """One line on where figures come from. `name` is None for the reference campaign."""
    board = data.setup.get("board", "unknown")
    where = "" if board == "unknown" else f" on {board}"
    figures = "Energy and time are" if data.objective == "energy_j" else "Times are"
    caveat = ", not measured" if data.source.adjective == "modelled" else ""
    return (
        f"{name or 'The reference campaign'}: {counted(len(data.programs), 'program')}{where}. "
        f"{figures} {data.source.adjective}{caveat}."
    )
