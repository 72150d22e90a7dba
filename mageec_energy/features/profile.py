"""All that a campaign keeps about a program's code: static and dynamic features together."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass

from mageec_energy import __version__
from mageec_energy.errors import BuildError
from mageec_energy.features.dynamic import PROFILE_FLAGS, function_shares, instruction_trace, rates
from mageec_energy.features.static import static_features
from mageec_energy.features.totals import ProgramFeatures
from mageec_energy.toolchain.builder import Builder
from mageec_energy.toolchain.cache import cache_key
from mageec_energy.toolchain.preprocess import Snapshot

HOT_FUNCTIONS = 5
_HARNESS_FUNCTION = "window"


@dataclass(frozen=True)
class Profile:
    """Empty if the program does not compile, and without dyn_ features if it does not run."""

    features: dict[str, float]
    # The program's own hottest functions: `share` of the instructions, and static features.
    hot_functions: dict[str, dict[str, float]]


def profile(snapshot: Snapshot, builder: Builder) -> Profile:
    key = cache_key("profile", __version__, snapshot.sha256, *builder.setup().values())
    if cached := builder.cache.get(key):
        return Profile(**json.loads(cached))
    try:
        static = static_features(snapshot.program, builder.board)
    except BuildError:
        return Profile({}, {})
    made = _with_dynamic(static, snapshot, builder)
    builder.cache.put(key, json.dumps(asdict(made)).encode())
    return made


def dynamic_features(
    static: ProgramFeatures, snapshot: Snapshot, builder: Builder
) -> tuple[dict[str, float], dict[str, float]]:
    """The dyn_ features, and the share of each of the program's own functions, largest first.

    Raises BuildError if the program does not link or does not finish a call of benchmark().
    """
    image = builder.build(snapshot, PROFILE_FLAGS)
    if (trace := instruction_trace(image, builder.board)) is None:
        raise BuildError(
            f"It does not finish a call of benchmark() at {PROFILE_FLAGS}. "
            "`measure --emulate` with those flags says why."
        )
    shares = function_shares(trace, image)
    own = {name: share for name, share in shares.items() if name in static.functions}
    library = [share for name, share in shares.items() if name not in (*own, _HARNESS_FUNCTION)]
    features = rates(trace) | {
        "dyn_library_share": float(sum(library)),
        "dyn_hottest_share": max(own.values(), default=0.0),
    }
    return features, own


def _with_dynamic(static: ProgramFeatures, snapshot: Snapshot, builder: Builder) -> Profile:
    if builder.board.emulated:
        with suppress(BuildError):
            dynamic, shares = dynamic_features(static, snapshot, builder)
            hottest = list(shares)[:HOT_FUNCTIONS]
            functions = {n: {"share": shares[n], **static.functions[n]} for n in hottest}
            return Profile(static.totals | dynamic, functions)
    return Profile(static.totals, {})
