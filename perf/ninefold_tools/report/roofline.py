"""The log-log roofline of each device and precision, with microkernels and solver variants on it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from matplotlib.axes import Axes

from ninefold_tools.report import style
from ninefold_tools.report.content import Block, Picture, as_text
from ninefold_tools.report.crowding import Point, spread
from ninefold_tools.report.sources import Kind, Source, reading
from ninefold_tools.report.timing import Device, Timing, device_of, group_by

LAYOUT_MARKERS = {"aos": "s", "soa": "o", "aosoa": "D"}
MICROKERNEL_MARKERS = {"stream": ".", "flops": "+", "layout": "x", "stencil": "^", "matmul": "v"}
MARGIN = 1.6  # the factor by which the axes reach beyond all points
MARKER_WIDTH, MARKER_HEIGHT = 0.034, 0.04  # with a gap, as shares of the axes

CAPTION = (
    "No kernel that works from main memory can lie above the black roof. Solver variants are placed by "
    "their own count of bytes and operations, on the largest grid measured; a grid that fits in a cache may "
    "exceed the roof. A marker at the end of a thin line belongs at the line's left end."
)


@dataclass
class Chart:
    bandwidth_gbs: float = 0.0
    peak_gflops: float = 0.0
    microkernels: dict[str, list[Point]] = field(default_factory=dict)  # by experiment
    timings: list[Timing] = field(default_factory=list)


Charts = defaultdict[tuple[Device, str], Chart]


def roofline_blocks(sources: Sequence[Source], timings: Sequence[Timing]) -> list[Block]:
    charts: Charts = defaultdict(Chart)
    for timing in timings:
        if timing.roofline.bytes_per_update and timing.roofline.flops_per_update:
            chart = charts[timing.device, timing.precision]
            chart.timings.append(timing)
            chart.bandwidth_gbs = max(chart.bandwidth_gbs, timing.roofline.bandwidth_gbs)
            chart.peak_gflops = max(chart.peak_gflops, timing.roofline.peak_gflops)
    for source in sources:
        if source.kind is Kind.MICRO:
            with reading(source.path):
                _add_microkernels(charts, source)
    return [
        _draw(device, precision, chart)
        for (device, precision), chart in charts.items()
        if chart.bandwidth_gbs and (chart.timings or chart.microkernels)
    ]


def _add_microkernels(charts: Charts, source: Source) -> None:
    """Their roofs serve only where no timing of the solver has brought its own."""
    environment = source.document.get("environment") or {}
    threads = source.document.get("machine", {}).get("threads", 1)
    by_chart = group_by(
        (result for result in source.document["results"] if result["backend"] != "mpi"),
        lambda result: (device_of(environment, result["backend"], threads), result.get("precision", "fp64")),
    )
    for key, results in by_chart.items():
        chart = charts[key]
        streams = [result.get("gbs") or 0 for result in results if result["experiment"] == "stream"]
        peaks = [result.get("gflops") or 0 for result in results if result["experiment"] == "flops"]
        chart.bandwidth_gbs = chart.bandwidth_gbs or max(streams, default=0)
        chart.peak_gflops = chart.peak_gflops or max(peaks, default=0)
        for result in results:
            if (
                result["experiment"] in MICROKERNEL_MARKERS
                and result.get("intensity")
                and result.get("gflops")
            ):
                point = float(result["intensity"]), float(result["gflops"])
                chart.microkernels.setdefault(result["experiment"], []).append(point)


def _place(timing: Timing) -> Point:
    """Intensity, and GFLOP/s."""
    flops = timing.roofline.flops_per_update
    return flops / timing.roofline.bytes_per_update, timing.mlups * flops / 1e3


def _draw(device: Device, precision: str, chart: Chart) -> Picture:
    axes = style.new_axes(
        f"{device.label}, {precision.upper()}",
        "Arithmetic intensity (flop/byte)",
        "Speed (GFLOP/s)",
        height=4.0,
    )
    variants = group_by(chart.timings, lambda timing: timing.label).values()
    shown = [max(timings, key=lambda timing: (timing.cells, timing.mlups)) for timings in variants]
    shown.sort(key=lambda timing: -timing.mlups)
    points = [_place(timing) for timing in shown]
    kernel_points = [point for kernels in chart.microkernels.values() for point in kernels]
    (left, right), (floor, top) = _limits(chart, points + kernel_points)
    places = spread(points, (right / left) ** MARKER_WIDTH, (top / floor) ** MARKER_HEIGHT)
    for timing, place in zip(shown, places, strict=True):
        axes.plot(
            *place,
            LAYOUT_MARKERS.get(timing.layout, "o"),
            color=style.PATTERN_COLOURS.get(timing.pattern, style.INK),
            markersize=9,
            markeredgecolor="white",
            zorder=4,
            label=style.literal(f"{timing.label}: {as_text(timing.mlups)} MLUPS"),
        )
    _draw_leaders(axes, points, places)
    for experiment, kernels in chart.microkernels.items():
        look = {"color": style.GREY, "markersize": 5, "label": f"Microkernels: {experiment}"}
        axes.plot(*zip(*kernels, strict=True), MICROKERNEL_MARKERS[experiment], **look)
    _draw_roof(axes, chart, points + places + kernel_points)
    style.use_log_scales(axes)
    style.legend_below(axes)
    return style.render(axes, f"roofline-{device.backend}-{precision}", CAPTION)


def _draw_leaders(axes: Axes, points: Sequence[Point], places: Sequence[Point]) -> None:
    moved = [(point, place) for point, place in zip(points, places, strict=True) if point != place]
    for index, (point, place) in enumerate(moved):
        label = None if index else "Marker moved right, to be seen"
        look = {"color": style.INK, "linewidth": 0.7, "marker": "|", "markersize": 4, "label": label}
        axes.plot(*zip(point, place, strict=True), **look)


def _roof_at(chart: Chart, intensity: float) -> float:
    return min(intensity * chart.bandwidth_gbs, chart.peak_gflops or float("inf"))


def _ridge(chart: Chart) -> list[float]:
    """The intensity at which the roof turns flat, if it does."""
    return [chart.peak_gflops / chart.bandwidth_gbs] if chart.peak_gflops else []


def _limits(chart: Chart, points: Sequence[Point]) -> tuple[tuple[float, float], tuple[float, float]]:
    intensities = [x for x, _ in points] + _ridge(chart)
    left, right = min(intensities) / MARGIN, max(intensities) * MARGIN
    speeds = [_roof_at(chart, left), _roof_at(chart, right), *(y for _, y in points)]
    return (left, right), (min(speeds) / MARGIN, max(speeds) * MARGIN)


def _draw_roof(axes: Axes, chart: Chart, points: Sequence[Point]) -> None:
    (left, right), (floor, top) = _limits(chart, points)
    corners = [left, *_ridge(chart), right]
    roof = [_roof_at(chart, x) for x in corners]
    peak = f", {as_text(chart.peak_gflops)} GFLOP/s" if chart.peak_gflops else ""
    axes.plot(
        corners, roof, color=style.INK, linewidth=2, label=f"Roof: {as_text(chart.bandwidth_gbs)} GB/s{peak}"
    )
    axes.fill_between(corners, floor, roof, color=style.BLUE, alpha=0.06, linewidth=0)
    axes.set(xlim=(left, right), ylim=(floor, top))
