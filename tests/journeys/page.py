"""Follow a page of docs/ as its reader would.

A fenced block on the page is:

- a file, if the text before it ends with its name, as in "Save this as `src/fir.c`:";
- left alone, if `<!-- not run: why -->` comes just before it;
- a command, if its language is `sh` (bash, which stops at a failure) or `python`;
- otherwise only shown, such as output in a `text` block.
"""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

_BLOCK = re.compile(r"([^\n]*)\n+^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_FILE_NAME = re.compile(r"\bas `([^`]+)`:$")
_INTERPRETERS = {"sh": ["bash", "-e", "-o", "pipefail", "-c"], "python": ["python", "-c"]}


class Step(NamedTuple):
    language: str
    text: str
    file: str | None


def steps_of(markdown):
    steps = []
    for before, language, text in _BLOCK.findall(markdown):
        if named := _FILE_NAME.search(before):
            steps.append(Step(language, text, named[1]))
        elif language in _INTERPRETERS and not before.startswith("<!-- not run"):
            steps.append(Step(language, text, None))
    return steps


class Page:
    """Each command is a process of its own in `folder`, so `cd` and variables do not carry over."""

    def __init__(self, markdown, folder, env):
        self.folder, self.env = Path(folder), env
        self.steps_left = steps_of(markdown)

    def follow(self, until=None):
        """Take the next steps, through the one that holds the text `until`, or else to the end.

        Each must succeed. Gives the last one's CompletedProcess, or None if it was a file.
        """
        while self.steps_left:
            step = self.steps_left.pop(0)
            done = self._take(step)
            if (until in step.text) if until else not self.steps_left:
                return done
        raise AssertionError(f"The page has no step left that holds {until!r}.")

    def run(self, text, language="sh", check=True):
        """Run a command of the test's own, as the page's are run."""
        command = [*_INTERPRETERS[language], text]
        options = {"cwd": self.folder, "env": self.env, "stdin": subprocess.DEVNULL}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert not (check and done.returncode), f"{text}\n{done.stdout}\n{done.stderr}"
        return done

    def _take(self, step):
        if step.file is None:
            return self.run(step.text, step.language)
        path = self.folder / step.file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(step.text, encoding="utf-8")
        return None
