"""An ensemble's curves as one SVG."""

from collections.abc import Sequence
from html import escape

import fsspec
import numpy as np

from abbr_core.evaluation.curves import Curves

_WIDTH, _HEIGHT = 460, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 430, 50, 265

Point = tuple[float, float, str]
"""x, y and a label."""


def write_chart(curves: Curves, path: str) -> None:
    panels = []
    if curves.members:
        points = [(float(point.members), point.score, "") for point in curves.members]
        panels.append(_panel("Score against members", "members", points, [x for x, *_ in points]))
    if curves.cascade:
        points = [
            (p.cpu_seconds_per_1000, p.score, f"{p.escalate_below:g}") for p in curves.cascade
        ]
        ticks = np.linspace(0, max(x for x, *_ in points), 5).tolist()
        title = "Score against cost, at each --escalate-below"
        panels.append(_panel(title, "CPU-seconds per 1,000 mentions", points, ticks))
    body = "".join(
        f'<g transform="translate({number * _WIDTH})">{panel}</g>\n'
        for number, panel in enumerate(panels)
    )
    with fsspec.open(path, "wt", encoding="utf-8") as file:
        file.write(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{len(panels) * _WIDTH}" '
            f'height="{_HEIGHT}" font-family="sans-serif" font-size="12" text-anchor="middle">\n'
            f'<rect width="100%" height="100%" fill="white"/>\n{body}</svg>\n'
        )


def _panel(title: str, axis: str, points: Sequence[Point], x_ticks: Sequence[float]) -> str:
    scores = [y for _, y, _ in points]
    y_ticks = np.linspace(np.floor(min(scores) - 0.01), np.ceil(max(scores) + 0.01), 5)

    def across(x: float) -> float:
        return round(float(np.interp(x, [x_ticks[0], x_ticks[-1]], [_LEFT, _RIGHT])), 1)

    def down(y: float) -> float:
        return round(float(np.interp(y, [y_ticks[0], y_ticks[-1]], [_BOTTOM, _TOP])), 1)

    middle = (_LEFT + _RIGHT) / 2
    line = " ".join(f"{across(x)},{down(y)}" for x, y, _ in points)
    marks = [_text(middle, 24, title), _text(middle, _BOTTOM + 40, axis)]
    marks += [_text(across(x), _BOTTOM + 18, f"{x:.3g}") for x in x_ticks]
    for tick in y_ticks:
        marks += [f'<path d="M{_LEFT} {down(tick)}H{_RIGHT}" stroke="#ddd"/>']
        marks += [_text(_LEFT - 26, down(tick) + 4, f"{tick:g}")]
    marks += [f'<polyline points="{line}" fill="none" stroke="#1f5fa8" stroke-width="2"/>']
    for x, y, label in points:
        marks += [f'<circle cx="{across(x)}" cy="{down(y)}" r="3.5" fill="#1f5fa8"/>']
        marks += [_text(across(x), down(y) - 9, label)] if label else []
    return "\n".join(marks)


def _text(x: float, y: float, text: str) -> str:
    return f'<text x="{x}" y="{y}">{escape(text)}</text>'
