#!/bin/bash
# One job on CPU nodes: sbatch cpu.sbatch CASE.ini FOLDER [OPTION...]
# Give each NUMA domain one task, and the task all of its cores. The same command again continues the run.
#SBATCH --job-name=ninefold
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=32
#SBATCH --hint=nomultithread
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@300
set -eu

# With exec, Slurm's warning goes to mpirun, which passes it on: the ranks write a checkpoint and exit 75.
exec mpirun --map-by "slot:PE=${SLURM_CPUS_PER_TASK:-1}" --bind-to core \
    "${NINEFOLD:-ninefold}" run "${1:?name a case file}" --output "${2:?name an output folder}" --resume "${@:3}"
