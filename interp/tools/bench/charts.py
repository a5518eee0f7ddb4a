"""The benchmarks' charts, as SVG. Both have a logarithmic scale, since they show ratios."""

from __future__ import annotations

import math
from html import escape

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555")
"""Okabe and Ito's, which people with colour blindness can tell apart."""

GRID, INK = "#dddddd", "#222222"
WIDTH = 760


class LogScale:
    """Maps the powers of `base` around some values onto the pixels from `start` to `end`."""

    def __init__(self, values: list[float], base: int, start: float, end: float) -> None:
        self.base, self.start, self.end = base, start, end
        self.low = math.floor(math.log(min(values), base) + 1e-9)
        self.high = max(math.ceil(math.log(max(values), base) - 1e-9), self.low + 1)

    def __call__(self, value: float) -> float:
        share = (math.log(value, self.base) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[float]:
        return [float(self.base) ** power for power in range(self.low, self.high + 1)]


def _text(x: float, y: float, content: str, anchor: str = "start", more: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{INK}"{more}>{escape(content)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str = GRID) -> str:
    return f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{colour}"/>'


def _dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4.5" fill="{colour}" fill-opacity="0.85"/>'


def _page(title: str, names: list[str], height: int, parts: list[str]) -> str:
    legend, x = [], 20
    for name, colour in zip(names, COLOURS, strict=False):
        legend += [_dot(x, 44, colour), _text(x + 9, 48, name)]
        x += 30 + round(6.3 * len(name))
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="12" role="img">',
        f"<title>{escape(title)}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        _text(15, 24, title, more=' font-size="15" font-weight="bold"'),
    ]
    return "\n".join([*head, *legend, *parts, "</svg>\n"])


def ratio_chart(title: str, rows: dict[str, dict[str, float]]) -> str:
    """A row for each workload, with a dot for each peer at that peer's time over ours. The last row is the summary."""
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    ratios = [0.5, 2.0, *(ratio for row in rows.values() for ratio in row.values())]
    scale = LogScale(ratios, 2 if max(ratios) / min(ratios) < 2**11 else 10, 140, WIDTH - 30)
    top, pitch = 64, 20
    bottom = top + pitch * len(rows)
    parts = []
    for tick in scale.ticks():
        parts.append(_line(scale(tick), top, scale(tick), bottom, INK if tick == 1 else GRID))
        parts.append(_text(scale(tick), bottom + 16, f"{tick:g}×" if tick >= 1 else f"1/{1 / tick:g}", "middle"))
    for index, (label, row) in enumerate(rows.items()):
        y = top + pitch * index + pitch / 2
        parts.append(_line(scale.start, y, scale.end, y, "#f0f0f0"))
        parts.append(_text(scale.start - 12, y + 4, label, "end", ' font-weight="bold"' * (index == len(rows) - 1)))
        parts += [_dot(scale(ratio), y, COLOURS[names.index(name)]) for name, ratio in row.items()]
    parts.append(_text(scale(1) - 6, bottom + 36, "← peer is faster", "end"))
    parts.append(_text(scale(1) + 6, bottom + 36, "interp is faster →"))
    return _page(title, names, bottom + 50, parts)


def line_chart(title: str, x_label: str, series: dict[str, dict[int, float]]) -> str:
    """A line for each series of milliseconds."""
    top, bottom = 68, 380
    across = LogScale([x for points in series.values() for x in points], 2, 80, WIDTH - 30)
    up = LogScale([y for points in series.values() for y in points.values()], 10, bottom, top)
    parts = [_text((across.start + across.end) / 2, bottom + 38, x_label, "middle")]
    for tick in across.ticks():
        parts += [
            _line(across(tick), top, across(tick), bottom),
            _text(across(tick), bottom + 18, f"{tick:g}", "middle"),
        ]
    for tick in up.ticks():
        parts += [_line(across.start, up(tick), across.end, up(tick)), _text(70, up(tick) + 4, f"{tick:g} ms", "end")]
    for points, colour in zip(series.values(), COLOURS, strict=False):
        places = [(across(x), up(y)) for x, y in sorted(points.items())]
        path = " ".join(f"{x},{y}" for x, y in places)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [_dot(x, y, colour) for x, y in places]
    return _page(title, list(series), bottom + 52, parts)
