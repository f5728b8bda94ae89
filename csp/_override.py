"""`@override` of typing-extensions, without the 15 ms that importing that package takes.

mypy does the checking, and sees the real one. At run time, that only sets a flag.
"""

from typing import TYPE_CHECKING

__all__ = ["override"]

if TYPE_CHECKING:
    from typing_extensions import override
else:

    def override(method):
        method.__override__ = True
        return method
