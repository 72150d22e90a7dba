"""The wires from a virtual target to a streaming instrument."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable

from mageec_energy.virtual.waveform import Step, Waveform


class LiveWires(Waveform):
    """The waveform that a target draws in real time, for a streaming instrument to sample.

    Edges fall where the target's cycles put them, however late the threads run.
    """

    def __init__(self, voltage_v: float) -> None:
        super().__init__(voltage_v)
        self.lock = threading.RLock()
        self.now_s = self._taken_s = time.perf_counter()
        self._order = itertools.count()
        self._timed: list[tuple[float, int, Callable[[], object]]] = []

    def set_load(self, point: int, voltage_v: float, current_a: float) -> None:
        self.idle_a = current_a

    def set_pin(self, pin: str, high: bool) -> None:
        self.idle_high = high
        self._draw_until(self.now_s)  # a pulse of no length still has its edges

    def advance(self, duration_s: float) -> None:
        """Catch up with the host's clock, in which `duration_s` has already passed."""
        self._run_until(time.perf_counter())

    def after(self, delay_s: float, action: Callable[[], object]) -> None:
        with self.lock:
            heapq.heappush(self._timed, (self.now_s + delay_s, next(self._order), action))

    def start_sampling(self) -> None:
        with self.lock:
            self.advance(0)
            self._steps.clear()
            self._taken_s = self.now_s

    def _next_steps(self, left_s: float) -> list[Step]:
        with self.lock:
            self._taken_s += left_s
            self._run_until(self._taken_s)
            return super()._next_steps(left_s)

    def _run_until(self, end_s: float) -> None:
        with self.lock:
            while self._timed and self._timed[0][0] <= end_s:
                due_s, _, action = heapq.heappop(self._timed)
                self._draw_until(due_s)
                action()
            if end_s > self.now_s:
                self._draw_until(end_s)

    def _draw_until(self, end_s: float) -> None:
        self.play([Step(end_s - self.now_s, self.idle_a, self.idle_high)])
        self.now_s = end_s
