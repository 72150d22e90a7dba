import pytest
import tomli_w

from mageec_energy.rigs.config import rig_file
from mageec_energy.rigs.virtual.bench import virtual_bench


@pytest.fixture
def configure():
    """Writes the rig file for some virtual rigs, with `changes` to each."""

    def write(*rigs, **changes):
        tables = {
            rig.name: rig.settings.model_dump(mode="json", exclude_none=True) | changes
            for rig in rigs
        }
        rig_file().parent.mkdir(parents=True, exist_ok=True)
        rig_file().write_text(tomli_w.dumps({"rigs": tables}))

    return write


@pytest.fixture
def rig(configure):
    """One virtual rig, attached and configured."""
    with virtual_bench() as (one,):
        configure(one)
        yield one


@pytest.fixture
def unmodelled_board(tmp_path, rig, configure):
    """The same rig, described so that all checking must be done on the board."""
    path = tmp_path / "plain.toml"
    path.write_text('base = "stm32f0"\nname = "plain"\nemulated = false\n')
    configure(rig, board=str(path))
    return str(path)
