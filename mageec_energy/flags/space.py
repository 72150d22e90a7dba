"""The flag space, read from the installed compiler."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from mageec_energy.errors import BuildError
from mageec_energy.flags.syntax import (
    BASELINES,
    OFF,
    ON,
    PARAM,
    is_optimisation,
    is_plain,
    join_flags,
    parse_flags,
    spell,
)
from mageec_energy.toolchain.cache import BuildCache, cache_key
from mageec_energy.toolchain.compiler import Compiler
from mageec_energy.toolchain.process import run_tool

# At -O0 GCC skips its optimisers whatever else is asked for, so sets start from these.
LEVELS = BASELINES[1:]

_SWITCH = re.compile(r"^  -f(?!no-)([\w-]+)\s+\[(enabled|disabled)\]", re.MULTILINE)
_CHOICE = re.compile(r"^  -f([\w-]+)=\[([\w|-]+)\]\s+([\w-]+)", re.MULTILINE)
_NUMBER = re.compile(r"^  --param=([\w-]+)=(?:<(\d+),(\d+)>)?\s+(\d+)$", re.MULTILINE)
# Of GCC's hundreds of parameters, most only bound compile time. These steer the code.
_USEFUL_PARAMS = re.compile(
    r"early-inlining-insns|inline-(unit-growth|min-speedup)|large-stack-frame(-growth)?"
    r"|max-inline-insns-(auto|single|small|size|recursive-auto)|large-function-growth"
    r"|max-(average-)?unrolled-insns|max-unroll-times|max-completely-peel(-times|ed-insns)"
    r"|max-peel(-times|ed-insns|-branches)|max-unswitch-insns|max-loop-header-insns"
    r"|ira-loop-reserved-regs|lim-expensive|iv-(consider-all-candidates|always-prune-cand-set)-bound"
    r"|iv-max-considered-uses|avg-loop-niter|max-predicted-iterations|ipa-cp-eval-threshold"
    r"|case-values-threshold|max-jump-thread-duplication-stmts|max-grow-copy-bb-insns"
    r"|min-crossjump-insns|sink-frequency-threshold|tracer-min-branch-probability"
    r"|logical-op-non-short-circuit|sra-max-scalarization-size-Ospeed"
)
# These break GCC 12 too often to be worth a try. Unshared spill slots send its register allocator
# into an endless loop, and its selective scheduler miscompiles Thumb code.
_UNRELIABLE = re.compile(r"ira-share-spill-slots|sel(ective)?-sched.*")
# Compile time grows exponentially with this limit: 0.5 s at 120, and 32 s at 240.
_HIGHEST = {"max-jump-thread-duplication-stmts": 60}
# Counted as on at every level, so that no set turns it on over a project's -fno-strict-aliasing.
_NEVER_TURNED_ON = "strict-aliasing"
_SCALES = (0, 0.25, 0.5, 2, 4, 16)
_FROM_ZERO = (0, 2, 8, 32, 128)
_TRIAL_SOURCE = b"int sum(int *p, int n) { int s = 0; while (n--) s += *p++; return s; }"


@dataclass(frozen=True)
class Option:
    """One choice that the compiler offers. Names are those of `syntax.parse_flags`."""

    name: str
    values: tuple[str, ...]
    # What the compiler says the option is at each level.
    defaults: Mapping[str, str]

    def changes(self, level: str) -> list[str]:
        """The values that differ from the level's own."""
        return [value for value in self.values if value != self.defaults[level]]


@dataclass(frozen=True)
class FlagSpace:
    options: Mapping[str, Option]

    def offers(self, flags: str) -> bool:
        """Whether `flags` is a level with options of this space, a number taking any value."""
        return is_plain(flags) and all(
            name in self.options
            and (
                value.isdecimal() if name.startswith(PARAM) else value in self.options[name].values
            )
            for name, value in parse_flags(flags)[1].items()
        )

    def render(self, level: str, settings: Mapping[str, str]) -> str:
        """The flag set that gives `settings`, leaving out what the level gives already."""
        changed = {
            name: value
            for name, value in settings.items()
            if value != self.options[name].defaults[level]
        }
        return join_flags(level, changed)


@cache
def read_flag_space(compiler: Compiler, cpu_flags: tuple[str, ...]) -> FlagSpace:
    reports = {
        level: compiler.ask(*cpu_flags, level, "-Q", "--help=optimizers", "--help=params")
        for level in LEVELS
    }
    options = parse_options(reports)
    words = [spell(option.name, value) for option in options for value in option.values]
    store, key = BuildCache(), cache_key("refused", compiler.version, *cpu_flags, *words)
    if (listed := store.get(key)) is None:
        listed = " ".join(_refused([compiler.path, *cpu_flags], words)).encode()
        store.put(key, listed)
    refused = set(listed.decode().split())
    return FlagSpace(
        {
            option.name: option
            for option in options
            if not refused.intersection(spell(option.name, value) for value in option.values)
        }
    )


def parse_options(reports: Mapping[str, str]) -> list[Option]:
    """The options in what `gcc -Q --help=optimizers --help=params` prints at each level."""
    values: dict[str, tuple[str, ...]] = {}
    defaults: dict[str, dict[str, str]] = {}
    # -O3 comes last, so that numeric values are spread around its defaults.
    for level in sorted(reports, key=lambda level: level == "-O3"):
        for name, allowed, default in _listed(reports[level]):
            values[name] = allowed
            defaults.setdefault(name, {})[level] = default
    return [
        Option(name, values[name], defaults[name])
        for name in sorted(values)
        if len(defaults[name]) == len(reports) and len(values[name]) > 1
    ]


def _listed(report: str) -> list[tuple[str, tuple[str, ...], str]]:
    listed: list[tuple[str, tuple[str, ...], str]] = []
    for name, state in _SWITCH.findall(report):
        if is_optimisation(name) and not _UNRELIABLE.fullmatch(name):
            is_on = state == "enabled" or name == _NEVER_TURNED_ON
            listed.append((name, (OFF, ON), ON if is_on else OFF))
    for name, choices, default in _CHOICE.findall(report):
        if is_optimisation(name):
            listed.append((f"{name}=", tuple(choices.split("|")), default))
    for name, lowest, highest, default in _NUMBER.findall(report):
        if _USEFUL_PARAMS.fullmatch(name):
            top = _HIGHEST.get(name, int(highest or 2**31 - 1))
            ladder = _ladder(int(default), int(lowest or 0), top)
            listed.append((PARAM + name, ladder, default))
    return listed


def _ladder(default: int, lowest: int, highest: int) -> tuple[str, ...]:
    steps = [round(default * scale) for scale in _SCALES] if default else _FROM_ZERO
    return tuple(map(str, sorted({default, *(min(max(step, lowest), highest) for step in steps)})))


def _refused(gcc: list[str], words: Sequence[str]) -> set[str]:
    """The words that draw an error or a warning for this target, found by halving."""

    def complaints(words: Sequence[str]) -> int:
        command = [*gcc, "-O2", *words, "-S", "-xc", "-", "-o", "-"]
        return len(run_tool(command, stdin=_TRIAL_SOURCE).stderr.splitlines())

    # A wrapper around the compiler may have something to say on every run.
    usual = complaints([])

    def among(words: Sequence[str]) -> set[str]:
        with suppress(BuildError):
            if complaints(words) <= usual:
                return set()
        middle = len(words) // 2
        return among(words[:middle]) | among(words[middle:]) if middle else set(words)

    return among(words)
