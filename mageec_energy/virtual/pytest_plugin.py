"""The `energy_rig` fixture. pytest loads this in every project, so it imports little."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from mageec_energy.rigs.wired.rig import WiredRig
    from mageec_energy.virtual.energy_rig import EnergyRig

# As they were before any conftest.py could redirect them: a real chip's erases must be counted.
_USERS_FOLDERS = {
    name: os.environ.get(name, "") for name in ("MAGEEC_CONFIG_DIR", "MAGEEC_STATE_DIR")
}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("mageec-energy").addoption(
        "--rig",
        metavar="NAME",
        dest="mageec_rig",
        help="Flash and measure on this wired rig, instead of on a virtual one.",
    )


@contextmanager
def chosen_rig(config: pytest.Config) -> Iterator["WiredRig"]:
    """The rig that --rig names, or else a virtual STM32F0 whose figures are modelled."""
    from mageec_energy.rigs.config import find_rig
    from mageec_energy.rigs.virtual.bench import virtual_bench
    from mageec_energy.rigs.wired.rig import open_wired

    name = config.getoption("mageec_rig")
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as environment:
            if name is None:
                (virtual,) = stack.enter_context(virtual_bench())
                name, settings = virtual.name, virtual.settings
            else:
                for variable, folder in _USERS_FOLDERS.items():
                    environment.setenv(variable, folder)
                name, settings = find_rig(name)
            wired = stack.enter_context(open_wired({name: settings}))
        yield wired


@pytest.fixture
def energy_rig(request: pytest.FixtureRequest) -> Iterator["EnergyRig"]:
    """Measures on the rig that --rig names, or else on a virtual one."""
    from mageec_energy.virtual.energy_rig import EnergyRig

    with chosen_rig(request.config) as wired:
        name = wired.stations[0].link.name
        request.node.user_properties += [("rig", name), ("source", str(wired.source))]
        yield EnergyRig(wired, lambda *figure: request.node.user_properties.append(figure))
