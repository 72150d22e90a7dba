"""The package as a user has it: installed from a git URL, outside the checkout. No network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.journeys.page import Page

ROOT = Path(__file__).resolve().parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def call(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A folder that pip filled from a wheel, which it built from a git URL."""
    folder = tmp_path_factory.mktemp("install")
    repository, site = folder / "repository", folder / "site"
    left_out = shutil.ignore_patterns(".venv", ".git", ".*_cache", ".hypothesis", "__pycache__")
    shutil.copytree(ROOT, repository, ignore=left_out)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "All"]):
        call(*git, *words)
    call(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, f"git+{repository.as_uri()}")
    call(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, *folder.glob("*.whl"))
    shutil.rmtree(repository)
    return site


@pytest.fixture
def open_page(installed, tmp_path):
    """Gives the `Page` for a file of docs/, which works in tmp_path with the installed package.

    `changes` maps text on the page to what is run in its place, such as a smaller budget.
    """

    def open_(name, changes=()):
        markdown = (ROOT / "docs" / name).read_text(encoding="utf-8")
        for old, new in dict(changes).items():
            assert old in markdown, f"{name} no longer says {old!r}"
            markdown = markdown.replace(old, new)
        folders = [installed / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        paths = {"PATH": os.pathsep.join(map(str, folders)), "PYTHONPATH": str(installed)}
        return Page(markdown, tmp_path, os.environ | paths)

    return open_
