"""Build a snapshot under a flag set, doing no step twice."""

from collections.abc import Callable, Iterable
from functools import partial

from mageec_energy.boards import Board
from mageec_energy.errors import BuildError, CpuLimitError
from mageec_energy.flags.syntax import is_plain, split_flags
from mageec_energy.programs.program import Program
from mageec_energy.toolchain.assembly import AssemblyMaker
from mageec_energy.toolchain.cache import BuildCache, cache_key
from mageec_energy.toolchain.compiler import LIBC_SPECS, find_compiler
from mageec_energy.toolchain.image import Image
from mageec_energy.toolchain.linker import Linker
from mageec_energy.toolchain.preprocess import Snapshot, take_snapshot

# Neither assembly nor an ELF file starts like this.
_OVER_LIMIT = b"\0over limit: "


class Builder:
    """Builds for one board with the installed compiler. Safe to call from many threads."""

    def __init__(self, board: Board, cache: BuildCache | None = None) -> None:
        self.board = board
        self.compiler = find_compiler()
        self.cache = cache or BuildCache()
        self._assembly = AssemblyMaker(self.compiler)
        self._linker = Linker(self.compiler, board, self.cache)

    def setup(self) -> dict[str, str]:
        """Everything but source and flags that decides an image."""
        return {
            "compiler": self.compiler.version,
            **self._linker.versions,
            "base_flags": " ".join([*self.board.cpu_flags, LIBC_SPECS]),
            "runtime_sha256": self._linker.runtime_sha256,
        }

    def snapshot(self, program: Program, flag_sets: Iterable[str] = ()) -> Snapshot:
        return take_snapshot(program, self.compiler, self.board, flag_sets)

    def build(self, snapshot: Snapshot, flags: str) -> Image:
        """Raises BuildError, or TooBigError, if there is no image."""
        text = snapshot.text_for(flags)
        if text.error:
            raise BuildError(text.error)
        words = [*snapshot.program.options, *split_flags(flags)]
        options = (*self.board.cpu_flags, *snapshot.program.options)
        assembly = [
            self._cached(
                (text.sha256, str(number), self.compiler.path, *self.board.cpu_flags, *words),
                partial(self._assembly.make, unit, options, flags),
            )
            for number, unit in enumerate(text.units)
        ]
        driver_flags = [] if is_plain(flags) else words
        # Most flags change nothing, so the same assembly comes up again and again.
        elf = self._cached(
            (self._linker.identity, str(text.allocates), *assembly, *driver_flags),
            partial(self._linker.link, assembly, driver_flags, allocates=text.allocates),
        )
        return Image.from_elf(elf, self.board)

    def _cached(self, inputs: tuple[str | bytes, ...], make: Callable[[], bytes]) -> bytes:
        key = cache_key(self.compiler.version, *inputs)
        if (made := self.cache.get(key)) is None:
            try:
                made = make()
            except CpuLimitError as error:
                # The one failure that is slow to find out again.
                made = _OVER_LIMIT + str(error).encode()
            self.cache.put(key, made)
        if made.startswith(_OVER_LIMIT):
            raise CpuLimitError(made.removeprefix(_OVER_LIMIT).decode())
        return made
