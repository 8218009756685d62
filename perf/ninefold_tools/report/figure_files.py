"""Writes a report's figures, and removes those that only the report before it had."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from ninefold_tools.program import write_whole
from ninefold_tools.report.content import Picture, Section

LONGEST_FILE_STEM = 80
RECORD_SUFFIX = ".figures"


def write_figures(sections: Sequence[Section], folder: Path) -> list[Path]:
    paths = []
    taken: set[str] = set()
    for picture in (block for section in sections for block in section.blocks if isinstance(block, Picture)):
        stem = base = re.sub(r"[^a-z0-9_]+", "-", picture.name.lower()).strip("-")[-LONGEST_FILE_STEM:]
        repeat = 1
        while stem in taken:
            repeat += 1
            stem = f"{base}-{repeat}"
        taken.add(stem)
        for file_type, data in picture.files.items():
            paths.append(folder / f"{stem}.{file_type}")
            write_whole(paths[-1], data)
    return paths


def remove_stale_figures(page: Path, folder: Path, current: Sequence[Path]) -> None:
    """Each page keeps a record of its figures, since other pages and the user may share the folder."""
    record = page.with_name(f".{page.name}{RECORD_SUFFIX}")
    earlier = _entries(record)
    write_whole(record, "".join(f"{_entry(path)}\n" for path in current).encode())
    stale = earlier.difference(*map(_entries, page.parent.glob(f".*{RECORD_SUFFIX}")))
    names = {entry.partition("  ")[2] for entry in stale}
    for path in folder.glob("*"):
        if path.name in names and path.is_file() and _entry(path) in stale:
            path.unlink()


def _entry(path: Path) -> str:
    """With a checksum, so that a figure which the user has edited is no longer the report's."""
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}"


def _entries(record: Path) -> set[str]:
    return set(record.read_text(errors="replace").splitlines()) if record.is_file() else set()
