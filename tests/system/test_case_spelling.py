"""Case files as people save them, and the limits on their size."""

import re
import resource
from pathlib import Path

import pytest
from harness import LEAN, cavity, run, run_json, write_case

PLAIN = """\
[grid]
nx = 20
ny = 12
[fluid]
collision = trt
viscosity = 0.125
force_x = 1e-5
[obstacle.wedge]
shape = polygon
file = wedge.dat
[run]
steps = 10
"""

SPELLINGS = {
    "crlf": PLAIN.replace("\n", "\r\n").encode(),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian without a mark": PLAIN.encode("utf-16-be"),
    "windows-1252": PLAIN.replace("wedge.dat", "coin é.dat # à droite").encode("cp1252"),
    "indented with tabs": re.sub("(?m)^", "\t", PLAIN).replace(" ", "\t").encode(),
    "comments": PLAIN.replace("]\n", "] # a [note]\n")
    .replace("0\n", "0;x\n")
    .replace("t\n", "t # x\n")
    .encode(),
    "quoted": re.sub("= (.*)", r'= "\1" ; "x"', PLAIN).encode(),
    "capitals": PLAIN.upper().replace("WEDGE.DAT", "wedge.dat").encode(),
    "colons and no final newline": PLAIN.replace(" =", ":").rstrip().encode(),
    "long lines": PLAIN.replace("= wedge", " " * 900 + "= " + "./" * 500 + "wedge")
    .replace("[run]", "#" + "nx = 1 " * 20000 + "\n[run]")
    .encode(),
    "numbers": PLAIN.replace("20", "2e1").replace("= 10", "= 1_0").replace("0.125", "1/8").encode(),
}


def state_hash(content, folder):
    folder = Path(folder)
    folder.mkdir()
    for name in ("wedge.dat", "coin é.dat"):
        (folder / name).write_text("4 3\n12 3\n12 8\n")
    (folder / "case.ini").write_bytes(content)
    german = {"LC_ALL": "de_DE.UTF-8"}
    return run_json("run", folder / "case.ini", "--output", "none", *LEAN, env=german)["state_hash"]


def test_every_spelling_gives_the_same_result():
    expected = state_hash(PLAIN.encode(), "plain")
    assert state_hash(PLAIN.replace("0.125", "0.126").encode(), "other") != expected
    hashes = {name: state_hash(content, f"café {name}") for name, content in SPELLINGS.items()}
    assert hashes == dict.fromkeys(SPELLINGS, expected)


def test_all_mistakes_are_reported_once_by_several_ranks():
    Path("case.ini").write_text(PLAIN.replace("0.125", "0,125").replace("force_x", "forcex"))
    message = run("run", "case.ini", ranks=2, status=2).stderr
    for expected in ("case.ini:6: fluid.viscosity", "case.ini:7: unknown key", "case.ini:10: cannot open"):
        assert message.count(expected) == 1
    assert not Path("out").exists()


def test_a_path_on_the_command_line_may_start_from_the_working_directory():
    Path("cases").mkdir()
    Path("mask.txt").write_text("10\n00\n")
    case = write_case("cases/case.ini", cavity(4, 4) | {"obstacle.a": {"shape": "image", "file": "x.png"}})
    assert run_json("check", case, "--set", "obstacle.a.file=mask.txt")["grid"]["fluid_cells"] == 12


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def write_oversized(what):
    case = write_case("case.ini", cavity())
    additions = {
        "obstacles": lambda: "".join(
            f"[obstacle.{i}]\nshape=circle\nx=1\ny=1\nradius=1\n" for i in range(200_001)
        ),
        "points": lambda: "[obstacle.a]\nshape = polygon\nfile = many.dat\n",
        "pixels": lambda: "[obstacle.a]\nshape = image\nfile = huge.pgm\n",
        "bytes": lambda: "#" * (32 << 20),
    }
    Path("many.dat").write_text("0 1\n1 0\n" * 500_001)
    Path("huge.pgm").write_text("P5 100000 100000 255\n")
    case.write_text(case.read_text() + additions[what]())
    return case


@pytest.mark.parametrize("what", ["obstacles", "points", "pixels", "bytes"])
def test_input_past_a_limit_is_refused_in_little_memory(what):
    starts_in_little_memory = (
        run("--version", status=None, preexec_fn=limit_memory).status == 0
    )  # not under ASan
    result = run(
        "check", write_oversized(what), status=2, preexec_fn=limit_memory if starts_in_little_memory else None
    )
    assert result.stderr.count("the limit of") == 1
