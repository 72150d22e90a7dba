import base64
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mageec_energy.report import campaign as sections
from mageec_energy.report.page import write_report
from mageec_energy.report.sharing import shareable
from tests.learn.campaigns import campaign, planted, saved
from tests.learn.test_calibration import readings

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

NAME = '<b id="x">$\\frac{$ & {{ 6 * 7 }} 電--></td>'
FLAG = "-DTAG=<i>$_$</i>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def test_page_is_offline_and_keeps_names_and_flags_as_text(cli, tmp_path):
    runs, features = planted(12)
    for row in runs:
        row["program"] = row["program"].replace("p03", NAME)
        row["flags"] = row["flags"].replace("-fsave", FLAG)
    runs.append({"program": NAME, "flags": "-O1", "status": "fault", "reason": "<u>at 0</u>"})
    path = saved(campaign(runs, features.rename({"p03": NAME})), tmp_path / "c.h5")
    result = cli("report", path, "--json")
    assert "1 fault" in json.loads(result.stdout)["findings"]["Failures"][0]

    page = Page(tmp_path / "report.html")
    assert not page.tags & {"b", "i", "u", "script", "link"}
    assert {NAME, FLAG, "<u>at 0</u>"} <= set(page.texts)
    pictures = [link for link in page.links if not link.startswith("#")]
    assert len(pictures) == 5
    for link in pictures:
        svg = base64.b64decode(link.removeprefix("data:image/svg+xml;base64,"))
        assert ElementTree.fromstring(svg).tag.endswith("svg")
        assert b"modelled, not measured" in svg


def test_neither_page_nor_plots_show_a_folder_or_a_line_of_source(tmp_path, monkeypatch):
    monkeypatch.setitem(matplotlib.rcParams, "text.usetex", True)
    runs, features = planted(12)
    for row in runs:
        row["flags"] = row["flags"].replace("-fsave", "-I/home/secret/inc")
    reason = "/home/Top secret/a.c:1:2: error: #error no\n    1 | #error no // secret"
    runs.append({"program": "p01", "flags": "-O1", "status": "build_failed", "reason": reason})
    data = campaign(runs, features)
    data.setup |= {"board": "lab\x1b\0 $\\frac{$", "model": "/home/secret/model.toml"}
    write_report(data, str(tmp_path / "r.html"), "/home/secret/c.h5", sources=["/secret/lost.c"])
    page = Page(tmp_path / "r.html")
    pictures = [base64.b64decode(link.partition(",")[2]) for link in page.links if link[0] != "#"]
    assert all(ElementTree.fromstring(svg).tag.endswith("svg") for svg in pictures)
    assert b"-I..." in b"".join(pictures)
    assert ".../a.c:1:2: error: #error no" in page.texts
    assert b"secret" not in b"".join([*pictures, (tmp_path / "r.html").read_bytes()])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("-O2 -I/a/b -isystem /c/d -DX=1", "-O2 -I... -isystem ... -DX=1"),
        ("ld: /tmp/x/0.o: in `f': see /a/b.c", "ld: .../0.o: in `f': see .../b.c"),
        ("-fprofile-use=~/me/p '-I../../my name/x'", "-fprofile-use=... '-I...'"),
        (r"C:\Users\A B\x.c(3)", ".../x.c(3)"),
        ("src/a.c:3: 1 / 2 and/or </td>", "src/a.c:3: 1 / 2 and/or </td>"),
    ],
)
def test_a_path_keeps_only_its_file_name(text, shown):
    assert shareable(text) == shown


@given(
    st.sampled_from(["", "-I", "-include ", "-DX=", "from ", "'", "-Wl,-T,"]),
    st.lists(st.from_regex(r"[\w.+]{0,4}Q( \w+)?", fullmatch=True), min_size=1, max_size=4),
)
def test_no_folder_of_a_path_is_left(before, folders):
    assert shareable(f"{before}/{'/'.join(folders)}/a.c:1") == f"{before}.../a.c:1"


def test_names_cannot_steer_the_terminal(cli, tmp_path):
    runs, features = planted(4)
    runs = [row | {"flags": row["flags"].replace("-fsave", "-f\x1b[2J")} for row in runs]
    text = cli("analyse", "flags", saved(campaign(runs, features), tmp_path / "c.h5")).stdout
    assert "-f [2J" in text


def test_figures_follow_from_the_runs():
    runs, features = planted()
    data, bets = campaign(runs, features), 0.45 + features["ft2"] / 10
    best = bets.clip(upper=0.9)
    gains = sections.gains(data).findings
    assert f"{np.exp(np.log(best).mean()) - 1:+.1%} against -O3" in gains[0]
    assert "-O2 +20.0%" in gains[1]
    _, fastest, smallest, _ = sections.trade_offs(data).findings
    assert "costs 0.0% more" in fastest
    assert f"at worst {(bets.clip(lower=1.2) / best).max() - 1:.1%}" in smallest


@pytest.mark.parametrize(
    ("runs", "source", "expected"),
    [
        ([{"program": "a", "flags": "-O2", "energy_j": 1e-6}], "model", "no features here"),
        ([{"program": "a", "flags": "-O3", "status": "too_big"}], "model", "No build"),
        (
            [{**row, "energy_j": None} for row in planted(40)[0]],
            "imported",
            "changes imported time by",
        ),
        (readings(8), "probe", "Mean absolute error on held-out programs"),
    ],
    ids=["one build", "only failures", "time alone", "from a probe"],
)
def test_any_campaign_gives_a_page(tmp_path, runs, source, expected):
    write_report(campaign(runs, source=source), tmp_path / "r.html")
    text = " ".join(Page(tmp_path / "r.html").texts)
    assert expected in text
    assert "nan" not in text.lower().replace("provenance", "")


@pytest.mark.parametrize(("output", "message"), [("c.h5", ".html"), ("no/r.html", "no folder")])
def test_a_bad_output_is_refused_before_any_work(cli, tmp_path, output, message):
    path = saved(campaign(*planted(3)), tmp_path / "c.h5")
    result = cli("report", path, "-o", output)
    assert (result.returncode, message in result.stderr) == (1, True)
    assert "Gains" not in result.stderr
