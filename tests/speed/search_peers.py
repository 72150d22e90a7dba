"""Other ways to search the flag space. Each calls `cost(flags)` until its budget is spent."""

import argparse
import logging
import math
import random
import tempfile
from contextlib import chdir

import numpy as np

from mageec_energy.flags.designs import random_sets
from mageec_energy.flags.space import LEVELS
from mageec_energy.flags.syntax import ON

DEFAULT = "default"


def random_search(space, cost, seed):
    for flags in random_sets(space, random.Random(seed)):
        cost(flags)


def combined_elimination(space, cost, seed):
    """Pan and Eigenmann, CGO 2006, from -O3: flip each switch, then keep the flips that help."""
    switches = [option for option in space.options.values() if ON in option.values]
    random.Random(seed).shuffle(switches)
    flips, kept = {option.name: option.changes("-O3")[0] for option in switches}, {}

    def gain(name):
        before = cost(space.render("-O3", kept))
        return before - cost(space.render("-O3", kept | {name: flips[name]}))

    while helpful := sorted((name for name in flips if gain(name) > 0), key=gain, reverse=True):
        for name in helpful:
            if gain(name) > 0:
                kept[name] = flips.pop(name)


def opentuner_search(space, cost, seed, switches_only):
    """OpenTuner's default ensemble, seeded with -O3, which its own GCC example also starts from."""
    import opentuner
    from opentuner.api import TuningRunManager
    from opentuner.measurement.interface import DefaultMeasurementInterface
    from opentuner.search import manipulator

    options = [o for o in space.options.values() if ON in o.values or not switches_only]
    parameters = manipulator.ConfigurationManipulator()
    parameters.add_parameter(manipulator.IntegerParameter("level", 0, len(LEVELS) - 1))
    start = {"level": LEVELS.index("-O3")}
    for option in options:
        if option.values[0].isdecimal():
            last = len(option.values) - 1
            parameters.add_parameter(manipulator.IntegerParameter(option.name, 0, last))
            start[option.name] = option.values.index(option.defaults["-O3"])
        else:
            parameters.add_parameter(
                manipulator.EnumParameter(option.name, [DEFAULT, *option.values])
            )
            start[option.name] = DEFAULT

    class Interface(DefaultMeasurementInterface):
        def seed_configurations(self):
            return [start]

    random.seed(seed)
    np.random.seed(seed)
    parser = argparse.ArgumentParser(parents=opentuner.argparsers())
    arguments = parser.parse_args(
        ["--database", "sqlite://", "--no-dups", "--quiet", "--parallelism", "1"]
    )
    logging.disable(logging.CRITICAL)
    # It writes a log into the current folder.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        manager = TuningRunManager(Interface(args=arguments, manipulator=parameters), arguments)
        while True:
            if (wanted := manager.get_next_desired_result()) is None:
                continue
            chosen = wanted.configuration.data
            settings = {
                option.name: value if isinstance(value, str) else option.values[value]
                for option in options
                if (value := chosen[option.name]) != DEFAULT
            }
            energy = math.exp(cost(space.render(LEVELS[chosen["level"]], settings)))
            state = "OK" if math.isfinite(energy) else "ERROR"
            manager.report_result(wanted, opentuner.Result(time=energy * 1e6, state=state))
