"""Boards that are plain lists, and also show as pictures in Jupyter."""

from collections.abc import Sequence

LIGHT, DARK, INK = "#f0d9b5", "#b58863", "#1d1d1f"
CROWN = "M.22.84h.56v-.1l.1-.44-.22.22L.5.16.34.52.12.3l.1.44z"  # within a unit square
MOST_SHOWN = 24


def svg(columns: Sequence[int], pixels: int = 240) -> str:
    """A board with a queen in each row's column. Its length is linear in n."""
    n = len(columns)
    queens = "".join(
        f'<path transform="translate({column} {row})" d="{CROWN}"/>'
        for row, column in enumerate(columns)
    )
    # A dashed line along each row is its dark squares.
    dark = "".join(f"M{1 - row % 2} {row + 0.5}H{n}" for row in range(n))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {n} {n}" width="{pixels}" '
        f'height="{pixels}" role="img"><title>{n} queens</title>'
        f'<rect width="{n}" height="{n}" fill="{LIGHT}"/>'
        f'<path d="{dark}" stroke="{DARK}" stroke-dasharray="1 1"/>'
        f'<g fill="{INK}">{queens}</g></svg>'
    )


class Board(list[str]):
    """Rows of `Q` and `.`."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return svg([row.index("Q") for row in self])


class Boards(list[Board]):
    __slots__ = ()

    def _repr_html_(self) -> str:
        shown = [svg([row.index("Q") for row in board], 120) for board in self[:MOST_SHOWN]]
        caption = f"{len(self):,} board{'' if len(self) == 1 else 's'}"
        if len(self) > MOST_SHOWN:
            caption = f"The first {MOST_SHOWN} of {caption}"
        style = "display:flex;flex-wrap:wrap;gap:12px"
        return f'<p>{caption}</p><div style="{style}">{"".join(shown)}</div>'
