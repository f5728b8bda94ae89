"""Problems defined against the `csp` engine."""
