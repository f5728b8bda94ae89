"""The options that make up a textbook's search, and the ways to spell them."""

from typing import NamedTuple

from csp.solve.options import switch

# For each option, the documented settings, each with the other names that it goes by.
SETTINGS = {
    "inference": {
        "none": ["no inference", "backtracking", "bt"],
        "forward": ["forward checking", "fc"],
        "arc": ["arc consistency", "maintained arc consistency", "mac", "ac", "ac-3", "gac"],
    },
    "variable": {
        "first": ["none", "first unassigned", "input order", "static"],
        "mrv": ["minimum remaining values", "first fail", "fail first", "dom"],
        "degree": ["deg"],
        "mrv+degree": ["mrv then degree", "dom+deg"],
    },
    "value": {
        "first": ["none", "input order", "unordered", "static"],
        "lcv": ["least constraining value", "least constraining"],
    },
}


class Method(NamedTuple):
    inference: str
    variable: str
    value: str
    backjump: bool


def method_of(inference: object, variable: object, value: object, backjump: bool) -> Method:
    return Method(
        setting("inference", inference),
        setting("variable", variable),
        setting("value", value),
        bool(switch(backjump, "backjump")),
    )


def setting(option: str, given: object) -> str:
    """The documented name of a setting. Case, spaces and punctuation make no difference."""
    for name, others in SETTINGS[option].items():
        if _letters(given) in map(_letters, [name, *others]):
            return name
    *most, last = map(repr, SETTINGS[option])
    raise ValueError(f"{option} must be {', '.join(most)} or {last}, not {given!r}")


def _letters(name: object) -> str:
    return "".join(filter(str.isalnum, str(name).lower()))
