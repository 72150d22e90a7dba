"""One or more wired rigs with the same board, working as one Rig."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from mageec_energy.errors import InputError
from mageec_energy.probes.base import Reading
from mageec_energy.probes.trace import Trace, Tracing
from mageec_energy.programs.program import Program
from mageec_energy.results import Source, Status
from mageec_energy.rigs.base import DEFAULT_TIMEOUT_S, Outcome, Rig
from mageec_energy.rigs.config import RigSettings
from mageec_energy.rigs.virtual import rehearsing
from mageec_energy.rigs.wired.drift import Drift
from mageec_energy.rigs.wired.foreign import measure_foreign
from mageec_energy.rigs.wired.link import Link
from mageec_energy.rigs.wired.recipe import Recipe
from mageec_energy.rigs.wired.station import Figures, Screen, Station
from mageec_energy.rigs.wired.windows import Rejected
from mageec_energy.toolchain.image import Image


class WiredRig:
    """Two chips never draw quite the same, so each program stays on one of them."""

    noisy = True
    default_repeats = 5

    def __init__(self, stations: list[Station], timeout_s: float) -> None:
        self.stations, self.timeout_s = stations, timeout_s
        self.drifts = {station: Drift(station) for station in stations}
        # The chip that each program has been measured on.
        self.chip_of: dict[str, str] = {}
        self._load: Counter[Station] = Counter()
        self._lock = threading.Lock()

    @property
    def source(self) -> Source:
        return Source.MODEL if self.stations[0].link.host.is_virtual else Source.PROBE

    def setup(self) -> dict[str, str]:
        probes = (station.link.settings.probe for station in self.stations)
        kinds = {p.kind + (f" at {p.supplied_v():g} V" if p.supplied_v() else "") for p in probes}
        virtual = "virtual " if self.source is Source.MODEL else ""
        return {"probe": virtual + ", ".join(sorted(kinds))}

    def place(self, program: str, builds: int = 1) -> Station:
        """The station that has the program, or else the one with the fewest builds so far."""
        with self._lock:
            chips = {station.link.wear.chip_id: station for station in self.stations}
            least_busy = min(chips, key=lambda chip_id: self._load[chips[chip_id]])
            chip_id = self.chip_of.setdefault(program, least_busy)
            if chip_id not in chips:
                raise InputError(
                    f"{program} was measured on chip {chip_id}, which is in none of these rigs, "
                    "and results from two chips cannot be compared. Use that board's rig, or "
                    "name another file with -o."
                )
            self._load[chips[chip_id]] += builds
            return chips[chip_id]

    def meter_for(self, program: Program, build: Callable[[str], Image]) -> "WiredMeter":
        station = self.place(program.name)
        return WiredMeter(station, self.drifts[station], station.screen_for(program, build))

    def run_prebuilt(self, image: Image) -> Outcome:
        station = self.stations[0]
        with station.lock:
            result = measure_foreign(station.link, image, self.timeout_s)
            if isinstance(result, Outcome):
                return result
            station.take_trace()
            station.report_trace(figures := station.figures(result))
        return Outcome(Status.OK, figures=figures)

    def send_traces_to(self, on_trace: Callable[[Figures, Trace], None]) -> None:
        """It hears the first window of each measured build, and each run of a prebuilt image."""
        for station in self.stations:
            station.on_trace = on_trace

    def check_drift(self) -> list[Reading]:
        """Measure the reference program on each station. Raises DeviceError if one cannot."""
        readings = []
        for station, drift in self.drifts.items():
            with station.lock:
                readings.append(drift.check())
        return readings

    def stop(self) -> None:
        for station in self.stations:
            station.link.stop()


class WiredMeter:
    def __init__(self, station: Station, drift: Drift, screen: Screen) -> None:
        self._station, self._drift, self._screen = station, drift, screen

    def measure(self, image: Image, repeats: int) -> list[Outcome]:
        # The emulator's part is done before the board is taken, while it measures other builds.
        examined = None if self._screen.on_board else self._screen.examine(image)
        if examined and not examined[1]:
            return [examined[0]] * repeats
        with self._station.lock:
            self._drift.before_image()
            outcome, recipe = examined or self._screen.examine(image)
            if recipe is None:
                if outcome.status is Status.BAD_READING:
                    self._drift.check()  # as below
                return [replace(outcome, figures=self._station.labels)] * repeats
            try:
                return [self._once(image, recipe, outcome, n == 0) for n in range(repeats)]
            except Rejected as rejected:
                self._drift.check()  # stops the campaign if the fault is the rig's
                failed = replace(rejected.outcome, check=outcome.check)
                return [replace(failed, figures=self._station.labels)] * repeats

    def _once(self, image: Image, recipe: Recipe, checked: Outcome, traced: bool) -> Outcome:
        figures = self._station.figures(self._station.measure(image, recipe))
        figures |= {"method": recipe.method, "calls": recipe.work.request.calls}
        if traced:
            self._station.report_trace(figures)
        return replace(checked, figures={**checked.figures, **figures})


def tracing_rig(rig: Rig) -> WiredRig:
    """`rig`, provided that all its probes give traces."""
    if not isinstance(rig, WiredRig):
        raise InputError("The emulator gives no power trace. Leave out --trace, or use a rig.")
    for link in (station.link for station in rig.stations):
        if not isinstance(link.probe, Tracing):
            raise InputError(
                f"The {link.settings.probe.kind} probe of rig '{link.name}' gives only totals. "
                "Leave out --trace, or install our firmware with `mageec-energy probe flash`."
            )
    return rig


@contextmanager
def open_wired(
    rigs: Mapping[str, RigSettings],
    timeout_s: float = DEFAULT_TIMEOUT_S,
    announce: Callable[[str], None] = lambda message: None,
) -> Iterator[WiredRig]:
    """Connect to each of `rigs`. Nothing is flashed yet."""
    virtual = [name for name, settings in rigs.items() if settings.virtual]
    if virtual and len(rigs) > 1:
        raise InputError(f"Rig '{virtual[0]}' is virtual, so it cannot work beside another rig.")
    with rehearsing(bool(virtual)), ExitStack() as stack:
        links = [
            stack.enter_context(closing(Link(name, settings, announce)))
            for name, settings in rigs.items()
        ]
        yield WiredRig([Station(link, timeout_s) for link in links], timeout_s)
