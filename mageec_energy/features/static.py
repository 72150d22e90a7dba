"""Static features of a program, as compiled for a board."""

from mageec_energy.boards import Board
from mageec_energy.features.totals import ProgramFeatures, program_features
from mageec_energy.features.unit import count_functions
from mageec_energy.programs.compilation import Compilation
from mageec_energy.programs.program import Program
from mageec_energy.toolchain.compiler import LIBC_SPECS, find_compiler
from mageec_energy.toolchain.preprocess import relative_name, source_arguments


def static_features(program: Program, board: Board) -> ProgramFeatures:
    """MILEPOST's ft1 to ft56 and MAGEEC's further features, in total and by function.

    They depend on the source, the board's core and the compiler's version, and on no
    optimisation flag. Raises BuildError if the program does not compile. Safe in threads.
    """
    units = map(count_functions, compilations_of(program, board))
    return program_features([function for unit in units for function in unit])


def compilations_of(program: Program, board: Board) -> list[Compilation]:
    compiler = find_compiler().path
    options = (*board.cpu_flags, LIBC_SPECS, *source_arguments(program))
    return [
        Compilation(program.root, compiler, options, relative_name(program, source))
        for source in program.sources
    ]
