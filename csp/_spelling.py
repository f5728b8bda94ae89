"""Catches a misspelt method in a user's subclass, which Python would simply never call."""

from functools import lru_cache
from types import FunctionType

from csp.engine.errors import ModelError

LEAST_LIKENESS = 0.75  # by difflib's measure, on which `on_choice` and `on_choose` score 0.78


def check_method_names(part: object, base: type) -> None:
    """Refuse an instance of `base` that has a near miss in place of one of `base`'s methods."""
    kind: type = type(part)
    _check_class(kind, base)


@lru_cache(maxsize=256)
def _check_class(kind: type, base: type) -> None:
    own = {
        name: method
        for ancestor in kind.__mro__
        if ancestor not in base.__mro__
        for name, method in vars(ancestor).items()
    }
    methods = {name: each for name, each in own.items() if isinstance(each, FunctionType)}
    called = {name for method in methods.values() for name in method.__code__.co_names}
    for name in methods:
        if name.startswith("_") or hasattr(base, name) or name in called:
            continue
        import difflib

        inherited = [each for each in dir(base) if each not in own and not each.startswith("_")]
        for meant in difflib.get_close_matches(name, inherited, n=1, cutoff=LEAST_LIKENESS):
            raise ModelError(
                f"{kind.__name__}.{name}() would never be called; did you mean {meant}()? "
                f"If it is a method of your own, name it _{name}"
            )
