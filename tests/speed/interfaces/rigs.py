"""Boards, rigs and probes. Instruments are virtual, so their simulation is counted."""

import json

from tests.speed.cost import command
from tests.speed.interfaces.case import Case
from tests.wired.test_run import build_own

BOARD = ("--board", "stm32f0")
POINT = ("--point", 1, "--shunt", 1)
RIG = """
[rigs.{name}]
board = "stm32f0"
debugger_serial = "{debugger}"
virtual = {virtual}
probe = {{ kind = "mageec", serial = "{serial}", points = [{{ point = 1, shunt_ohm = 1.0 }}] }}
"""
ON_A_MONITOR = """
from mageec_energy.rigs.virtual.monitor import VirtualMonitor
from mageec_energy.rigs.virtual.usb_bus import VirtualUsb
monitor = VirtualMonitor()
monitor.set_load(1, 3.0, 0.01)
with VirtualUsb(monitor).installed():
    {}
"""


def plain(*words):
    return lambda folder, size: command(*words)


def write_rigs(folder, text):
    (folder / "config").mkdir(exist_ok=True)
    (folder / "config" / "rigs.toml").write_text(text)


def on_virtual_rig(folder, *words):
    write_rigs(folder, RIG.format(name="v", debugger="VIRTUAL1", virtual="true", serial="V001"))
    return command(*words, "--rig", "v")


def on_a_monitor(*words):
    return ON_A_MONITOR.format(command("probe", *words))


def setup(folder, rigs):
    texts = (RIG.format(name=n, debugger=n, virtual="false", serial=f"{n:04}") for n in range(rigs))
    write_rigs(folder, "".join(texts))
    entry = {"energy-monitor": "LAB1", "trigger-pin": "PA0", "measurement-point": 1, "resistor": 1}
    (folder / "rc").write_text(json.dumps({"stm32f0discovery": entry}))
    return command("setup", *BOARD, "--debugger", "NEW", "--from", "rc")


def run(folder, loops):
    return command("run", build_own(folder, f"pin(1); work({loops}); pin(0);"), *BOARD)


def run_on_rig(folder, repeats):
    image = build_own(folder, "pin(1); work(150000); pin(0);")
    return on_virtual_rig(folder, "run", image, *BOARD, "--repeats", repeats)


def measuring(builds):
    return "measure", "dijkstra", *BOARD, "--samples", builds - 5, "--seed", 31


def decode_totals(folder, replies):
    return (
        "from mageec_energy.probes.mageec import decode_totals\n"
        f"for _ in range({replies}): decode_totals(bytes(48)).energy_j"
    )


def importing(modules):
    return {"floor_name": f"importing {modules}", "floor": lambda folder, size: f"import {modules}"}


CASES = [
    Case("boards", plain("boards"), **importing("typer, pydantic.main")),
    Case("setup --from", setup, "rigs", (1, 200, 2000), **importing("typer, pydantic.main, numpy")),
    Case("setup --virtual", plain("setup", "--virtual"), **importing("numba, pyocd.target")),
    Case("doctor", plain("doctor"), **importing("pyocd.probe.stlink_probe")),
    Case("doctor --rig VIRTUAL", lambda folder, size: on_virtual_rig(folder, "doctor")),
    Case("probe list", plain("probe", "list"), **importing("typer, pydantic.main, numpy")),
    Case("probe read", lambda folder, size: on_a_monitor("read", *POINT, "--duration", 1)),
    Case("probe rename", lambda folder, size: on_a_monitor("rename", "EE00", "LAB1")),
    Case(
        "probe watch -o FILE.csv",
        lambda folder, lines: on_a_monitor(
            "watch", *POINT, "--duration", lines / 10, "-o", "p.csv"
        ),
        "lines",
        (10, 2000, 20_000),
    ),
    Case("decode_totals()", decode_totals, "replies", (1, 50_000, 500_000)),
    Case("run", run, "loops", (1000, 3_000_000, 30_000_000), **importing("numba")),
    Case("run --rig VIRTUAL", run_on_rig, "repeats", (1, 50, 500)),
    Case(
        "measure --rig VIRTUAL",
        lambda folder, builds: on_virtual_rig(folder, *measuring(builds)),
        "builds",
        (5, 15, 150),
        "the same with --emulate",
        lambda folder, builds: (
            f"import os; os.environ['MAGEEC_CACHE_DIR'] += '-empty'\n"
            f"{command(*measuring(builds), '--emulate', '-o', 'emulated.h5')}"
        ),
    ),
]
