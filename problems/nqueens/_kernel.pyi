def count(
    rows: tuple[int, ...],
    *,
    stop: bytearray = ...,
    path: str | None = None,
    weights: tuple[bytes, bytes] | None = None,
) -> int:
    """Count the solutions whose queens stand on allowed squares, given as a mask for each row.

    With `weights`, each row's squares must be of one colour. A solution then counts as the lesser
    of two weights, up to 4: those of its sets of even and of odd columns with a queen on white.

    Releases the GIL. Raises InterruptedError soon after the one byte of `stop` is set.
    """

def paths() -> tuple[str, ...]:
    """Name the paths that this CPU can run, fastest first."""
