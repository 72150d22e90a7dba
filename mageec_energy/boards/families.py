"""What a debugger must know of each line of chips. Addresses are from ST's CMSIS headers."""

from dataclasses import dataclass
from typing import NamedTuple


class Field(NamedTuple):
    """Some bits of a register, and the value to give them."""

    address: int
    mask: int
    value: int


@dataclass(frozen=True)
class Family:
    """`firmware/runtime/chips/` has a header of the same name, which sets `clock_hz`."""

    clock_hz: int
    unique_id_words: tuple[int, int, int]
    flash_size_halfword: int  # holds the size in KiB
    port_a: int
    port_clocks: int
    port_a_clock_bit: int
    dbgmcu_cr: int
    dbgmcu_clocks: int | None = None  # the register whose bit 22 clocks DBGMCU, if one does
    four_bit_pin_modes: bool = False

    @property
    def dbgmcu_idcode(self) -> int:
        return self.dbgmcu_cr - 4

    def before_release(self, port: int, pin: int) -> list[Field]:
        """Drive a pin that floats after a reset low, and undo the debugger's low-power changes."""
        gpio, port_clock = self.port_a + 0x400 * port, 1 << self.port_a_clock_bit + port
        if self.four_bit_pin_modes:
            output = Field(gpio + 4 * (pin // 8), 15 << 4 * (pin % 8), 2 << 4 * (pin % 8))
        else:
            output = Field(gpio, 3 << 2 * pin, 1 << 2 * pin)
        undo = [Field(self.dbgmcu_cr, 0xFFFF_FFFF, 0)]
        if clocks := self.dbgmcu_clocks:
            undo = [Field(clocks, 1 << 22, 1 << 22), *undo, Field(clocks, 1 << 22, 0)]
        return [Field(self.port_clocks, port_clock, port_clock), output, *undo]


FAMILIES = {
    "stm32f0": Family(
        clock_hz=20_000_000,
        unique_id_words=(0x1FFF_F7AC, 0x1FFF_F7B0, 0x1FFF_F7B4),
        flash_size_halfword=0x1FFF_F7CC,
        port_a=0x4800_0000,
        port_clocks=0x4002_1014,
        port_a_clock_bit=17,
        dbgmcu_cr=0x4001_5804,
        dbgmcu_clocks=0x4002_1018,
    ),
    "stm32l0": Family(
        clock_hz=16_000_000,
        unique_id_words=(0x1FF8_0050, 0x1FF8_0054, 0x1FF8_0064),
        flash_size_halfword=0x1FF8_007C,
        port_a=0x5000_0000,
        port_clocks=0x4002_102C,
        port_a_clock_bit=0,
        dbgmcu_cr=0x4001_5804,
        dbgmcu_clocks=0x4002_1034,
    ),
    "stm32f1": Family(
        clock_hz=8_000_000,
        unique_id_words=(0x1FFF_F7E8, 0x1FFF_F7EC, 0x1FFF_F7F0),
        flash_size_halfword=0x1FFF_F7E0,
        port_a=0x4001_0800,
        port_clocks=0x4002_1018,
        port_a_clock_bit=2,
        dbgmcu_cr=0xE004_2004,
        four_bit_pin_modes=True,
    ),
    "stm32f4": Family(
        clock_hz=16_000_000,
        unique_id_words=(0x1FFF_7A10, 0x1FFF_7A14, 0x1FFF_7A18),
        flash_size_halfword=0x1FFF_7A22,
        port_a=0x4002_0000,
        port_clocks=0x4002_3830,
        port_a_clock_bit=0,
        dbgmcu_cr=0xE004_2004,
    ),
}
