"""What `ninefold micro` found: a figure for each experiment and back end, and the claims that it tested."""

from collections.abc import Sequence

from ninefold_tools.program import Json
from ninefold_tools.report import style
from ninefold_tools.report.content import Block, Picture, as_text, records_table
from ninefold_tools.report.sources import Source
from ninefold_tools.report.timing import group_by

WHERE = {"experiment": "Experiment", "backend": "Back end"}
CLAIM_COLUMNS = WHERE | {"claim": "Claim", "holds": "Holds here", "evidence": "Evidence"}
RESULT_COLUMNS = WHERE | {
    "variant": "Variant",
    "seconds": "Seconds",
    "gbs": "GB/s",
    "gflops": "GFLOP/s",
    "intensity": "flop/byte",
    "predicted_ratio": "Predicted ratio",
    "measured_ratio": "Measured ratio",
    "verified": "Verified",
}


def micro_blocks(source: Source) -> list[Block]:
    document = source.document
    experiments = document.get("experiments", [])
    lessons = {(found["experiment"], found["backend"]): found.get("lesson") or "" for found in experiments}
    timed = (result for result in document["results"] if result.get("measured_ratio"))
    groups = group_by(timed, lambda result: (result["experiment"], result["backend"]))
    claims = [found | claim for found in experiments for claim in found["claims"]]

    blocks: list[Block] = []
    if failed := [result for result in document["results"] if not result["verified"]]:
        blocks.append(f"FAILED: {len(failed)} kernels gave a wrong result.")
    return [
        *blocks,
        *(_draw(results, lessons.get(key, "")) for key, results in groups.items()),
        records_table("The claims", claims, CLAIM_COLUMNS),
        records_table("Skipped", document.get("skipped", []), WHERE | {"reason": "Reason"}),
        records_table("All results", document["results"], RESULT_COLUMNS, folded=True),
    ]


def _rate(result: Json) -> str:
    if result.get("gbs"):
        return f"{as_text(result['gbs'])} GB/s"
    return f"{as_text(result['gflops'])} GFLOP/s" if result.get("gflops") else ""


def _draw(results: Sequence[Json], lesson: str) -> Picture:
    experiment, backend = results[0]["experiment"], results[0]["backend"]
    names = [style.literal(result["variant"], limit=34) for result in results]
    axes = style.new_bar_axes(f"{experiment}, on {backend}", "Time over the first of its group", names)
    axes.grid(axis="y", visible=True)
    rows = range(len(results))

    axes.plot([result["measured_ratio"] for result in results], rows, "o", color=style.BLUE, label="Measured")
    predicted = [result.get("predicted_ratio") or float("nan") for result in results]
    if any(result.get("predicted_ratio") for result in results):
        axes.plot(predicted, rows, "|", color=style.RED, markersize=13, markeredgewidth=2, label="Predicted")
    rates = axes.secondary_yaxis("right")
    rates.set_yticks(rows, [_rate(result) for result in results], size=9.5)
    rates.tick_params(length=0)
    rates.spines["right"].set_visible(False)

    axes.set_xscale("log", base=2)
    left, right = axes.get_xlim()
    axes.set_xlim(min(left, 0.45), max(right, 2.2))
    axes.xaxis.get_major_locator().set_params(numticks=5)
    axes.xaxis.set_major_formatter(lambda ratio, _: f"{ratio:,.0f}" if ratio >= 1 else f"1/{1 / ratio:,.0f}")
    style.legend_below(axes)
    return style.render(axes, f"micro-{experiment}-{backend}", lesson or f"The experiment {experiment}.")
