"""`help()` says the same of a compiled class as of its source."""

import ast
import inspect
import pydoc
from enum import EnumType
from importlib import import_module
from pathlib import Path

import pytest

import csp

PACKAGE = Path(csp.__file__).parent
METHODS = {
    csp.Propagator: "subscribe propagate is_refuted explain",
    csp.Store: "set_min set_max clamp remove assign enforce set retire spend",
    csp.IntVar: "is_fixed contains size values after before",
    csp.Reason: "min max is_fixed contains holds add",
    csp.Cell: "",
    csp.ReversibleSet: "add members",
    csp.Atom: "is_true is_false",
    csp.Strategy: "branch",
    csp.Node: "offer",
}


@pytest.mark.parametrize("public", METHODS, ids=lambda public: public.__name__)
def test_help_describes_a_class_and_the_methods_that_users_call(public):
    shown = pydoc.plain(pydoc.render_doc(public))
    assert public.__doc__.splitlines()[0] in shown
    for name in METHODS[public].split():
        method = getattr(public, name)
        assert method.__doc__.splitlines()[0] in shown
        assert f"{name}(self" in shown


def test_signatures_have_their_defaults():
    def defaults(function):
        return {name: each.default for name, each in inspect.signature(function).parameters.items()}

    required = inspect.Parameter.empty
    assert defaults(csp.Cell) == {"value": 0}
    assert list(defaults(csp.Store.clamp)) == ["self", "x", "low", "high"]
    assert defaults(csp.Propagator) == {
        "scope": required,
        "wake_on": csp.Event.DOMAIN,
        "priority": csp.Priority.NORMAL,
        "idempotent": False,
    }


def documented(node, value):
    """Each docstring in the source at `node`, with what it describes at run time."""
    if isinstance(value, EnumType):  # it is made at run time, so the C has no place for its text
        return
    if docstring := ast.get_docstring(node):
        yield docstring, value
    for child in node.body if not isinstance(node, ast.FunctionDef) else []:
        # Python has its own words for the special methods of a compiled class.
        if isinstance(child, ast.ClassDef | ast.FunctionDef) and not child.name.startswith("__"):
            yield from documented(child, getattr(value, child.name))


@pytest.mark.parametrize("package", ["engine", "propagators", "search"])
def test_every_docstring_is_that_of_the_source(package):
    pairs = []
    for path in (PACKAGE / package).rglob("[!_]*.py"):
        module = import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
        pairs += documented(ast.parse(path.read_bytes()), module)
    assert len(pairs) > 50
    assert [value for text, value in pairs if inspect.cleandoc(value.__doc__ or "") != text] == []
