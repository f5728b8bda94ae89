"""One example of `csp.testing`: a case, a checked walk through it, and the report of a fault."""
