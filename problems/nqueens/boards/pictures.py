"""Boards that are plain lists, and also show as pictures in Jupyter."""

from collections.abc import Iterable

from problems.nqueens.arguments import whole_number

LIGHT, DARK, INK = "#f0d9b5", "#b58863", "#1d1d1f"
CROWN = "M.22.84h.56v-.1l.1-.44-.22.22L.5.16.34.52.12.3l.1.44z"  # within a unit square
CROSS = "M.3.24l.46.46-.06.06L.24.3zM.7.24l.06.06L.3.76.24.7z"
MOST_SHOWN = 24


def svg(board: Iterable[object], *, pixels: int = 240) -> str:
    """A picture of a board in any form that `check` takes. Its length is linear in n."""
    from problems.nqueens.boards.checking import layout_of

    n, placed, blocked = layout_of(board)
    pixels = whole_number(pixels, "pixels", least=1)
    pieces = "".join(
        f'<path class="{kind}" transform="translate({column} {row})" d="{shape}"/>'
        for kind, squares, shape in (("blocked", blocked, CROSS), ("queen", placed, CROWN))
        for row, column in squares
    )
    # A dashed line along each row is its dark squares.
    dark = "".join(f"M{1 - row % 2} {row + 0.5}H{n}" for row in range(n))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {n} {n}" width="{pixels}" '
        f'height="{pixels}" role="img"><title>{n} queens</title>'
        f'<rect width="{n}" height="{n}" fill="{LIGHT}"/>'
        f'<path d="{dark}" stroke="{DARK}" stroke-dasharray="1 1"/>'
        f'<g fill="{INK}">{pieces}</g></svg>'
    )


class Board(list[str]):
    """Rows of `Q` and `.`."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return svg(self)


class Boards(list[Board]):
    __slots__ = ()

    def _repr_html_(self) -> str:
        shown = [svg(board, pixels=120) for board in self[:MOST_SHOWN]]
        caption = f"{len(self):,} board{'' if len(self) == 1 else 's'}"
        if len(self) > MOST_SHOWN:
            caption = f"The first {MOST_SHOWN} of {caption}"
        style = "display:flex;flex-wrap:wrap;gap:12px"
        return f'<p>{caption}</p><div style="{style}">{"".join(shown)}</div>'
