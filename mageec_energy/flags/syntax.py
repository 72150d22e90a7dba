"""Flag sets as text. A flag set is one string, as it would be typed after `gcc`."""

import re
import shlex
from collections.abc import Mapping
from functools import lru_cache

from mageec_energy.errors import InputError

BASELINES = ("-O0", "-O1", "-O2", "-O3", "-Os")
# What gains are quoted against.
BASELINE = "-O3"
ON, OFF = "on", "off"
PARAM = "param:"

_LEVEL = re.compile(r"-O[0-3sgz]?")
# Nothing that a shell or a makefile would act on.
_PLAIN_TEXT = re.compile(r"[\w =-]*", re.ASCII)
_OPTION = re.compile(
    r"-f(?P<no>no-)?(?P<flag>[a-z][a-z0-9-]*)(?:=(?P<choice>[\w-]+))?"
    r"|--param=(?P<param>[\w-]+)=(?P<value>\w+)",
    re.ASCII,
)
# Options that change what a program means, its ABI or what is added to it, that need a profile,
# or that make the compiler read or write other files. Each entry matches the start of a name.
_NOT_OPTIMISATION = re.compile(
    "|".join(
        [
            # Arithmetic
            r".*math|cx-|excess-precision|float-store|fp-|signaling-nans|signed-|unsigned-",
            r"single-precision|trapv|wrapv|strict-overflow",
            # Assumptions and layout
            r"allow-store-data-races|finite-loops|delete-null|strict-volatile|stack-reuse",
            r"pack-struct|short-|.*struct-return|common|builtin|freestanding|hosted|gnu|ms-ext",
            r"pic|pie|plt|fixed-|call-|.*charset|.*underscore|zero-",
            # Run-time support and instrumentation
            r".*exceptions|.*unwind|stack-(?:check|clash|protector|limit|usage)|split-stack|harden",
            r"sanitize|instrument|trivial-auto|patchable|live-patching|.*paralleli[sz]e|open|strub",
            r"keep-gc|cf-protection|asan-",
            # Profiles, reports, plugins and other files
            r"(?:auto-)?profile|branch-probabilities|vpt|.*coverage|opt-info|save-|dump|plugin",
            r"var-tracking|.*debug|callgraph|self-test|syntax-only|diagnostics|help",
            r"version$|.*-report|use-l|.*lto|ltrans|wpa|whole-program|resolution|pch|deps|module",
            r"preprocessed|directives|analyzer|offload|disable-|enable-|dbg-",
            r"report-bug|target-help|stats|.*-verbose|record-|working-dir|linker-|vtable|vtv",
            r"doc|go-|.*include|.*-path$|.*prefix|repo$|xref|driver-|random-seed",
            # The dialect of C, and predefined macros
            r"asm|gimple|permi|plan9|lax-|cond-mismatch|sso-|.*identifiers|abi-|building-|dwarf2",
        ]
    )
)


def split_flags(flags: str) -> list[str]:
    """The words of a flag set, with `--param x=1` joined into one."""
    flags = re.sub(r"(?<!\S)--param\s+", "--param=", flags)
    if not re.search(r"""['"\\]""", flags):
        return flags.split()
    try:
        return shlex.split(flags)
    except ValueError as error:
        raise InputError(f"Cannot read the flags {flags!r}: {error}.") from error


def tidy_flags(flags: str) -> str:
    """One spelling for a typed flag set, so that spacing does not make it a new one."""
    return shlex.join(split_flags(flags))


def is_optimisation(name: str) -> bool:
    """Whether `-f<name>` only chooses among ways to compile the same program."""
    return not _NOT_OPTIMISATION.match(name)


@lru_cache(maxsize=4096)
def is_plain(flags: str) -> bool:
    """Whether `flags` holds only a level and optimisation options.

    Such a set means the same to any program, has no say in linking and names no file. Before
    running one from someone else's file, ask `FlagSpace.offers`, which knows the compiler too.
    """
    return bool(_PLAIN_TEXT.fullmatch(flags)) and all(map(_is_plain_word, split_flags(flags)))


@lru_cache(maxsize=4096)
def _is_plain_word(word: str) -> bool:
    if option := _OPTION.fullmatch(word):
        return bool(option["param"]) or is_optimisation(option["flag"])
    return bool(_LEVEL.fullmatch(word))


@lru_cache(maxsize=4096)
def macro_flags(flags: str) -> tuple[str, ...]:
    """A short stand-in for `flags` that preprocesses any source to the same text."""
    if not is_plain(flags):
        return tuple(split_flags(flags))
    level, settings = parse_flags(flags)
    if level == "-O0":
        return (level,)
    # These set __OPTIMIZE__, __OPTIMIZE_SIZE__ and __NO_INLINE__.
    level = "-Os" if level in ("-Os", "-Oz") else "-O2"
    return (level, "-fno-inline") if settings.get("inline") == OFF else (level,)


def parse_flags(flags: str) -> tuple[str, dict[str, str]]:
    """The level, and each option's value by name. As in GCC, the last mention wins.

    `-ftree-pre` gives `tree-pre: on`, `-fira-region=all` gives `ira-region=: all`, and
    `--param=max-unroll-times=4` gives `param:max-unroll-times: 4`. Any other word is its own name.
    """
    level, settings = "-O0", {}
    for word in split_flags(flags):
        if word.startswith("-O"):
            level = "-O1" if word == "-O" else word
        else:
            name, value = _parse_word(word)
            settings[name] = value
    return level, settings


@lru_cache(maxsize=4096)
def _parse_word(word: str) -> tuple[str, str]:
    option = _OPTION.fullmatch(word)
    if option is None or (option["no"] and option["choice"]):
        return word, ""
    if option["param"]:
        return PARAM + option["param"], option["value"]
    if option["choice"]:
        return option["flag"] + "=", option["choice"]
    return option["flag"], OFF if option["no"] else ON


def spell(name: str, value: str) -> str:
    """The word that `parse_flags` reads as this setting."""
    if not value:
        return name
    if name.startswith(PARAM):
        return f"--param={name.removeprefix(PARAM)}={value}"
    if name.endswith("="):
        return f"-f{name}{value}"
    return f"-f{name}" if value == ON else f"-fno-{name}"


def join_flags(level: str, settings: Mapping[str, str]) -> str:
    return shlex.join([level, *(spell(name, value) for name, value in sorted(settings.items()))])


def stem(name: str) -> str:
    """An option as the GCC manual lists it, such as `-ftree-pre` or `-fira-region`."""
    return spell(name, ON).removesuffix(f"={ON}")
