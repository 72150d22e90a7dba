"""Choose which flag sets a campaign measures. Every program gets the same ones."""

import random
from collections.abc import Callable, Iterator
from copy import copy
from itertools import cycle, islice

from mageec_energy.errors import InputError
from mageec_energy.flags.lively import LIVELY_SWITCHES
from mageec_energy.flags.space import FlagSpace
from mageec_energy.flags.syntax import BASELINES

DEFAULT_DESIGN = "mixed"
MAX_SAMPLES = 1_000_000
# How many options a random set changes. Most do nothing to a given program, so even 64 is near.
_DISTANCES = (4, 8, 16, 32, 64)
# Most winners lie near -O3 and -O2.
_LEVELS = ("-O3", "-O2", "-O3", "-Os", "-O3", "-O2", "-O3", "-O1")


def random_sets(space: FlagSpace, rng: random.Random) -> Iterator[str]:
    """Sets at several distances from each standard level."""
    options = list(space.options.values())
    for level, distance in zip(cycle(_LEVELS), cycle(_DISTANCES)):
        chosen = rng.sample(options, min(distance, len(options)))
        yield space.render(level, {o.name: rng.choice(o.changes(level)) for o in chosen})


def one_at_a_time(space: FlagSpace, rng: random.Random) -> Iterator[str]:
    """Each option changed alone, which gives its exact effect. -O3 comes first, then the rest.

    A level starts with the switches that most often matter. It then flips the others and tries each
    number at both ends of its range, and last the values between.
    """
    for level in dict.fromkeys(_LEVELS):
        lively: dict[str, str] = {}
        ends: list[str] = []
        between: list[str] = []
        for option in space.options.values():
            values = option.changes(level)
            for value in values:
                flags = space.render(level, {option.name: value})
                lively.setdefault(option.name, flags)
                is_end = value in (values[0], values[-1]) or not value.isdecimal()
                (ends if is_end else between).append(flags)
        yield from (lively[name] for name in LIVELY_SWITCHES if name in lively)
        for flag_sets in (ends, between):
            yield from rng.sample(flag_sets, len(flag_sets))


def mixed(space: FlagSpace, rng: random.Random) -> Iterator[str]:
    """Random sets, which find low energies, in turn with single changes, which decide labels."""
    # A copy, so that each half is what its own design gives for the seed.
    singles = one_at_a_time(space, copy(rng))
    for flags in random_sets(space, rng):
        yield flags
        yield from islice(singles, 1)


def fractional_factorial(space: FlagSpace, rng: random.Random) -> Iterator[str]:
    """A two-level orthogonal design around -O3, then its mirror image, then further such pairs.

    One block keeps main effects apart from each other. With its mirror it also keeps them apart
    from the interactions of two options.
    """
    runs = 1 << len(space.options).bit_length()
    while True:
        # Columns of a Sylvester-Hadamard matrix: an entry is the parity of `row & column`.
        columns = rng.sample(range(1, runs), len(space.options))
        factors = [
            (option.name, rng.choice(option.changes("-O3")), column)
            for option, column in zip(space.options.values(), columns, strict=True)
        ]
        for mirror in (0, 1):
            for row in rng.sample(range(runs), runs):
                changed = {
                    name: value
                    for name, value, column in factors
                    if (row & column).bit_count() % 2 != mirror
                }
                yield space.render("-O3", changed)


DESIGNS: dict[str, Callable[[FlagSpace, random.Random], Iterator[str]]] = {
    "mixed": mixed,
    "random": random_sets,
    "one-at-a-time": one_at_a_time,
    "factorial": fractional_factorial,
}


def sample_flag_sets(space: FlagSpace, design: str, samples: int, seed: int) -> list[str]:
    """The first `samples` distinct sets of a design, so that asking for more extends the list."""
    if design not in DESIGNS:
        raise InputError(f"Unknown design '{design}'. The designs are {', '.join(DESIGNS)}.")
    if not 0 <= samples <= MAX_SAMPLES:
        raise InputError(f"Cannot take {samples:,} samples. Ask for 0 to {MAX_SAMPLES:,}.")
    return list(islice(_distinct(DESIGNS[design](space, random.Random(seed))), samples))


def _distinct(flag_sets: Iterator[str]) -> Iterator[str]:
    seen = set(BASELINES)
    for flags in flag_sets:
        if flags not in seen:
            seen.add(flags)
            yield flags
