"""Each way to fail has its status and a reason, has no energy, and does not stop the campaign."""

import pytest

from mageec_energy.campaign.measure import measure
from mageec_energy.campaign.session import Settings
from mageec_energy.toolchain import assembly
from tests.toolchain.support import PLAIN, VERIFY, WORK, wrap_compiler, write_program


def benchmark(body, before=""):
    return f"{WORK}{before}\nint benchmark(void) {{\n{body}\n}}\n"


# Source, then its status and reason at -O2.
CASES = {
    "right": (PLAIN + VERIFY, "ok", "^$"),
    "unchecked": (PLAIN, "ok", "^$"),
    "idle_loop": (benchmark("for (;;) {}"), "timeout", "endless loop at 0x0800.* in benchmark"),
    "busy_loop": (benchmark("while (n) {} return 0;"), "timeout", r"after 0\.05 s.* in benchmark"),
    "recursion": (
        benchmark("return down(n);", "int down(int k) { return k ? down(k + 1) / n : 0; }"),
        "fault",
        "stack overflow at .* in down",
    ),
    "big_frame": (
        benchmark("volatile char a[20000]; a[n] = 1; return work();"),
        "fault",
        "stack overflow at .* in benchmark",
    ),
    "big_variable_frame": (
        benchmark("volatile char a[n * 1000]; a[0] = 1; return work();"),
        "fault",
        "stack overflow",
    ),
    "failed_assert": (benchmark("assert(!n); return 1;", "#include <assert.h>"), "fault", "assert"),
    "rejected": (benchmark("return work() + 1;") + VERIFY, "wrong_result", "rejected 781"),
    "differs": (
        benchmark("#ifdef __OPTIMIZE__\nn++;\n#endif\nreturn work();"),
        "wrong_result",
        "returned 820, but its -O0 build gives 780",
    ),
    "folded": (
        benchmark("int s = 0; for (int i = 0; i < 1000; i++) s += i; return s;"),
        "optimised_away",
        r"ran \d+ instructions, against .* at -O0",
    ),
    "empty": (benchmark("return 0;"), "optimised_away", "ran only"),
    "flash": (
        benchmark("return a[n];", "const char a[70000] = {1};"),
        "too_big",
        r"needs 70,\d+ bytes of flash, and the chip has 65,536",
    ),
    "ram": (
        benchmark("return a[0];", "volatile char a[8100];"),
        "too_big",
        "bytes of RAM, and the chip has 8,192",
    ),
    "syntax": ("int benchmark(void) {\nreturn x; }", "build_failed", "syntax.c:2:8: error: 'x'"),
    "header": ('#include "absent.h"', "build_failed", "absent.h: No such file"),
    "no_entry": ("int main(void) { return 0; }", "build_failed", r"no benchmark\(\)"),
    "own_trigger": (
        benchmark("volatile int *odr = (int *)0x48000814; *odr = 0; *odr = 1; return work();"),
        "bad_reading",
        "uses the trigger pin, PC0",
    ),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("statuses")
    paths = [str(write_program(folder, case[0], name).sources[0]) for name, case in CASES.items()]
    settings = Settings(output=folder / "campaign.h5", emulate=True, timeout_s=0.05)
    return measure(paths, settings, flags=["-O2"]).runs.set_index("program")


def test_every_status_and_reason(runs):
    assert dict(runs["status"]) == {name: case[1] for name, case in CASES.items()}
    for name, (_, status, reason) in CASES.items():
        assert runs.loc[[name], "reason"].str.contains(reason).all(), runs.loc[name, "reason"]
        assert list(runs.loc[name, ["energy_j", "time_s"]].notna()) == [status == "ok"] * 2
    assert list(runs.loc[["right", "unchecked"], "check"]) == ["self", "-O0"]


@pytest.mark.parametrize(
    ("action", "reason"),
    [("kill -SEGV $$", "crashed (Segmentation fault"), ("sleep 900", "stopped at its limit")],
)
def test_a_compiler_that_crashes_or_hangs(action, reason, tmp_path, monkeypatch):
    wrap_compiler(tmp_path, monkeypatch, "-fweb", action)
    real = assembly.run_tool

    def impatient(command, **options):
        return real(command, **options | ({"time_limit_s": 0.2} if "-fweb" in command else {}))

    monkeypatch.setattr(assembly, "run_tool", impatient)
    settings = Settings(output=tmp_path / "campaign.h5", emulate=True, jobs=1)
    runs = measure(["crc32"], settings, flags=["-O1 -fweb", "-O2"]).runs
    assert list(runs["status"]) == ["build_failed", "ok"]
    assert reason in runs["reason"][0]


def test_a_longer_timeout_tries_again(tmp_path):
    def status(timeout_s):
        settings = Settings(output=tmp_path / "campaign.h5", emulate=True, timeout_s=timeout_s)
        return list(measure(["dijkstra"], settings, flags=["-O2"]).runs["status"])

    assert (status(0.001), status(1)) == (["timeout"], ["ok"])
