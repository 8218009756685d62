"""All that one run left behind."""

from pathlib import Path

from ninefold_tools.program import Json
from ninefold_tools.report.content import Block, Table, as_text, flatten, records_table
from ninefold_tools.report.flow import animation, flow_pictures, saved_picture
from ninefold_tools.report.history import monitor_pictures, perf_pictures
from ninefold_tools.report.sources import Source, optional

QUANTITIES = ("speed", "vorticity")
FORCE_COLUMNS = {
    "name": "Obstacle",
    "fx": "fx",
    "fy": "fy",
    "cd": "Drag",
    "cl": "Lift",
    "strouhal": "Strouhal",
}


def run_blocks(source: Source) -> list[Block]:
    summary = source.document
    blocks: list[Block] = []
    if summary:
        blocks += [_headline(summary), *(f"Warning: {text}" for text in summary.get("warnings", []))]
    elif source.folder:
        blocks.append("This run has no summary: it is still going, or it was killed.")

    if source.fields and source.folder:
        with optional(source.fields):
            blocks += flow_pictures(source.fields, source.name)
    elif source.fields:
        blocks += flow_pictures(source.fields, source.name)
    if source.folder:
        blocks += _folder_pictures(source.folder, source.name, has_fields=source.fields is not None)

    forces = [{"name": name} | force for name, force in (summary.get("forces") or {}).items()]
    details = list(flatten({key: value for key, value in summary.items() if key != "environment"}))
    blocks.append(records_table("Forces at the last step", forces, FORCE_COLUMNS))
    blocks.append(Table("The whole summary", ("Key", "Value"), details, folded=True))
    return blocks


def _headline(summary: Json) -> str:
    variant, grid, roofline = summary["variant"], summary["grid"], summary.get("roofline") or {}
    text = (
        f"{summary['status'].capitalize()} at step {summary['step']:,} "
        f"on {grid['nx']} \N{MULTIPLICATION SIGN} {grid['ny']} cells: {as_text(summary['mlups'])} MLUPS with "
        + " ".join(variant[key] for key in ("backend", "layout", "pattern", "precision"))
        + "."
    )
    if roofline.get("ratio"):
        text += f" That is {roofline['ratio']:.2f} times the one-step roofline."
    if roofline.get("bound"):
        text += f" It is {roofline['bound']}-bound."
    return text


def _folder_pictures(folder: Path, name: str, has_fields: bool) -> list[Block]:
    blocks: list[Block] = []
    for quantity in QUANTITIES:
        frames = sorted(folder.glob(f"{quantity}_*[0-9].png"))
        last = folder / f"{quantity}.png"
        with optional(folder / f"{quantity}*.png"):
            if len(frames) > 1:
                blocks.append(animation(frames, f"{name}-{quantity}"))
            if not has_fields and last.exists():
                blocks.append(saved_picture(last, name))
    with optional(folder / "monitor.csv"):
        blocks += monitor_pictures(folder, name)
    if (perf := folder / "perf.jsonl").exists():
        with optional(perf):
            blocks += perf_pictures(perf, name)
    return blocks
