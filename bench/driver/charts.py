"""Bar and line charts as self-contained SVG."""

import math
from collections.abc import Mapping, Sequence
from html import escape

from .report import Column, format_number

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#777777")
WIDTH, TOP, RIGHT = 760, 64, 700
Points = Sequence[tuple[float, float]]


def text(x: float, y: float, content: str, anchor: str = "start", size: int = 12) -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">'
        f"{escape(content)}</text>"
    )


def box(x: float, y: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{fill}"/>'


def line(points: Points, stroke: str, width: int = 1) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{stroke}" stroke-width="{width}"/>'


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def document(title: str, legend: Sequence[str], height: float, shapes: Sequence[str]) -> str:
    size = f'width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">',
        f"<title>{escape(title)}</title>",
        box(0, 0, WIDTH, height, "white"),
        text(16, 24, title, size=15),
    ]
    x = 16
    for index, name in enumerate(legend):
        parts += [box(x, 37, 10, 10, colour(index)), text(x + 14, 46, name)]
        x += 30 + 7 * len(name)
    return "\n".join([*parts, *shapes, "</svg>\n"])


def ratio_bars(title: str, columns: Sequence[Column]) -> str:
    """A group of bars for each case, with a rule where the ratio is 1."""
    cases = list(dict.fromkeys(case for column in columns for case in column.values))
    finite = [v for column in columns for v in column.values.values() if math.isfinite(v)]
    left, bar = 24 + 7 * max(map(len, cases), default=0), 13
    unit = (RIGHT - left) / max([1.0, *finite])
    pitch = bar * len(columns) + 9
    bottom = TOP + pitch * len(cases)
    shapes = [line([(left + unit, TOP - 4), (left + unit, bottom)], "#999999")]
    shapes.append(text(left + unit, bottom + 14, "1", "middle"))
    for row, case in enumerate(cases):
        shapes.append(text(left - 8, TOP + pitch * (row + 0.5), case, "end"))
        for index, column in enumerate(columns):
            value, y = column.values.get(case, math.nan), TOP + pitch * row + bar * index
            if math.isfinite(value):
                shapes.append(box(left, y, value * unit, bar - 1, colour(index)))
                shapes.append(text(left + value * unit + 4, y + 10, format_number(value), size=10))
    return document(title, [column.heading for column in columns], bottom + 26, shapes)


class LogAxis:
    """Maps whole decades around the values onto a span of pixels."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        self.low = math.floor(math.log10(min(values, default=1)))
        self.high = max(self.low + 1, math.ceil(math.log10(max(values, default=1))))
        self.start, self.end = start, end

    def place(self, value: float) -> float:
        fraction = (math.log10(value) - self.low) / (self.high - self.low)
        return self.start + fraction * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        decades = [10.0**power for power in range(self.low, self.high + 1)]
        return [(self.place(decade), f"{decade:,.10g}") for decade in decades]


def log_lines(title: str, x_label: str, series: Mapping[str, Points]) -> str:
    """A line for each series, on two logarithmic axes."""
    left, bottom = 80, 380
    drawn = [[(x, y) for x, y in points if x > 0 and y > 0] for points in series.values()]
    across = LogAxis([x for points in drawn for x, _ in points], left, RIGHT)
    up = LogAxis([y for points in drawn for _, y in points], bottom, TOP)
    shapes = [text((left + RIGHT) / 2, bottom + 38, x_label, "middle")]
    for x, label in across.ticks():
        shapes += [line([(x, TOP), (x, bottom)], "#dddddd"), text(x, bottom + 16, label, "middle")]
    for y, label in up.ticks():
        shapes += [line([(left, y), (RIGHT, y)], "#dddddd"), text(left - 6, y + 4, label, "end")]
    for index, points in enumerate(drawn):
        placed = [(across.place(x), up.place(y)) for x, y in points]
        shapes.append(line(placed, colour(index), 2))
        shapes += [box(x - 2, y - 2, 4, 4, colour(index)) for x, y in placed]
    return document(title, list(series), bottom + 50, shapes)
