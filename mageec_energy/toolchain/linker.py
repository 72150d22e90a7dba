"""Assemble and link a program with the runtime."""

import os
import re
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from mageec_energy.boards import Board
from mageec_energy.errors import BuildError, TooBigError, ToolError
from mageec_energy.paths import FIRMWARE
from mageec_energy.toolchain.cache import BuildCache, cache_key
from mageec_energy.toolchain.compiler import LIBC_SPECS, Compiler
from mageec_energy.toolchain.process import run_tool, tool_environment

_RUNTIME = FIRMWARE / "runtime"
# On a disk, making and removing a link's few files takes a third as long as `ld` itself.
_SCRATCH = "/dev/shm" if "TMPDIR" not in os.environ and os.access("/dev/shm", os.W_OK) else None
_LIBRARIES = ("gcc", "c_nano", "m", "nosys")
_LINKER_VARIABLES = re.compile(rb"PATH|HOME|TMPDIR|LC_ALL|(DY)?LD_|NIX_")
_OVERFLOW = re.compile(r"region `(FLASH|RAM)' overflowed by (\d+) byte")

# The linker's own path, and the temporary files of link-time optimisation.
_VARYING_NAMES = re.compile(r"^\S*\bld: |\S*/cc\w{6}\.", re.MULTILINE)


class Linker:
    def __init__(self, compiler: Compiler, board: Board, cache: BuildCache) -> None:
        self._compiler, self._board = compiler, board
        # `as` and `ld` are quick enough for a long environment to count, and read little of it.
        self._environment = {
            name: value
            for name, value in tool_environment().items()
            if _LINKER_VARIABLES.match(name)
        }
        self._as, self._ld = compiler.tool("as"), compiler.tool("ld")
        libraries = [compiler.library(name, board.cpu_flags) for name in _LIBRARIES]
        self._libraries = ["--start-group", *map(str, libraries), "--end-group"]
        # Read once, so that an upgrade meanwhile cannot file other images under `identity`.
        self._files = {
            "runtime.o": _build_runtime(compiler, board, cache),
            "image.ld": (_RUNTIME / "image.ld").read_bytes(),
        }
        self._options = [
            f"--defsym=__flash_bytes={board.flash_bytes}",
            f"--defsym=__ram_bytes={board.ram_bytes}",
            "--gc-sections",
            "--strip-debug",
            # No page alignment, which would pad every cached file.
            "--nmagic",
        ]
        self.runtime_sha256 = cache_key(*self._files.values(), *self._options)
        self.identity = cache_key(
            self.runtime_sha256, *(f"{path} {path.stat().st_mtime_ns}" for path in libraries)
        )

    @cached_property
    def versions(self) -> dict[str, str]:
        """Of the parts of the toolchain that are released apart from the compiler."""
        macro = b"#include <newlib.h>\n_NEWLIB_VERSION"
        newlib = run_tool([self._compiler.path, LIBC_SPECS, "-E", "-P", "-"], stdin=macro).stdout
        binutils = run_tool([self._ld, "--version"]).stdout.splitlines()[0]
        return {"binutils": binutils.decode(), "newlib": newlib.decode().strip('"\n ')}

    def link(
        self, assembly: Sequence[bytes], driver_flags: Sequence[str], *, allocates: bool
    ) -> bytes:
        """Returns the ELF file. `driver_flags` are flags that may have a say in linking."""
        with tempfile.TemporaryDirectory(prefix="mageec-", dir=_SCRATCH) as name:
            folder = Path(name)
            objects = [f"unit{number}.o" for number in range(len(assembly))]
            for file_name, content in self._files.items():
                (folder / file_name).write_bytes(content)
            for text, target in zip(assembly, objects, strict=True):
                run_tool(
                    [self._as, "-o", target], stdin=text, cwd=folder, environment=self._environment
                )
            heap = f"--defsym=__program_allocates={allocates:d}"
            arguments = [*self._options, heap, "-T", "image.ld", "runtime.o", *objects]
            try:
                environment = None if driver_flags else self._environment
                run_tool(
                    self._command(arguments, driver_flags), cwd=folder, environment=environment
                )
            except BuildError as error:
                raise self._explained(str(error)) from None
            return (folder / "image.elf").read_bytes()

    def _command(self, arguments: list[str], driver_flags: Sequence[str]) -> list[str]:
        arguments = [*arguments, *self._libraries]
        if not driver_flags:
            # Half the cost of linking through gcc, which starts collect2 and loads a plugin.
            return [self._ld, *arguments, "-o", "image.elf"]
        passed_on = [word for argument in arguments for word in ("-Xlinker", argument)]
        gcc = [self._compiler.path, *self._board.cpu_flags, *driver_flags]
        return [*gcc, "-nostdlib", *passed_on, "-o", "image.elf"]

    def _explained(self, message: str) -> BuildError:
        sizes = {"FLASH": self._board.flash_bytes, "RAM": self._board.ram_bytes}
        if overflows := _OVERFLOW.findall(message):
            return TooBigError(
                "; ".join(
                    f"needs {sizes[region] + int(excess):,} bytes of "
                    f"{region.replace('FLASH', 'flash')}, and the chip has {sizes[region]:,}"
                    for region, excess in overflows
                )
            )
        if "undefined reference to `benchmark'" in message:
            return BuildError("it has no benchmark(); define `int benchmark(void)`, not static")
        return BuildError(_VARYING_NAMES.sub("", message))


def _build_runtime(compiler: Compiler, board: Board, cache: BuildCache) -> bytes:
    """Start-up code and harness as one object, always under the same flags."""
    arguments = [
        *board.cpu_flags,
        LIBC_SPECS,
        *("-O2", "-ffunction-sections", "-fdata-sections", "-I../include"),
        f'-DCHIP_HEADER="chips/{board.runtime}.h"',
        f"-DCLOCK_HZ={board.clock_hz}",
        f"-DTRIGGER_PORT={board.trigger_port}",
        f"-DTRIGGER_PIN={board.trigger_bit}",
        *("startup.c", "harness.c"),
    ]
    try:
        source = run_tool([compiler.path, *arguments, "-E", "-P"], cwd=_RUNTIME).stdout
        key = cache_key("runtime", compiler.version, source, *arguments)
        if (runtime := cache.get(key)) is None:
            with tempfile.TemporaryDirectory(prefix="mageec-") as folder:
                target = Path(folder, "runtime.o")
                run_tool([compiler.path, *arguments, "-nostdlib", "-r", "-o", target], cwd=_RUNTIME)
                runtime = target.read_bytes()
            cache.put(key, runtime)
    except BuildError as error:
        raise ToolError(f"The runtime for {board.name} does not build:\n{error}") from error
    return runtime
