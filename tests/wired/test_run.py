"""`run` on a wired rig, against the emulator's account of the same image."""

import json
import subprocess

import pytest
import usb.core

from mageec_energy.rigs.config import rig_file

START = """
static void pin(int high) { *(volatile unsigned *)0x48000818 = high ? 1 : 1 << 16; }
static void work(int n) { for (volatile int i = 0; i < n; i++); }
static void stop(void) { for (;;); }
void start(void) {
    *(volatile unsigned *)0x40021014 |= 1 << 19;
    *(volatile unsigned *)0x48000800 |= 1;
    work(20000);
    BODY;
    stop();
}
__attribute__((section(".vectors"), used))
void *const vectors[] = {(void *)0x20002000, start, stop, stop};
"""
PULSE = "pin(1); work(60000); pin(0);"


def build_own(folder, body, base=0x0800_0000, name="own"):
    (folder / "own.c").write_text(START.replace("BODY", body))
    link = f"-Wl,-e,start,--section-start=.vectors={base:x},-Ttext={base + 64:x},--nmagic"
    gcc = ["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-O1", "-nostdlib", link]
    subprocess.run([*gcc, "own.c", "-o", f"{name}.elf"], cwd=folder, check=True)
    return folder / f"{name}.elf"


@pytest.fixture
def run(cli, rig, tmp_path):
    def build_and_run(body, *arguments, base=0x0800_0000):
        build_own(tmp_path, body, base)
        return cli("run", "own.elf", "--board", "stm32f0", "--timeout", 0.3, *arguments)

    return build_and_run


@pytest.mark.parametrize("end", ["", '__asm__("bkpt")'])
def test_repeats_give_a_mean_and_spread_for_one_erase(run, rig, end):
    wired = json.loads(run(PULSE + end, "-r", 3, "--json").stdout)
    model = json.loads(run(PULSE + end, "--emulate", "--json").stdout)
    assert wired["energy_j"] == pytest.approx(model["energy_j"], rel=0.005)
    assert 0 < wired["energy_sd_j"] < 0.005 * wired["energy_j"]
    assert (wired["repeats"], wired["cycles"], rig.target.erases) == (3, None, {0: 1})


def test_an_image_that_needs_a_boot_loader_does_not_wipe_it(run, rig):
    assert "no vector table" in run(PULSE, base=0x0800_4000).stderr
    assert not rig.target.erases


def test_a_window_cut_short_by_losing_power_is_measured_again(run, rig):
    def lose_power():
        rig.debugger.unplug()
        rig.target.freeze()
        rig.monitor.set_pin("PA0", False)
        rig.monitor.after(0.05, rig.debugger.plug_in)

    def wire(high):
        rig.monitor.set_pin("PA0", high)
        if high and len(rig.target.windows) == 1 and not cuts:
            cuts.append(rig.monitor.after(0.01, lose_power))

    cuts, rig.target.wire = [], wire
    wired = json.loads(run(PULSE, "--json").stdout)
    model = json.loads(run(PULSE, "--emulate", "--json").stdout)
    assert cuts
    assert wired["energy_j"] == pytest.approx(model["energy_j"], rel=0.005)


def test_without_libusb_the_first_line_does_not_claim_that_nothing_is_attached(run, monkeypatch):
    def no_backend(**options):
        raise usb.core.NoBackendError("No backend available")

    monkeypatch.setattr(usb.core, "find", no_backend)
    assert "Install libusb" in run(PULSE).stderr
    rig_file().unlink()
    assert "libusb is missing" in run(PULSE).stderr.splitlines()[0]


def test_csv_has_platformruns_columns(run, rig):
    energy_j, time_s, watts, amps, volts = map(float, run(PULSE, "--csv").stdout.split(", "))
    (drawn,) = rig.target.windows
    assert (energy_j, time_s) == pytest.approx((drawn.energy_j, drawn.time_s), rel=0.005)
    assert (watts, amps * volts, volts) == pytest.approx((energy_j / time_s, watts, 3.0), rel=0.001)
    assert run(PULSE, "--csv", "--emulate").stdout.endswith(", , \n")


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("", "bad_reading"),
        ("pin(1)", "bad_reading"),
        (PULSE + "pin(1); pin(0)", "bad_reading"),
        ("pin(1); for (;;) work(9)", "timeout"),
        (PULSE + "*(volatile int *)0x30000000 = 1", "fault"),
    ],
)
def test_a_failure_has_the_status_that_the_emulator_gives(run, body, status):
    for rig_choice in ([], ["--emulate"]):
        done = run(body, "--json", *rig_choice)
        result = json.loads(done.stdout)
        assert (done.returncode, result["status"], result["energy_j"]) == (1, status, None)


def test_an_image_that_takes_the_debug_pins_leaves_the_rig_usable(run):
    take = "*(volatile unsigned *)0x40021014 |= 1 << 17; *(volatile unsigned *)0x48000000 = ~0;"
    at_once, afterwards, never = (
        json.loads(run(body, "--json").stdout) for body in ("pin(1);" + take, PULSE + take, PULSE)
    )
    assert (at_once["status"], at_once["energy_j"]) == ("bad_reading", None)
    assert afterwards["energy_j"] == pytest.approx(never["energy_j"], rel=0.005)


def test_an_image_over_the_size_limit_is_refused_unread(cli, tmp_path):
    with (tmp_path / "big.elf").open("wb") as file:
        file.truncate(256_000_001)
    assert "256,000,000 bytes" in cli("run", "big.elf", "--board", "stm32f0").stderr
