"""What joins a virtual target to its instrument, and the time in which they run."""

import threading
from collections.abc import Callable
from typing import Protocol


class Wires(Protocol):
    """A VirtualMonitor is one, in virtual time."""

    now_s: float
    lock: threading.RLock

    def set_load(self, point: int, voltage_v: float, current_a: float) -> None: ...

    def set_pin(self, pin: str, high: bool) -> None: ...

    def advance(self, duration_s: float) -> None: ...

    def after(self, delay_s: float, action: Callable[[], object]) -> None: ...
