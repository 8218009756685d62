"""Help, options, and bad input: one clear message, the right exit status, and nothing written."""

import re
from pathlib import Path

import pytest
from harness import LEAN, REPOSITORY, cavity, has_gpu, is_sanitized, run, run_json, write_case


def errors(result):
    return [line for line in result.stderr.splitlines() if line.startswith("error: ")]


def commands():
    return [result["command"] for result in run_json("--help")["results"]]


def test_every_command_explains_itself():
    assert {"run", "resume", "check", "variants"} <= set(commands())
    for name in commands():
        text = run(name, "--help").stdout
        assert text.startswith(f"Usage: ninefold {name}")
        assert "--json" in text
    assert run("help", "run").stdout == run("run", "-h").stdout


def test_the_manual_has_every_command_and_option_and_no_others():
    manual = (REPOSITORY / "docs" / "commands.md").read_text()
    options = set()
    for name in commands():
        assert f"`ninefold {name}" in manual
        for result in run_json(name, "--help")["results"]:
            options.add(result["option"])
            assert [choice for choice in result["choices"] if f"`{choice}`" not in manual] == []
    first_cells = " ".join(re.findall(r"^\| (`--.*?) \|", manual, re.MULTILINE))
    assert set(re.findall(r"`--([a-z-]+)", first_cells)) == options


def test_the_version_names_the_commit_and_features():
    assert re.match(r"ninefold \d+\.\d+\.\d+ \(commit \S+\)\nfeatures: openmp mpi", run("--version").stdout)
    assert {"version", "commit", "features", "compilers", "mpi", "hdf5"} <= run_json("--version").keys()


def test_help_is_printed_once_under_mpirun():
    assert run("--help", ranks=2).stdout == run("--help").stdout


def test_a_value_may_follow_an_equals_sign_and_the_last_one_wins():
    case = write_case("case.ini", cavity())
    summary = run(
        "run", "--steps=9", "--size=7x5", "--steps", 3, "--output=none", *LEAN, "--json", "--", case
    ).json
    assert (summary["step"], summary["grid"]["nx"], summary["grid"]["ny"]) == (3, 7, 5)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "no command"),
        ("rnu", "did you mean 'run'"),
        ("zzzzzz", "choose run, resume"),
        ("case.ini", "ninefold run case.ini"),
        ("run --patern aa", "did you mean --pattern"),
        ("run -steps 5", "did you mean --steps"),
        ("run --layout", "auto, soa, aos or aosoa"),
        ("run --output --overwrite", "--output needs a value"),
        ("run --overwrite=yes", "takes no value"),
        ("run a.ini b.ini", "unexpected argument 'b.ini'"),
        ("variants extra", "unexpected argument 'extra'"),
        ("check", "needs CASE.ini"),
        ("run --resume", "--resume needs --output"),
        ("run --resume --overwrite --output out", "only one"),
        ("run --walltime soon", "--walltime soon"),
        ("run --walltime 0", "above zero"),
        ("run --bandwidth -3", "--bandwidth -3"),
        ("run --bandwidth 12,5", "--bandwidth 12,5"),
        ("run --layout sao", "soa"),
        ("run missing.ini", "missing.ini"),
        ("run checkpoint_000000010.h5", "ninefold resume"),
        ("resume missing", "cannot resume from missing"),
        ("resume .", "holds no checkpoint"),
    ],
)
def test_bad_usage_is_one_error_and_one_json_document(words, message):
    result = run(*words.split(), "--json", status=2)
    assert len(errors(result)) == 1
    assert message in result.stderr
    assert message in result.json["error"]
    assert list(Path().iterdir()) == []


BAD_CASES = {
    "unknown key": ({"fluid": {"viscosty": 0.1}}, [], 2, "viscosity"),
    "omega of 2": ({"fluid": {"omega": 2}}, [], 2, "omega"),
    "lone periodic side": ({"boundary.left": {"type": "periodic"}}, [], 2, "periodic"),
    "wrong process grid": ({}, ["--ranks", "5x1"], 2, "ranks"),
    "too large for memory": ({}, ["--size", "900000x900000"], 4, "memory"),
    "no GPU": ({}, ["--backend", "cuda"], 4, "cuda"),
    "no initial file": ({"initial": {"type": "file", "file": "absent.h5"}}, [], 2, "absent.h5"),
}


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.parametrize("name", BAD_CASES)
def test_bad_input_is_refused_once_and_overwrites_nothing(name, ranks):
    sections, options, status, word = BAD_CASES[name]
    if name == "no GPU" and has_gpu():
        pytest.skip("this machine has a GPU")
    earlier = Path("results/summary.json")
    earlier.parent.mkdir()
    earlier.write_text("earlier")
    case = write_case("case.ini", cavity() | sections)

    result = run(
        "run", case, *options, "--output", "results", "--overwrite", *LEAN, ranks=ranks, status=status
    )
    assert len(errors(result)) == 1
    assert word in errors(result)[0].lower()
    assert [path.name for path in Path("results").glob("[!.]*")] == ["summary.json"]
    assert earlier.read_text() == "earlier"


def test_more_ranks_than_cells_is_refused():
    result = run("run", "--size", "2x1", *LEAN, ranks=3, status=2)
    assert len(errors(result)) == 1
    assert "ranks" in errors(result)[0]
    assert not Path("out").exists()


@pytest.mark.parametrize("options", [("--size", "9000x9000"), ("--threads", 500)])
def test_a_limit_on_address_space_is_a_clear_refusal(options):
    if is_sanitized():
        pytest.skip("a sanitizer cannot start under ulimit -v")
    limits = ("prlimit", "--as=2000000000", "--stack=8388608")
    result = run("run", "--backend", "openmp", *options, prefix=limits, status=4)
    assert "ulimit -v" in errors(result)[0]


def test_a_full_standard_output_is_an_error():
    with Path("/dev/full").open("w") as full:
        assert "standard output" in run("variants", "--json", stdout=full, status=4).stderr
