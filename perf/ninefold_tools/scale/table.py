"""A study's results, for a person."""

from ninefold_tools.program import Json

HEADINGS = ("Ranks", "Process grid", "Grid", "MLUPS", "Speed-up", "Efficiency", "Model", "Error", "")


def format_study(document: Json) -> str:
    rows = [HEADINGS, *map(_row, document["results"])]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [_title(document), ""]
    lines += ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]
    lines.append("")
    for name, link in document["links"].items():
        if link:
            place = "Within a node" if name == "node" else "Between nodes"
            lines.append(f"{place}: {link['latency_seconds'] * 1e6:.3g} us, {link['bandwidth_gbs']:.3g} GB/s")
    return "\n".join(lines).rstrip()


def _title(document: Json) -> str:
    variant = document["variant"]
    how = " ".join(variant[key] for key in ("backend", "layout", "pattern", "precision"))
    return (
        f"{document['mode'].capitalize()} scaling of {document['case']}: {how}; "
        f"threads per rank: {document['threads']}; ranks per node: {document['ranks_per_node']}"
    )


def _row(result: Json) -> tuple[str, ...]:
    model = result["model"] if result["model"] and result["model"]["error"] is not None else None
    return (
        str(result["ranks"]),
        "{} x {}".format(*result["process_grid"]),
        "{nx} x {ny}".format(**result["grid"]),
        f"{result['mlups']:,.1f}",
        f"{result['speedup']:.2f}",
        f"{result['efficiency']:.0%}",
        f"{model['mlups']:,.1f}" if model else "",
        f"{model['error']:+.0%}" if model else "",
        "predicted" if result["predicted"] else "measured",
    )
