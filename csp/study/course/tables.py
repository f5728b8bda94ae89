"""A table of text, for a terminal and for Jupyter. Its first row has the headings."""

from collections.abc import Container, Sequence
from html import escape

from csp.expressions.values import printable

Rows = Sequence[Sequence[str]]


def as_text(rows: Rows, numeric: Container[int] = ()) -> str:
    """The `numeric` columns are aligned to the right."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]

    def padded(place: int, cell: str) -> str:
        return cell.rjust(widths[place]) if place in numeric else cell.ljust(widths[place])

    return "\n".join("  ".join(map(padded, range(len(row)), row)).rstrip() for row in cells)


def as_html(rows: Rows, caption: str = "", numeric: Container[int] = ()) -> str:
    def line(row: Sequence[str], tag: str) -> str:
        sides = ["right" if place in numeric else "left" for place in range(len(row))]
        cells = (
            f'<{tag} style="text-align:{side}">{escape(printable(cell))}</{tag}>'
            for side, cell in zip(sides, row, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    # The two classes keep MathJax from reading the text between dollar signs as a formula.
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f'<caption style="text-align:left">{escape(printable(caption))}</caption>'
        f"<thead>{line(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"
    )
