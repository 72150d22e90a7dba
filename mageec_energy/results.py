"""The words that every result is filed under."""

from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    WRONG_RESULT = "wrong_result"
    BUILD_FAILED = "build_failed"
    TOO_BIG = "too_big"
    FAULT = "fault"
    TIMEOUT = "timeout"
    OPTIMISED_AWAY = "optimised_away"
    BAD_READING = "bad_reading"


class Source(StrEnum):
    MODEL = "model"
    PROBE = "probe"
    IMPORTED = "imported"

    @property
    def adjective(self) -> str:
        """How to describe a figure from this source."""
        return {"model": "modelled", "probe": "measured", "imported": "imported"}[self]


class Origin(StrEnum):
    """Why a flag set was tried. Only a design's sets are chosen without looking at results."""

    DESIGN = "design"
    SEARCH = "search"
    SHRINK = "shrink"


# The origins of sets that were chosen by looking at results.
SEARCHED = (Origin.SEARCH, Origin.SHRINK)
