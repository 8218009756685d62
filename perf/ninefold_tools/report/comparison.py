"""What `ninefold compare` found: bars with intervals, and a table."""

from ninefold_tools.report import style
from ninefold_tools.report.content import Block, Picture, as_text, records_table
from ninefold_tools.report.sources import Source
from ninefold_tools.report.timing import timings_of

VERDICT_COLOURS = {
    "baseline": style.GREY,
    "faster": style.BLUE,
    "slower": style.ORANGE,
    "no difference": "#bbbbbb",
}
COLUMNS = {
    "mlups.median": "MLUPS",
    "mlups.low": "Low",
    "mlups.high": "High",
    "speedup.median": "Speed-up",
    "roof_share": "Share of own roof",
    "verdict": "Verdict",
    "state_hash": "State hash",
}


def comparison_blocks(source: Source) -> list[Block]:
    document = source.document
    varied = {f"settings.{key}": key for key in document["results"][0]["settings"]}
    blocks: list[Block] = []
    if fixed := document.get("fixed"):
        blocks.append(
            "Held fixed: " + ", ".join(f"{key} {value}" for key, value in fixed.items() if value) + "."
        )
    if document.get("hashes_agree") is False:
        blocks.append("FAILED: settings that must give the same state hash do not.")
    if document.get("status") == "stopped":
        blocks.append("The comparison was interrupted. These are the repeats that it had finished.")
    if timings_of(source):
        blocks.append(_bars(source))
    blocks.append(records_table("Results", document["results"], varied | COLUMNS))
    blocks.append(records_table("Could not run", document.get("skipped", []), varied | {"reason": "Reason"}))
    return blocks


def _bars(source: Source) -> Picture:
    timings = timings_of(source)
    verdicts = [str(result["verdict"]) for result in source.document["results"] if result["mlups"]["median"]]
    names = [style.literal(", ".join(timing.settings.values()), limit=30) for timing in timings]
    title = f"{timings[0].case or source.name} by {', '.join(timings[0].settings)}"
    axes = style.new_bar_axes(title, "Speed (MLUPS)", names)

    axes.barh(
        range(len(timings)),
        [timing.mlups for timing in timings],
        xerr=[
            [timing.mlups - timing.low for timing in timings],
            [timing.high - timing.mlups for timing in timings],
        ],
        color=[VERDICT_COLOURS.get(verdict, style.GREY) for verdict in verdicts],
        height=0.7,
        capsize=3,
    )
    labels = [
        style.literal(f"{as_text(timing.mlups)}, {verdict}")
        for timing, verdict in zip(timings, verdicts, strict=True)
    ]
    style.label_bars(axes, [timing.high for timing in timings], labels, reach=0.62)
    caption = "Median speed of each setting, with its confidence interval, and the verdict against the first."
    return style.render(axes, f"comparison-{source.name}", caption)
