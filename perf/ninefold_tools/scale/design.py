"""Fills in what the command line leaves open, by asking `ninefold check`."""

import argparse
import itertools
import json
import subprocess
from pathlib import Path

from ninefold_tools.program import Json, Status, ToolError
from ninefold_tools.scale.options import DEFAULT_PREDICT, PASSED_ON
from ninefold_tools.scale.study import Study


def design_study(arguments: argparse.Namespace, ninefold: Path) -> Study:
    if arguments.batch and not (arguments.ranks and arguments.ranks_per_node):
        raise ToolError("--batch needs --ranks and --ranks-per-node, since the jobs run on other machines")
    options = [word for value in arguments.set for word in ("--set", value)] + _given(arguments, PASSED_ON)
    facts = _check(arguments, options, ninefold)
    backend = facts["variant"]["backend"] if arguments.backend in (None, "auto") else arguments.backend
    if backend == "cuda":
        ranks_per_node = arguments.ranks_per_node or max(arguments.ranks or [1])
    else:
        ranks_per_node = arguments.ranks_per_node or max(facts["threads"] // arguments.threads, 1)
    measured = arguments.ranks or [1, *_doublings(1, ranks_per_node)]
    grid = [facts["grid"]["nx"], facts["grid"]["ny"]]
    wanted = DEFAULT_PREDICT if arguments.predict is None else arguments.predict
    most = min(wanted, max(grid)) if arguments.command == "strong" else wanted
    notes = []
    if arguments.predict and most < wanted:
        notes.append(
            f"--predict {wanted} is cut to {most}: a strong study predicts no more ranks than the grid's "
            "longer side has cells"
        )
    if facts["steps"] == 0:
        raise ToolError("a run of 0 steps has no speed; raise --steps")
    return Study(
        mode=arguments.command,
        case=str(arguments.case.absolute()),
        name=facts["case"],
        options=options,
        backend=backend,
        grid=grid,
        periodic=facts["periodic"],
        overlap=facts["overlap"],
        steps=facts["steps"],
        measured=measured,
        predicted=_doublings(max(measured), most),
        threads=arguments.threads,
        ranks_per_node=ranks_per_node,
        repeats=arguments.repeats,
        notes=notes,
    )


def make_folder(study: Study, wanted: Path | None) -> Path:
    if wanted is not None and wanted.exists() and (wanted.is_file() or any(wanted.iterdir())):
        raise ToolError(f"{wanted} is in use; name another --output, or see its results with `collect`")
    numbered = (Path("out") / f"{study.name}-{study.mode}-{number}" for number in itertools.count(1))
    folder = wanted or next(path for path in numbered if not path.exists())
    (folder / "runs").mkdir(parents=True)
    study.save(folder)
    return folder


def _given(arguments: argparse.Namespace, names: tuple[str, ...]) -> list[str]:
    values = {name: getattr(arguments, name) for name in names}
    return [word for name, value in values.items() if value is not None for word in (f"--{name}", value)]


def _doublings(start: int, end: int) -> list[int]:
    """The powers of two above `start` and below `end`, and then `end`."""
    powers = [1 << exponent for exponent in range(end.bit_length())]
    return sorted({count for count in (*powers, end) if count > start})


def _check(arguments: argparse.Namespace, options: list[str], ninefold: Path) -> Json:
    left_open = ["--ranks", "auto", "--threads", "auto"]
    chosen = _given(arguments, ("size", "steps", "backend"))
    command = [
        str(ninefold),
        "check",
        str(arguments.case.absolute()),
        "--json",
        *options,
        *chosen,
        *left_open,
    ]
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if result.returncode != 0:
        status = Status.BAD_INPUT if result.returncode == Status.BAD_INPUT else Status.SYSTEM
        raise ToolError(result.stderr.strip().removeprefix("ninefold: ").removeprefix("error: "), status)
    facts: Json = json.loads(result.stdout)
    return facts
