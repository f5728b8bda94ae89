"""A model's lists, as users may read them."""

from typing import Any, Generic, TypeVar

Item = TypeVar("Item")


class ListCopy(Generic[Item]):
    """Gives a copy of a private list. A property would refuse assignment, and so break a
    subclass of `Model` that has an attribute of its own by the same name."""

    def __init__(self, attribute: str, doc: str) -> None:
        self.attribute, self.__doc__ = attribute, doc

    def __get__(self, instance: object, owner: type | None = None) -> list[Item]:
        found: Any = self if instance is None else list(getattr(instance, self.attribute))
        return found  # type: ignore[no-any-return]
