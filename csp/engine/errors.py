"""The exceptions that callers catch."""


class ModelError(ValueError):
    """The model, or an extension that it uses, is faulty."""


class LimitReached(Exception):
    """Time ran out before the answer was complete."""


class OutOfRange(ModelError):
    """Something may be too large for the engine, as far as the bounds known so far can tell."""
