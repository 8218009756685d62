"""What `ninefold validate` found: each check's error against its tolerance."""

from collections.abc import Sequence

import numpy as np

from ninefold_tools.program import Json
from ninefold_tools.report import style
from ninefold_tools.report.content import Block, Picture, records_table
from ninefold_tools.report.sources import Source

COLUMNS = {
    "name": "Check",
    "value": "Value",
    "reference": "Reference",
    "error": "Error",
    "tolerance": "Tolerance",
    "passed": "Passed",
}
LONGEST_BAR_PERCENT = 200
MOST_MARKERS = 24


def validation_blocks(source: Source) -> list[Block]:
    checks = source.document["results"]
    passed = sum(bool(check["passed"]) for check in checks)
    return [
        f"{passed} of {len(checks)} checks passed.",
        _margins(checks, source.name),
        *(_curves(check) for check in checks if check.get("curves") and check.get("axes")),
        records_table("Checks", checks, COLUMNS),
    ]


def _percent_of_tolerance(check: Json) -> float:
    if check["error"] is None or not check["tolerance"]:
        return 0 if check["passed"] else LONGEST_BAR_PERCENT
    return min(100 * float(check["error"] / check["tolerance"]), LONGEST_BAR_PERCENT)


def _margins(checks: Sequence[Json], name: str) -> Picture:
    names = [style.literal(check["name"], limit=40) for check in checks]
    axes = style.new_bar_axes("Error against tolerance", "Error (% of the tolerance)", names)
    colours = [style.BLUE if check["passed"] else style.ORANGE for check in checks]
    axes.barh(
        range(len(checks)), [_percent_of_tolerance(check) for check in checks], height=0.7, color=colours
    )
    axes.axvline(100, color=style.INK, linewidth=1.5)
    caption = f"A check fails where its bar crosses the black line. Bars end at {LONGEST_BAR_PERCENT}%."
    return style.render(axes, f"validation-{name}", caption)


def _curves(check: Json) -> Picture:
    """A few points are drawn as markers, and many as a line."""
    labels = check["axes"]
    axes = style.new_axes(check["name"], style.literal(labels["x"]), style.literal(labels["y"]), height=3.4)
    for index, (name, points) in enumerate(check["curves"].items()):
        look = style.series(index)
        if len(points) > MOST_MARKERS:
            look["marker"] = ""
        elif name == "published":
            look["linestyle"] = ""
        axes.plot(*np.array(points, dtype=float).reshape(-1, 2).T, label=style.literal(name), **look)
    if labels.get("log"):
        style.use_log_scales(axes, x_base=2)
    if len(check["curves"]) > 1:
        style.legend_below(axes, columns=4)
    return style.render(axes, f"validation-{check['name']}", check.get("note") or check["name"])
