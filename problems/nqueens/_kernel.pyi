def count(rows: tuple[int, ...], *, stop: bytearray = ..., path: str | None = None) -> int:
    """Count the solutions whose queens stand on allowed squares, given as a mask for each row.

    Releases the GIL. Raises InterruptedError soon after the one byte of `stop` is set.
    """

def paths() -> tuple[str, ...]:
    """Name the paths that this CPU can run, fastest first."""
