"""Times lbmpy and Ninefold in turn on this machine, and checks that they compute the same flow."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]

# Loading an OpenMP kernel pins this thread to one core, and a child would inherit that.
ALL_CORES = os.sched_getaffinity(0)

try:
    import h5py
    from lbmpy_peer import VERSION, Peer, Setup
except ImportError as missing:
    sys.exit(f"{missing}. Install the peers with: pip install -r {REPOSITORY}/perf/peers/requirements.txt")

OMEGA = 1.6
TOLERANCE = 1e-10
PRECISIONS = ("fp32", "fp64")
DEFAULT_RACES = {
    "cuda": ["periodic:8192", "cavity:8192", "porous:8192", "cavity:1024", "cavity:256"],
    "openmp": ["cavity:4096"],
}


@dataclass
class Result:
    case: str
    size: int
    precision: str
    variant: dict[str, Any]
    roofline: dict[str, Any]
    ninefold_mlups: list[float]
    lbmpy_mlups: list[float]

    def line(self) -> str:
        ours, theirs = statistics.median(self.ninefold_mlups), statistics.median(self.lbmpy_mlups)
        return (
            f"{self.case:9}{self.size:6}  {self.precision}  depth {self.variant['depth']:<3}"
            f"Ninefold {ours:9,.0f}   lbmpy {theirs:8,.0f} MLUPS   ratio {ours / theirs:.2f}"
        )


def run_ninefold(options: argparse.Namespace, case: str, size: int, steps: int, *more: str) -> Any:
    command: list[str | Path] = ["taskset", "--cpu-list", ",".join(map(str, ALL_CORES))]
    command += [options.ninefold, "run", REPOSITORY / "inputs" / f"bench_{case}.ini", "--json"]
    command += ["--backend", options.backend, "--size", f"{size}x{size}", "--steps", str(steps)]
    command += ["--set", f"fluid.omega={OMEGA}", *more]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode != 0:
        sys.exit(finished.stderr)
    return json.loads(finished.stdout)


def field_difference(options: argparse.Namespace) -> float:
    """The largest difference in density or velocity between the two codes' Taylor-Green vortices."""
    size, steps = 64, 500
    with tempfile.TemporaryDirectory() as folder:
        output = ["--output", folder, "--bandwidth", "off", "--set", "output.fields=yes"]
        run_ninefold(options, "periodic", size, steps, *output, "--set", f"output.fields_every={steps}")
        first, last = (h5py.File(Path(folder) / f"fields_{step:09}.h5") for step in (0, steps))
        with first, last:
            peer = Peer(Setup("openmp", "fp64", size, OMEGA), "pull")
            density, velocity = peer.evolve(first["density"][...], first["velocity"][...], steps)
            errors = (density - last["density"][...], velocity - last["velocity"][..., :2])
    return max(float(abs(error).max()) for error in errors)


def fastest_peer(setup: Setup, seconds: float) -> Peer:
    return max((Peer(setup, pattern) for pattern in ("pull", "aa")), key=lambda peer: peer.mlups(seconds))


def race(options: argparse.Namespace, case: str, peer: Peer) -> Result:
    """Only runs of Ninefold that step for long enough count. The first also measures the roofline."""
    size, precision = peer.setup.size, peer.setup.precision
    result = Result(case, size, precision, {}, {}, [], [])
    expected_mlups = 6 * peer.mlups(options.seconds / 20)
    while len(result.ninefold_mlups) < options.repeats:
        steps = int(1.1e6 * options.seconds * expected_mlups / size**2) + 1
        bandwidth = "off" if result.roofline else "measure"
        more = ["--precision", precision, "--output", "none", "--bandwidth", bandwidth]
        summary = run_ninefold(options, case, size, steps, *more)
        expected_mlups = summary["mlups"]
        if summary["seconds"]["kernel"] + summary["seconds"]["halo"] < options.seconds:
            continue
        if not result.roofline:
            result.variant, result.roofline = summary["variant"], summary["roofline"]
        result.ninefold_mlups.append(summary["mlups"])
        result.lbmpy_mlups.append(peer.mlups(options.seconds / 10))
    return result


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "races", nargs="*", metavar="CASE:SIZE", help="such as cavity:4096, for bench_cavity.ini"
    )
    parser.add_argument("--backend", choices=list(DEFAULT_RACES), default="openmp")
    parser.add_argument("--precision", choices=PRECISIONS, help="by default both")
    parser.add_argument("--repeats", type=int, default=5, help="runs behind each median")
    parser.add_argument("--seconds", type=float, default=1, help="the least stepping time of a Ninefold run")
    parser.add_argument("--ninefold", type=Path, default=REPOSITORY / "build" / "ninefold")
    parser.add_argument("--save", type=Path, metavar="FILE.json", help="keep every measurement")
    options = parser.parse_args()
    if not options.ninefold.is_file():
        parser.error(f"{options.ninefold} is not there: build it, or name it with --ninefold")
    if options.repeats < 1 or options.seconds <= 0:
        parser.error("--repeats and --seconds must be above zero")
    for entry in options.races:
        if not entry.partition(":")[2].isdigit():
            parser.error(f"{entry} is not CASE:SIZE, such as cavity:4096")
    return options


def main() -> int:
    options = parse_options()
    difference = field_difference(options)
    print(f"Taylor-Green fields differ by {difference:.1e}; the limit is {TOLERANCE:.0e}", flush=True)
    record: dict[str, Any] = {"schema": 1, "lbmpy": VERSION, "field_difference": difference, "results": []}
    for precision in [options.precision] if options.precision else PRECISIONS:
        peer = None
        for entry in options.races or DEFAULT_RACES[options.backend]:
            case, _, size = entry.partition(":")
            setup = Setup(options.backend, precision, int(size), OMEGA)
            if peer is None or peer.setup != setup:
                peer = fastest_peer(setup, options.seconds / 10)
            result = race(options, case, peer)
            print(result.line(), flush=True)
            record["results"].append({**asdict(result), "lbmpy_pattern": peer.pattern})
            if options.save:
                options.save.write_text(json.dumps(record, indent=1) + "\n")
    return 0 if difference <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
