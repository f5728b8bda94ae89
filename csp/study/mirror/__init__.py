"""`study.mirrored`: the audit and the replay of a plain recursive function."""
