"""Ranks on two nodes, and the job scripts for Slurm."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import INPUTS, LEAN, MPIEXEC, PROGRAM, REPOSITORY, command, finish, run_json, start
from restarts import ENDLESS, assert_same_results, channel, checkpoint_steps, wait_until

CPU = (*LEAN, "--backend", "openmp")
NO_NAMESPACES = 77


@pytest.fixture(autouse=True)
def _needs_open_mpi():
    version = subprocess.run([MPIEXEC, "--version"], capture_output=True, text=True, check=False).stdout
    if "OpenRTE" not in version and "(Open MPI) 4" not in version:
        pytest.skip("these scripts are tested with Open MPI 4")


def test_ranks_in_two_network_namespaces_get_one_ranks_hash():
    case = channel(110, fields_every=50, checkpoint_every=50)
    line = command("run", case, *CPU, "--output", "two", "--json", ranks=4)
    with start([str(REPOSITORY / "perf/benchmarks/two-nodes"), *line]) as process:
        result = finish(process)
    if result.status == NO_NAMESPACES:
        pytest.skip("no right to make network namespaces")
    assert result.status == 0, result.stderr
    assert {rank["host"] for rank in result.json["environment"]["ranks"]} == {"near", "far"}
    assert result.json["state_hash"] == run_json("run", case, *CPU, "--output", "one")["state_hash"]
    assert_same_results("two", "one")


def chain_job(*arguments):
    """Starts the script as Slurm would, with an sbatch that only notes what it is asked."""
    sbatch = Path("bin/sbatch").resolve()
    sbatch.parent.mkdir(exist_ok=True)
    sbatch.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > submitted\n')
    sbatch.chmod(0o755)
    Path("submitted").unlink(missing_ok=True)
    env = {
        "PATH": f"{sbatch.parent}:{os.environ['PATH']}",
        "NINEFOLD": str(PROGRAM),
        "SLURM_JOB_ID": "7",
        "OMPI_MCA_hwloc_base_binding_policy": None,
    }
    return start(["bash", str(INPUTS / "slurm/chain.sbatch"), *map(str, arguments)], env)


def test_the_chain_submits_a_job_after_slurms_warning_and_none_at_the_end():
    arguments = [str(channel(ENDLESS)), "my results", "--set", "run.converge=0", *CPU]
    with chain_job(*arguments) as job:
        wait_until(Path("my results/monitor.csv").exists, job)
        job.send_signal(signal.SIGUSR1)
        assert finish(job).status == 0
    assert Path("submitted").read_text().splitlines()[2:] == arguments

    [step] = checkpoint_steps("my results")
    with chain_job(*arguments, "--steps", step + 5) as job:
        assert finish(job).status == 0
    assert checkpoint_steps("my results") == [step, step + 5]
    assert not Path("submitted").exists()
