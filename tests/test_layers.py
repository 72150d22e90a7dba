"""Imports point one way, as docs/architecture.md draws it."""

import ast
from pathlib import Path

import pytest

import mageec_energy

PACKAGE = Path(mageec_energy.__file__).parent
# A part may import only from those before it.
LAYERS = [
    *("__version__", "errors", "paths", "words", "results", "files", "tomlfile", "arrays"),
    "spreadsheet",
    *("boards", "programs", "flags.syntax", "toolchain", "flags", "cluster"),
    *("emulator", "probes", "flashing", "rigs", "virtual"),
    *("features", "store", "dataset", "search", "campaign", "learn", "report", "cli", "__main__"),
]


def layer(module):
    name = module.removeprefix("mageec_energy.") + "."
    return LAYERS.index(max((part for part in LAYERS if name.startswith(part + ".")), key=len))


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_no_part_imports_from_a_later_one():
    wrong = []
    for path in sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}):
        module = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        ours = [name for name in imports_of(path) if name.startswith("mageec_energy.")]
        wrong += [f"{module} imports {name}" for name in ours if layer(name) > layer(module)]
    assert wrong == []


@pytest.mark.parametrize(
    "command",
    [["export", "--table", "labels", "-o", "l.csv"], ["evaluate", "--method", "estimate"]],
)
def test_tables_and_learning_need_no_compiler_or_usb(spawn_cli, tmp_path, command):
    for name in ("usb", "serial", "pyocd"):
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    process = spawn_cli(*command, env={"PATH": "", "PYTHONPATH": str(tmp_path)})
    assert process.wait() == 0, process.stderr.read()
