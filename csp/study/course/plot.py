"""A plot of how a search grows with the size of its problem, as SVG."""

import math
import os
from html import escape
from pathlib import Path

from csp._override import override

LEFT, RIGHT, TOP, BOTTOM = 80, 500, 16, 280  # the edges of the plotted area
LINE_HEIGHT = 18  # in the legend
MOST_TICKS = 10
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000")  # Okabe and Ito's
DASHES = ("none", "8 4", "2 3", "8 3 2 3")


class Plot:
    """It shows inline in Jupyter."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    @override
    def __repr__(self) -> str:
        return "<plot: call .save('name.svg')>"

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"a plot is saved as SVG, so its name must end in .svg, not {path}")
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


def line_plot(lines: dict[str, list[tuple[int, float]]], measure: str) -> Plot:
    """The scale is logarithmic, so exponential growth is a straight line. A count of 0 has no
    logarithm, and gets a row of its own at the bottom."""
    sizes = sorted({size for points in lines.values() for size, _ in points}) or [0]
    values = [value for points in lines.values() for _, value in points]
    powers = [math.floor(math.log10(value)) for value in values if value] or [0]
    ticks = [0] * (0 in values) + [10**power for power in range(min(powers), max(powers) + 2)]

    def across(size: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * (size - sizes[0]) / (sizes[-1] - sizes[0] or 1), 1)

    def up(value: float) -> float:
        row = math.log10(value) - min(powers) + (ticks[0] == 0) if value else 0
        return round(BOTTOM - (BOTTOM - TOP) * row / (len(ticks) - 1), 1)

    title = f"{measure} by size"
    parts = [_text((LEFT + RIGHT) / 2, BOTTOM + 38, title, "middle")]
    for size in sizes[:: math.ceil(len(sizes) / MOST_TICKS)]:
        parts.append(_text(across(size), BOTTOM + 18, str(size), "middle"))
    for tick in ticks:
        parts.append(f'<path d="M{LEFT} {up(tick)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(_text(LEFT - 8, up(tick) + 4, f"{tick:,}", "end"))
    for place, (label, points) in enumerate(lines.items()):
        turn, shade = divmod(place, len(COLOURS))
        colour, y = COLOURS[shade], BOTTOM + 60 + place * LINE_HEIGHT
        pen = f'fill="none" stroke="{colour}" stroke-dasharray="{DASHES[turn % len(DASHES)]}"'
        spots = [(across(size), up(value)) for size, value in sorted(points)]
        parts.append(f'<polyline points="{" ".join(f"{a},{b}" for a, b in spots)}" {pen}/>')
        parts += (f'<circle cx="{a}" cy="{b}" r="3" fill="{colour}"/>' for a, b in spots)
        parts += (f'<path d="M20 {y - 4}h30" {pen}/>', _text(58, y, label, "start"))
    width, height = RIGHT + 20, BOTTOM + 60 + len(lines) * LINE_HEIGHT
    return Plot(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-family="sans-serif" font-size="13" stroke-width="2" role="img"><title>{title}'
        f'</title><rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'
