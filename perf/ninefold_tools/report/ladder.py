"""The case study's ladder, drawn wherever the timings hold all of its rungs."""

from collections.abc import Sequence
from dataclasses import dataclass

from ninefold_tools.report import style
from ninefold_tools.report.content import Block, Picture, Table, as_text
from ninefold_tools.report.timing import Timing, group_by


@dataclass(frozen=True)
class Rung:
    title: str
    layout: str
    pattern: str


RUNGS = (
    Rung("AoS, two passes", "aos", "split"),
    Rung("SoA, two passes", "soa", "split"),
    Rung("Fused", "soa", "pull"),
    Rung("In place", "soa", "aa"),
    Rung("Temporal blocking", "soa", "blocked"),
)


def ladder_blocks(timings: Sequence[Timing]) -> list[Block]:
    figures: list[Block] = []
    tables: list[Block] = []
    for group in group_by(timings, lambda t: (t.case, t.device, t.precision, t.cells)).values():
        by_variant = group_by(group, lambda timing: (timing.layout, timing.pattern))
        if all((rung.layout, rung.pattern) in by_variant for rung in RUNGS):
            ladder = [by_variant[rung.layout, rung.pattern][0] for rung in RUNGS]
            title = f"{ladder[0].device.label}, {ladder[0].precision.upper()}"
            figures.append(_figure(title, ladder))
            tables.append(_table(title, ladder))
    return figures + tables


def _figure(title: str, ladder: Sequence[Timing]) -> Picture:
    names = [
        f"{rung.title}\n{timing.roofline.bytes_per_update:.3g} bytes"
        for rung, timing in zip(RUNGS, ladder, strict=True)
    ]
    axes = style.new_bar_axes(title, "Speed (MLUPS)", names)
    rows = range(len(ladder))
    measured = [timing.mlups for timing in ladder]
    predicted = [timing.roofline.limit_mlups for timing in ladder]
    axes.barh(rows, measured, height=0.6, color=style.BLUE, label="Measured")
    if all(predicted):
        axes.barh(
            rows, predicted, height=0.6, fill=False, edgecolor=style.INK, label="Predicted: its own roof"
        )
    ends = [max(pair) for pair in zip(measured, predicted, strict=True)]
    gains = [f"{as_text(mlups)} ({mlups / measured[0]:.1f}\N{MULTIPLICATION SIGN})" for mlups in measured]
    style.label_bars(axes, ends, gains, reach=0.72)
    style.legend_below(axes)
    caption = f"Each rung's bytes per update and measured speed, on {ladder[0].cells:,} cells."
    return style.render(axes, f"ladder-{ladder[0].device.backend}-{ladder[0].precision}", caption)


def _table(title: str, ladder: Sequence[Timing]) -> Table:
    header = [
        "Rung",
        "Depth",
        "Bytes per update",
        "Predicted MLUPS",
        "Measured MLUPS",
        "% of predicted",
    ]
    rows = []
    for rung, timing in zip(RUNGS, ladder, strict=True):
        predicted = timing.roofline.limit_mlups or None
        share = round(100 * timing.mlups / predicted) if predicted else None
        rows.append(
            [rung.title, timing.depth, timing.roofline.bytes_per_update, predicted, timing.mlups, share]
        )
    return Table(title, header, rows)
