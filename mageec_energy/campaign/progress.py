"""A progress line on stderr: live on a terminal, an occasional plain line in a log."""

import sys
from typing import Any

from tqdm import tqdm

_LOG_EVERY_S = 30


def progress_bar(total: int, done: int, show: bool) -> "tqdm[Any]":
    style: dict[str, Any] = {"dynamic_ncols": True, "leave": False}
    if not sys.stderr.isatty():
        line = "{n}/{total} builds{postfix}, {elapsed} gone, about {remaining} left\n"
        style = {
            "bar_format": line,
            "mininterval": _LOG_EVERY_S,
            "delay": _LOG_EVERY_S,
        }
    return tqdm(
        total=total,
        initial=done,
        unit="build",
        # Or a run of cached builds would teach it to stay silent through thousands of slow ones.
        miniters=1,
        disable=not show,
        smoothing=0.02,
        **style,
    )
