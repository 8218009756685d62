"""The manual page and the bash completion say what --help says."""

import subprocess

import pytest
from harness import PROGRAM, REPOSITORY, environment, run_json

COMPLETE = """
source "$1"; shift
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_ninefold "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]}"
"""


def complete(*words, program=PROGRAM):
    line = ["bash", "-c", COMPLETE, "bash", REPOSITORY / "cmake" / "completion.bash", program, *words]
    return subprocess.run(line, capture_output=True, text=True, env=environment(), check=True).stdout.split()


@pytest.fixture(scope="module")
def options():
    """Those of each command."""
    commands = [row["command"] for row in run_json("--help")["results"]]
    return {command: run_json(command, "--help")["results"] for command in commands}


def test_completes_commands_and_options(options):
    assert complete("") == list(options)
    for command, rows in options.items():
        assert complete(command, "--") == [f"--{row['option']}" for row in rows]


def test_completes_values(options):
    (pattern,) = (row for row in options["run"] if row["option"] == "pattern")
    assert complete("run", "--pattern", "") == pattern["choices"]
    assert complete("run", "--pattern", "bl") == ["blocked"]


def test_leaves_file_names_to_bash():
    assert complete("run", "") == complete("run", "--output", "") == []


def test_completes_for_the_scripts():
    assert complete("", program=PROGRAM.with_name("ninefold-scale")) == ["strong", "weak", "collect"]
    pytest.importorskip("matplotlib")
    assert complete("--ou", program=PROGRAM.with_name("ninefold-report")) == ["--output"]


def test_manual_has_every_option_of_every_command(options, tmp_path):
    page = tmp_path / "ninefold.1"
    line = ["sh", REPOSITORY / "cmake" / "make-manual.sh", PROGRAM, "1.0", page]
    subprocess.run(line, env=environment(), check=True)
    sections = dict(part.split("\n", 1) for part in page.read_text().replace("\\-", "-").split(".SH ")[1:])
    for command, rows in options.items():
        for row in rows:
            assert f".TP\n.B --{row['option']}" in sections[f"NINEFOLD {command.upper()}"]
