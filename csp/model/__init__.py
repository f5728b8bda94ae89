"""Models, in the user's own values, and their translation to the engine."""

# Operators make these modules refer to each other; the cycle resolves only when entered here.
import csp.model.expression  # noqa: F401
