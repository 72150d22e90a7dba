"""Make a campaign's text fit for a page or picture that other people will see."""

import re

# From the root, a home or a parent folder, or a drive; also straight after an option such as -I.
# A folder's name may hold spaces, up to the next option or path.
_PATH = re.compile(
    r"""(?P<before>(?<![^\s"'`(\[=,:@])(?:-[A-Za-z]+?)??)
    (?:~[\w.-]*|\.\.?|[A-Za-z]:)?[/\\](?=[^\s:"'`])
    (?:(?:[^\s/\\:"'`]|\ (?![-/\\]))*+[/\\])*+
    (?P<name>[^\s/\\:"'`,()]*)""",
    re.VERBOSE,
)
_FILE_NAME = re.compile(r".+\.(?:\w{1,2}|toml|csv|specs)")


def shareable(text: object) -> str:
    """On one line, without control characters, and with no folder of the user's machine."""
    return _PATH.sub(_shortened, one_line(text))


def one_line(text: object) -> str:
    """Control characters would spoil an SVG file, or steer a terminal."""
    return "".join(c if c.isprintable() else " " for c in str(text))


def _shortened(path: re.Match[str]) -> str:
    name = path["name"]
    return f"{path['before']}..." + (f"/{name}" if _FILE_NAME.fullmatch(name) else "")
