"""What the scripts share: exit statuses, error reporting, and where `ninefold` is."""

import os
import shutil
import sys
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Any, NoReturn

Json = dict[str, Any]

# The version of the JSON documents, which is that of `ninefold`.
SCHEMA = 1


class Status(IntEnum):
    """The exit statuses, which are those of `ninefold`."""

    OK = 0
    CHECK_FAILED = 1
    BAD_INPUT = 2
    SYSTEM = 4
    INTERRUPTED = 130


class ToolError(Exception):
    """A failure that the user can act on. It is printed as one line, with no traceback."""

    def __init__(self, message: str, status: Status = Status.BAD_INPUT) -> None:
        super().__init__(message)
        self.status = status


def find_ninefold() -> Path:
    """The solver beside the launcher that started this script, or else the one on the PATH."""
    found = shutil.which("ninefold", path=os.environ.get("NINEFOLD_BIN")) or shutil.which("ninefold")
    if found is None:
        raise ToolError("cannot find the program ninefold, beside this script or on the PATH", Status.SYSTEM)
    return Path(found)


def write_whole(path: Path, data: bytes) -> None:
    """A full disk leaves the earlier file as it was."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        if partial.is_file():
            partial.unlink()
        raise ToolError(f"cannot write {path}: {error.strerror}", Status.SYSTEM) from error


def run_main(name: str, main: Callable[[], Status]) -> NoReturn:
    """Runs a script's `main`, and turns its failures into a message and an exit status."""
    try:
        status = main()
    except (ToolError, OSError) as error:
        print(f"{name}: error: {error}", file=sys.stderr)
        status = error.status if isinstance(error, ToolError) else Status.SYSTEM
    except KeyboardInterrupt:
        status = Status.INTERRUPTED
    sys.exit(status)
