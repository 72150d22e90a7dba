"""A campaign of one program, written through the product."""

from mageec_energy.store.campaign_file import read_campaign, write_campaign
from mageec_energy.store.tables import to_rows

SETUP = {"source": "model", "board": "stm32f0"}
PROGRAM = {"program": "p", "source_sha256": "0"}
LISTED = PROGRAM | {"family": "f", "revision": 1}


def run(number, **more):
    return PROGRAM | {"flags": f"-O{number}", "repeat": 0, "energy_j": number + 0.5, **more}


def write(path, *rows):
    with write_campaign(path, SETUP) as writer:
        writer.append("programs", [LISTED])
        for row in rows:
            writer.append("runs", [row])


def runs_in(path):
    return to_rows(read_campaign(path).tables["runs"])


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())
