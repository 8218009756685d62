"""Reads a run's monitor.csv, joined to the files that a resume with other columns has set aside."""

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path

from ninefold_tools.report.sources import optional, whole_lines

EARLIER_FILE = re.compile(r"monitor_\d+\.csv")
# The solver puts an apostrophe before a name that a spreadsheet would take for a formula.
HEADING = re.compile(r"(?:'(?= *[=+@-]))?(?P<name>.*?)(?: \[(?P<units>[^\[]*)\])?", re.DOTALL)

Rows = dict[int, dict[str, float]]  # by step, and then by heading; an empty cell has no entry


@dataclass(frozen=True)
class Column:
    name: str
    units: str | None
    values: list[float]  # NaN at a step that has none


def read_monitor(folder: Path) -> tuple[list[int], list[Column]]:
    """The steps, and every column that any of the files has."""
    earlier = sorted(path for path in folder.glob("monitor_*.csv") if EARLIER_FILE.fullmatch(path.name))
    parts = [*sorted(filter(None, map(_read_rows, earlier)), key=min), _read_rows(folder / "monitor.csv")]
    rows: Rows = {}
    for part in filter(None, parts):
        # A resume from an older checkpoint supersedes the rows after it.
        first = min(part)
        rows = {step: row for step, row in rows.items() if step <= first}
        rows |= {step: rows.get(step, {}) | row for step, row in part.items()}
    headings = dict.fromkeys(heading for row in rows.values() for heading in row)
    return list(rows), [_column(heading, rows) for heading in headings]


def _read_rows(path: Path) -> Rows:
    """A file that is missing or damaged has none."""
    with optional(path):
        if path.exists() and (lines := whole_lines(path)):
            (_, *headings), *records = csv.reader(lines)
            return {
                int(step): {name: float(cell) for name, cell in zip(headings, cells, strict=True) if cell}
                for step, *cells in records
            }
    return {}


def _column(heading: str, rows: Rows) -> Column:
    parts = HEADING.fullmatch(heading)
    assert parts, "the pattern matches any text"
    return Column(parts["name"], parts["units"], [row.get(heading, math.nan) for row in rows.values()])
