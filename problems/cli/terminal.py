"""What the commands take from Rich, which is slow to import and needed only on a terminal.

Functions import this module and not Rich itself, since signals wait only for our own modules.
"""

from rich import progress
from rich.console import Console
from rich.text import Text

__all__ = ["Console", "Text", "progress"]
