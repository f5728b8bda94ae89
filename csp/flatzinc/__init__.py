"""The MiniZinc back end: the command `fzn-unchoose`, and the file that tells MiniZinc about it."""

from csp.flatzinc.installation import install

__all__ = ["install"]
