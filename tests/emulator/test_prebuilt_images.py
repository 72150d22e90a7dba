"""`run` on images written in assembly: the window, the ways to end, and faults."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mageec_energy.errors import InputError
from mageec_energy.rigs.prebuilt import run_image
from tests.emulator.support import FALL, PIN_SETUP, RISE, assemble

LOOP = f"{PIN_SETUP}; {RISE}; movs r0, #10; 1: muls r1, r0; subs r0, #1; bne 1b; {FALL}"


def run(folder, source):
    return run_image(assemble(folder, source), emulate=True, timeout_s=0.05)


@pytest.mark.parametrize(
    "ending", ["bkpt", "b .", "wfi", "bl exit; fn exit; udf", "bl _exit; fn _exit; udf"]
)
def test_the_window_runs_from_after_the_rise_through_the_fall(ending, tmp_path, cli):
    image = assemble(tmp_path, f"{LOOP}; {ending}")
    done = cli("run", image, "--board", "stm32f0discovery", "--emulate", "--json")
    result = json.loads(done.stdout)
    cycles = 1 + 10 * 2 + 9 * 3 + 1 + 2
    expected = {"status": "ok", "source": "model", "cycles": cycles, "instructions": 32}
    expected |= {"multiplies": 10, "taken_branches": 9, "ram_reads": 0, "ram_writes": 0}
    assert expected.items() <= result.items()
    assert result["time_s"] == cycles / 20e6
    assert result["energy_j"] * 1e9 == pytest.approx(22 * 0.964258 + 10 * 1.652455 + 9 * 2.091986)
    assert done.returncode == 0
    assert "modelled, not measured" in done.stderr.splitlines()[0]
    assert "8,000,000 Hz" in done.stderr


def test_plain_output_says_modelled_and_a_failure_exits_1(tmp_path, cli):
    words = ["--board", "stm32f0", "--emulate"]
    assert "nJ (modelled)" in cli("run", assemble(tmp_path, f"{LOOP}; bkpt"), *words).stdout
    failed = cli("run", assemble(tmp_path, "udf"), *words, "--json")
    assert (failed.returncode, json.loads(failed.stdout)["energy_j"]) == (1, None)


@pytest.mark.parametrize(
    ("address", "instruction", "cause"),
    [
        (0x2000_0002, "ldr r1, [r0]", "unaligned access (0x20000002)"),
        (0x2000_0001, "strh r1, [r0]", "unaligned access (0x20000001)"),
        (0x0800_0001, "ldrh r1, [r0]", "unaligned access (0x08000001)"),
        (0x2000_0002, "stm r0!, {r1, r2}", "unaligned access (0x20000002)"),
        (0x2000_2000, "ldrb r1, [r0]", "unmapped access (0x20002000)"),
        (0x2000_1FFC, "ldm r0!, {r1, r2}", "unmapped access (0x20002000)"),
        (0x0801_0000, "ldr r1, [r0]", "unmapped access (0x08010000)"),
        (0x6000_0000, "str r1, [r0]", "unmapped access (0x60000000)"),
        (0x0000_0000, "str r1, [r0]", "write to flash (0x00000000)"),
        (0x4001_3800, "ldr r1, [r0]", "access to a peripheral with no model (0x40013800)"),
        (0x1FFF_F7AC, "ldr r1, [r0]", "access to a peripheral with no model (0x1ffff7ac)"),
        (0x1FFF_0000, "str r1, [r0]", "stack overflow"),
        (0, "udf #7", "undefined instruction 0xde07"),
        (0, ".inst.w 0xfb90f0f1", "undefined instruction 0xfb90"),  # ARMv7-M's SDIV
        (0, "svc #0", "SVC, but exceptions are not emulated"),
    ],
)
def test_a_fault_names_cause_address_and_function(address, instruction, cause, tmp_path):
    source = f"ldr r0, ={address}; bl culprit; .org 0x40; fn culprit; {instruction}; bkpt"
    result = run(tmp_path, source)
    assert (result["status"], result["reason"]) == ("fault", f"{cause} at 0x08000040 in culprit")


@pytest.mark.parametrize(
    ("target", "cause"), [(0, "null or even code pointer"), (0x3000_0001, "with no memory")]
)
def test_a_wild_call_names_its_caller(target, cause, tmp_path):
    reason = run(tmp_path, f"ldr r0, ={target}; bl caller; fn caller; blx r0; bkpt")["reason"]
    assert f"{cause} at {target & ~1:#010x}" in reason
    assert reason.endswith("in caller")


@pytest.mark.parametrize(
    ("source", "status", "reason"),
    [
        (
            f"ldr r7, =0x48000800; movs r6, #1; str r6, [r7]; {RISE}; bkpt",
            "bad_reading",
            "never rose",
        ),
        (f"{PIN_SETUP}; {RISE}; bkpt", "bad_reading", "never fell"),
        (f"{LOOP}; {RISE}; {FALL}; bkpt", "bad_reading", "rose 2 times"),
        ("1: nop; b 1b", "timeout", "0.05 s of chip time"),
        (f"{PIN_SETUP}; 1: ldr r0, [r7]; b 1b", "timeout", "10,000 peripheral accesses"),
    ],
)
def test_no_clean_window_gives_no_energy(source, status, reason, tmp_path):
    result = run(tmp_path, source)
    assert (result["status"], result["energy_j"]) == (status, None)
    assert reason in result["reason"]


def test_code_in_ram_may_be_rewritten(tmp_path):
    def call(immediate):
        return f"ldr r2, ={0x4770_3000 + immediate}; str r2, [r1]; blx r3"  # adds r0; bx lr

    setup = f"{PIN_SETUP}; ldr r1, =0x20000000; adds r3, r1, #1; movs r0, #0"
    count_down = f"{RISE}; 1: subs r0, #1; bne 1b; {FALL}; bkpt"
    assert run(tmp_path, f"{setup}; {call(3)}; {call(40)}; {count_down}")["taken_branches"] == 42


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return assemble(tmp_path_factory.mktemp("elf"), f"{LOOP}; bkpt").read_bytes()


@pytest.mark.parametrize("content", [b"", b"int main;", b"\x7fELF"])
def test_a_file_that_is_no_image_is_refused(content, tmp_path):
    (tmp_path / "bad.elf").write_bytes(content)
    with pytest.raises(InputError, match="Give an ELF file linked for"):
        run_image(tmp_path / "bad.elf", emulate=True)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.elf").open("wb") as file:
        file.truncate(256_000_001)
    with pytest.raises(InputError, match="over 256,000,000 bytes"):
        run_image(tmp_path / "huge.elf", emulate=True)


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.integers(-400, 83), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_image_runs_or_is_refused(elf, tmp_path, changes):
    """Negative places are in the section and symbol tables, the others in the headers."""
    damaged = bytearray(elf)
    for place, value in changes:
        damaged[place] = value
    (tmp_path / "damaged.elf").write_bytes(damaged)
    try:
        result = run_image(tmp_path / "damaged.elf", emulate=True, timeout_s=0.001)
    except InputError as error:
        assert "damaged.elf" in str(error)
    else:
        assert (result["energy_j"] is None) == (result["status"] != "ok")
