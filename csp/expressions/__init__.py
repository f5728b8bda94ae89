"""Variables, arithmetic and logic in the user's own values, and their way into a flat program."""

import csp.expressions.operators  # noqa: F401 (it gives Python's operators their meanings)
