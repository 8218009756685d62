"""A run over time: speed and phases from perf.jsonl; forces, probes and the residual from monitor.csv."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import harmonic_mean

import numpy as np
from matplotlib.axes import Axes

from ninefold_tools.program import Json
from ninefold_tools.report import style
from ninefold_tools.report.content import Picture
from ninefold_tools.report.monitor import Column, read_monitor
from ninefold_tools.report.sources import whole_lines
from ninefold_tools.report.timing import group_by

PHASE_COLOURS = {"kernel": style.BLUE, "halo": style.ORANGE, "monitor": style.SKY, "io": style.INK}
MOST_INTERVALS = 80  # beyond that, neighbours are merged
MOST_LINES = len(style.COLOURS)
START_UP_SHARE = 0.2  # of a force history, which is left out of the vertical scale


@dataclass(frozen=True)
class Plot:
    """A figure of the columns that have one of these names, alone or after an obstacle's or probe's."""

    name: str
    title: str
    quantity: str
    endings: tuple[str, ...]
    lattice_units: str = "lattice units"
    is_force: bool = False


COEFFICIENTS = Plot(
    "coefficients", "Drag and lift", "Coefficient", ("cd", "cl"), "dimensionless", is_force=True
)
FORCES = Plot("forces", "Forces on the obstacles", "Force", ("fx", "fy"), is_force=True)
RESIDUAL = Plot("residual", "Convergence", "Residual", ("residual",), "1/step")
OTHER_PLOTS = (
    Plot("probes", "Probes", "Velocity", ("ux", "uy")),
    Plot("permeability", "Permeability", "Permeability", ("permeability",), "cells\N{SUPERSCRIPT TWO}"),
    Plot("max-speed", "Largest speed", "Speed", ("max_speed",)),
    RESIDUAL,
)


def perf_pictures(path: Path, name: str) -> list[Picture]:
    records = [json.loads(line) for line in whole_lines(path)]
    if not records:
        return []
    size = -(-len(records) // MOST_INTERVALS)
    bins = [records[start : start + size] for start in range(0, len(records), size)]
    edges = [records[0]["step"] - records[0]["steps_run"], *(part[-1]["step"] for part in bins)]
    return [
        style.render(_speed(bins, edges), f"{name}-mlups", "Million lattice updates a second, over the run."),
        style.render(_phases(bins, edges), f"{name}-phases", "The slowest rank's phases, over the run."),
    ]


def _mean_mlups(records: Sequence[Json]) -> float:
    timed = [record for record in records if record["mlups"]]
    steps = [record["steps_run"] for record in timed]
    return float(harmonic_mean([record["mlups"] for record in timed], steps)) if timed else 0.0


def _speed(bins: Sequence[Sequence[Json]], edges: Sequence[int]) -> Axes:
    axes = _step_axes("Speed over the run", "Speed (MLUPS)")
    speeds = [_mean_mlups(part) for part in bins]
    axes.stairs(speeds, edges, baseline=None, color=style.BLUE, linewidth=1.5)
    axes.set_ylim(0, 1.1 * max(speeds) or 1)
    style.use_plain_numbers(axes.yaxis)
    return axes


def _phases(bins: Sequence[Sequence[Json]], edges: Sequence[int]) -> Axes:
    axes = _step_axes("Where the time went", "Share of the time (%)")
    seconds = {
        phase: np.array([sum(record["seconds"][phase] or 0.0 for record in part) for part in bins])
        for phase in PHASE_COLOURS
    }
    total = np.maximum(sum(seconds.values()), np.finfo(float).tiny)
    bottom = np.zeros(len(bins))
    for phase, colour in PHASE_COLOURS.items():
        top = bottom + 100 * seconds[phase] / total
        axes.stairs(top, edges, baseline=bottom, fill=True, color=colour, linewidth=0, label=phase)
        bottom = top
    axes.set_ylim(0, 100)
    style.legend_below(axes, columns=4)
    return axes


def monitor_pictures(folder: Path, name: str) -> list[Picture]:
    steps, columns = read_monitor(folder)
    if len(steps) < 2:
        return []
    # A resume may have added the coefficients, or changed the units.
    has_only_forces = _known_rows(FORCES, columns) - _known_rows(COEFFICIENTS, columns)
    return [
        _draw(plot, steps, alike, name)
        for plot in (COEFFICIENTS, *([FORCES] if has_only_forces else []), *OTHER_PLOTS)
        for alike in group_by(_columns_of(plot, columns), lambda column: column.units).values()
    ]


def _known_rows(plot: Plot, columns: Sequence[Column]) -> set[int]:
    chosen = _columns_of(plot, columns)
    return {row for column in chosen for row, value in enumerate(column.values) if math.isfinite(value)}


def _columns_of(plot: Plot, columns: Sequence[Column]) -> list[Column]:
    return [
        column
        for column in columns
        if f"_{column.name}".endswith(tuple(f"_{ending}" for ending in plot.endings))
        and any(value and math.isfinite(value) for value in column.values)
    ]


def _step_axes(title: str, y_label: str) -> Axes:
    axes = style.new_axes(title, "Step", y_label, height=3.2)
    axes.locator_params(axis="x", nbins=5, integer=True)
    axes.margins(x=0)
    style.use_plain_numbers(axes.xaxis)
    return axes


def _draw(plot: Plot, steps: Sequence[float], columns: Sequence[Column], name: str) -> Picture:
    shown = columns[:MOST_LINES]
    axes = _step_axes(plot.title, style.literal(f"{plot.quantity} ({shown[0].units or plot.lattice_units})"))
    for index, column in enumerate(shown):
        look = {"color": style.COLOURS[index], "linestyle": "--" if index % 2 else "-"}
        axes.plot(steps, column.values, label=style.literal(column.name), **look)
        # Unclipped, a dot at the last step stays whole. But a force may lie beyond the scale.
        dots = {"color": look["color"], "clip_on": plot.is_force, "in_layout": False}
        axes.plot(steps, column.values, "o", markevery=_lone_rows(column), **dots)
    axes.set_xlim(steps[0], steps[-1])

    caption = f"{plot.title}, from monitor.csv."
    if len(columns) > len(shown):
        caption += f" These are the first {len(shown)} of {len(columns)} columns."
    if plot is RESIDUAL:
        _scale_to_whole_decades(axes, shown)
    if plot.is_force and _scale_to_late_values(axes, shown):
        caption += " The start-up may lie beyond the scale."
    if len(plot.endings) > 1:
        style.legend_below(axes, columns=4)
    return style.render(axes, f"{name}-{plot.name}", caption)


def _lone_rows(column: Column) -> list[int]:
    """Those with a value but no neighbour, which a line does not show."""
    known = [False, *map(math.isfinite, column.values), False]
    return [row for row in range(len(column.values)) if known[row : row + 3] == [False, True, False]]


def _scale_to_whole_decades(axes: Axes, columns: Sequence[Column]) -> None:
    """Even a single value then lies between two labelled ticks."""
    powers = [math.log10(value) for column in columns for value in column.values if 0 < value < math.inf]
    axes.set_ylim(10.0 ** math.floor(min(powers) - 0.1), 10.0 ** math.ceil(max(powers) + 0.1))
    axes.set_yscale("log")
    axes.tick_params(axis="y", which="minor", labelleft=False)


def _scale_to_late_values(axes: Axes, columns: Sequence[Column]) -> bool:
    start = int(START_UP_SHARE * len(columns[0].values))
    late = [value for column in columns for value in column.values[start:] if math.isfinite(value)]
    margin = 0.25 * (max(late, default=0) - min(late, default=0))
    if margin > 0:
        axes.set_ylim(min(late) - margin, max(late) + margin)
    return margin > 0
