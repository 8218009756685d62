"""Speed-up and efficiency against the rank count, from `ninefold-scale`."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from ninefold_tools.program import Json
from ninefold_tools.report import style
from ninefold_tools.report.content import Block, records_table
from ninefold_tools.report.sources import Source
from ninefold_tools.report.timing import group_by

COLUMNS = {
    "mode": "Scaling",
    "ranks": "Ranks",
    "grid.nx": "nx",
    "grid.ny": "ny",
    "mlups": "MLUPS",
    "speedup": "Speed-up",
    "efficiency": "Efficiency",
    "predicted": "Predicted",
}
CAPTION = "Dashed lines with open markers are a model's prediction, not measurements."


def scaling_blocks(source: Source) -> list[Block]:
    results = source.document["results"]
    counts = sorted({result["ranks"] for result in results})

    speedup = style.new_axes("Speed-up", "Ranks", "Speed over that of the fewest ranks")
    speedup.plot(
        counts, [count / counts[0] for count in counts], color=style.GREY, linewidth=1, label="Ideal"
    )
    _plot(speedup, results, "speedup", scale=1)
    style.use_log_scales(speedup, x_base=2)

    efficiency = style.new_axes("Parallel efficiency", "Ranks", "Efficiency (%)")
    efficiency.axhline(100, color=style.GREY, linewidth=1, label="Ideal")
    _plot(efficiency, results, "efficiency", scale=100)
    efficiency.set_xscale("log", base=2)
    efficiency.set_ylim(0, 1.05 * efficiency.get_ylim()[1])
    style.use_plain_numbers(efficiency.xaxis)

    blocks: list[Block] = []
    for name, axes in (("speedup", speedup), ("efficiency", efficiency)):
        style.legend_below(axes, columns=3)
        blocks.append(style.render(axes, f"scaling-{source.name}-{name}", CAPTION))
    return [*blocks, records_table("Results", results, COLUMNS)]


def _plot(axes: Axes, results: Sequence[Json], key: str, scale: float) -> None:
    for index, (mode, study) in enumerate(group_by(results, lambda result: str(result["mode"])).items()):
        for predicted, line in group_by(study, lambda result: bool(result["predicted"])).items():
            points = sorted((result["ranks"], scale * result[key]) for result in line)
            look = {"linestyle": "--", "markerfacecolor": "white", "zorder": 1.9} if predicted else {}
            label = style.literal(f"{mode.capitalize()}, {'predicted' if predicted else 'measured'}")
            axes.plot(*zip(*points, strict=True), label=label, **style.series(index), **look)
