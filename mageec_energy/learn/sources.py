"""Find the source of a campaign's programs. The campaign itself keeps none."""

from collections.abc import Sequence

from mageec_energy.dataset import Dataset
from mageec_energy.programs.find import bundled_programs, find_programs
from mageec_energy.programs.program import Program


def programs_of(data: Dataset, sources: Sequence[str] = ()) -> dict[str, Program]:
    """Those that are bundled or among `sources`. A program is known by its name and family."""
    families = data.programs.set_index("program")["family"]
    found = {p.name: p for p in (*bundled_programs(), *(find_programs(sources) if sources else ()))}
    return {name: p for name, p in found.items() if families.get(name) == p.family}
