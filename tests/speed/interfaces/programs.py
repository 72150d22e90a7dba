"""Finding programs, and reading compilation databases, on generated trees."""

import json
import shlex

from tests.speed.cost import command
from tests.speed.interfaces.case import Case

READ_ALL = "from pathlib import Path\nfor path in Path('top').rglob('*.c'): path.read_bytes()"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def source(name, calls="1"):
    """About 100 lines, of which the last is the one function that is not static."""
    steps = (
        f"/* Step {n}. */\nstatic int step{n}(int x) {{ return x * {n}; }}\n" for n in range(50)
    )
    return f"#include <stdint.h>\n{''.join(steps)}int {name}(void) {{ return {calls}; }}\n"


def one_program(folder, files):
    for number in range(files):
        write(folder / f"top/part{number // 20}/file{number}.c", source(f"work{number}"))
    write(folder / "top/bench.c", source("benchmark"))
    return command("programs", "top")


def with_manifest(folder, files):
    one_program(folder, files)
    write(folder / "top/mageec.toml", 'sources = ["**/*.c"]\ndefines = ["N=1"]\n')
    return command("programs", "top")


def many_programs(folder, programs):
    """Each uses one helper of its own, which uses one that all share."""
    for number in range(programs):
        write(folder / f"top/program{number}.c", source("benchmark", f"help{number}()"))
        write(folder / f"top/helper{number}.c", source(f"help{number}", "shared()"))
    write(folder / "top/shared.c", source("shared"))
    return command("programs", "top")


def suite(folder, programs):
    """Each program is named, as when a shell expands `src/*`."""
    write(folder / "top/support/support.h", "#define REPEAT_FACTOR 32\n")
    write(folder / "top/support/shared.c", source("shared"))
    homes = [f"top/src/program{number}" for number in range(programs)]
    for home in homes:
        write(folder / home / "Makefile.am", "lib_la_SOURCES = work.c\nAM_CFLAGS = -DN=1\n")
        write(folder / home / "work.c", source("benchmark", "shared()"))
    return command("programs", *homes)


def database(folder, entries):
    options = [f"-I/project/lib{n}/include" for n in range(20)] + ['-DNAME="a b"', "-O2", "-Wall"]
    commands = [
        {"directory": str(folder), "file": name, "command": shlex.join(["gcc", *options, name])}
        for name in (f"src/file{number}.c" for number in range(entries))
    ]
    write(folder / "compile_commands.json", json.dumps(commands))
    return (
        "from pathlib import Path; from mageec_energy.programs.database import read_database\n"
        "read_database(Path('compile_commands.json'))"
    )


def on_tree(name, prepare, unit, sizes):
    return Case(name, prepare, unit, sizes, "reading the files", lambda *_: READ_ALL)


CASES = [
    Case(
        "programs",
        lambda *_: command("programs"),
        "",
        (1,),
        "import typer",
        lambda *_: "import typer",
    ),
    on_tree("programs FOLDER (one program)", one_program, "files", (10, 1000, 10_000)),
    on_tree("programs MANIFEST", with_manifest, "files", (10, 1000, 10_000)),
    on_tree("programs FOLDER (of programs)", many_programs, "programs", (10, 200, 2000)),
    on_tree("programs SUITE/src/*", suite, "programs", (10, 100, 1000)),
    Case(
        "read_database",
        database,
        "entries",
        (10, 3000, 30_000),
        "json.load",
        lambda *_: "import json; json.load(open('compile_commands.json'))",
    ),
]
