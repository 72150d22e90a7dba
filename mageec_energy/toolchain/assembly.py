"""Compile one preprocessed source file to assembly."""

import os
import shlex
from functools import cache

from mageec_energy.errors import BuildError
from mageec_energy.flags.syntax import is_plain, split_flags
from mageec_energy.toolchain.compiler import Compiler
from mageec_energy.toolchain.process import run_tool, tool_environment

_TO_ASSEMBLY = ("-fno-diagnostics-show-caret", "-S", "-xcpp-output", "-", "-o", "-")
# A few flag sets keep GCC busy without end. This is over a hundred times a usual compile.
_LEAST_TIME_LIMIT_S, _BYTES_PER_SECOND = 15, 5000
# A compile takes some 2,000 page faults. A heap that grows in huge pages needs a fifth fewer.
_MALLOC_SETTINGS = {b"GLIBC_TUNABLES": b"glibc.malloc.hugetlb=1:glibc.malloc.top_pad=4194304"}


class AssemblyMaker:
    """Safe to call from many threads."""

    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self._environment = _MALLOC_SETTINGS | tool_environment()

    def make(self, unit: bytes, options: tuple[str, ...], flags: str) -> bytes:
        """`options` are the board's and the program's. Raises BuildError if it does not compile."""
        words = split_flags(flags)
        if is_plain(flags) and (cc1 := _cc1_command(self._compiler, options)):
            # The driver passes such flags on unchanged, but for putting parameters last.
            in_order = sorted(words, key=lambda word: word.startswith("--param"))
            try:
                return self._run([*cc1, *in_order], unit)
            except BuildError as error:
                # The driver explains a mistyped option better.
                if "cc1: error:" not in str(error):
                    raise
        return self._run([self._compiler.path, *options, *words, *_TO_ASSEMBLY], unit)

    def _run(self, command: list[str], unit: bytes) -> bytes:
        limit_s = _LEAST_TIME_LIMIT_S + len(unit) // _BYTES_PER_SECOND
        return run_tool(
            command, stdin=unit, time_limit_s=limit_s, environment=self._environment
        ).stdout


@cache
def _cc1_command(compiler: Compiler, options: tuple[str, ...]) -> tuple[str, ...]:
    """What the driver would run. Nothing if a wrapper stands in for it, as that may do more."""
    try:
        plan = run_tool([compiler.path, "-###", *options, *_TO_ASSEMBLY]).stderr
    except BuildError:
        return ()
    lines = os.fsdecode(plan).splitlines()
    commands = [line for line in lines if line.startswith(" ")]
    if f"COLLECT_GCC={compiler.path}" not in lines or len(commands) != 1:
        return ()
    return tuple(shlex.split(commands[0]))
