"""Turns a trace's statements, such as `x <= 3`, into plain words, such as "x is at most 3"."""

import re
from collections.abc import Sequence

from csp.study.steps import Declared

STATEMENT = re.compile(r" (==|!=|<=|>=|not in|in) ")
LITERAL = re.compile(r"""'[^']*'|"[^"]*"|-?\d+""")
PHRASES = {"==": "is", "!=": "is not", "<=": "is at most", ">=": "is at least"}


class Wording:
    """Call it with a statement's text. It parses that, since a stored nogood has nothing else."""

    def __init__(self, variables: Sequence[Declared]) -> None:
        self.variables = {each.name: each for each in variables}

    def __call__(self, text: str) -> str:
        for found in STATEMENT.finditer(text):
            name, relation, value = text[: found.start()], found[1], text[found.end() :]
            if re.fullmatch(r"the objective|objective \d+", name) and relation in PHRASES:
                return f"{name} {PHRASES[relation]} {value}"
            if name in self.variables and (said := self._about(name, relation, value)):
                return f"{name} {said}"
        return text

    def _about(self, name: str, relation: str, value: str) -> str | None:
        if value in ("True", "False") and isinstance(self.variables[name].low, bool):
            return f"is {(value == 'True') != (relation == '!=')}"
        if relation in PHRASES:
            if LITERAL.fullmatch(value) or value in (self.variables[name].values or ()):
                return f"{PHRASES[relation]} {_unquoted(value)}"
            return None
        items = LITERAL.findall(value)
        names = value[1:-1].rstrip(",").split(", ")
        if set(names).issubset(self.variables[name].values or ()):
            items = names  # such as the members of an `Enum`
        if not items or value.replace(",)", ")") != f"({', '.join(items)})":
            return None
        *others, last = map(_unquoted, items)
        listed = f"{', '.join(others)} or {last}" if others else last
        return f"is {listed}" if relation == "in" else f"is not {listed}"


def _unquoted(literal: str) -> str:
    return literal[1:-1] if literal.startswith(("'", '"')) else literal
