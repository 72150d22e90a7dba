"""One HTML page that needs no network and runs no script."""

import base64
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import jinja2

from mageec_energy.dataset import Dataset
from mageec_energy.errors import InputError, MageecError
from mageec_energy.files import write_atomically
from mageec_energy.learn import analyses as learn
from mageec_energy.learn.calibration import calibrate, has_probe_readings
from mageec_energy.learn.wording import origin, quantity
from mageec_energy.report import analyses, campaign
from mageec_energy.report.calibration import calibration
from mageec_energy.report.drawing import draw
from mageec_energy.report.section import Section
from mageec_energy.report.sharing import shareable
from mageec_energy.results import Status


def write_report(
    data: Dataset,
    path: str | Path,
    name: str | None = "Campaign",
    *,
    behaviour: bool = True,
    sources: Sequence[str] = (),
    announce: Callable[[str], None] = lambda message: None,
) -> list[Section]:
    """Write the page, and return its sections. `name` is None for the reference campaign.

    An analysis that the campaign cannot support says why in its place. Only `behaviour` needs a
    compiler, and `sources` for the programs that are not bundled.
    """
    path = Path(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so its name ends in .html, unlike {path}.")
    if not path.absolute().parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write to. Make it first.")
    if data.runs.empty:
        raise InputError("This campaign has no results yet. Run `mageec-energy measure` first.")
    sections = []
    for title, make in _plan(data, behaviour, sources):
        announce(f"{title} ...")
        try:
            sections.append(make())
        except MageecError as error:
            sections.append(Section(title, [f"Not shown. {error}"]))
    caption = origin(data, name)

    def picture(section: Section) -> str:
        assert section.plot
        return base64.b64encode(draw(section.plot, caption, "svg")).decode()

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("mageec_energy.report", "."),
        autoescape=True,
        # Applies to all but the page's own markup.
        finalize=lambda value: value if hasattr(value, "__html__") else shareable(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        title=f"Compiler flags and {quantity(data)}",
        origin=caption,
        headlines=_headlines(data),
        sections=sections,
        picture=picture,
    )
    write_atomically(path, page.encode(errors="replace"))
    return sections


def _plan(
    data: Dataset, behaviour: bool, sources: Sequence[str]
) -> Iterator[tuple[str, Callable[[], Section]]]:
    yield "Gains", lambda: campaign.gains(data)
    yield "Energy, time and size", lambda: campaign.trade_offs(data)
    yield "Flag effects", lambda: analyses.flags(learn.analyse_flags(data), data)
    yield "Failures", lambda: campaign.failures(data)
    yield "Features", lambda: analyses.features(learn.analyse_features(data), data)
    yield "Principal components", lambda: analyses.pca(learn.analyse_pca(data))
    if behaviour:
        yield "Behaviour", lambda: analyses.behaviour(learn.analyse_behaviour(data, sources), data)
    if has_probe_readings(data):
        yield "Calibration", lambda: calibration(calibrate(data))
    yield "Provenance", lambda: campaign.provenance(data)


def _headlines(data: Dataset) -> dict[str, str]:
    changes = campaign.gains_table(data)["change"].dropna()
    gain = f"{campaign.mean_change(changes):+z.1%}" if len(changes) else "-"
    return {
        f"{quantity(data)}, best sets against {data.baseline}": gain,
        "programs": f"{len(data.programs):,}",
        "builds": f"{len(data.builds):,}",
        "failed builds": f"{(data.builds['status'] != Status.OK).sum():,}",
    }
