#!/bin/bash
# One job on GPU nodes: sbatch gpu.sbatch CASE.ini FOLDER [OPTION...]
# Ask for as many tasks on a node as it has GPUs. Each rank takes the GPU of its number on the node.
#SBATCH --job-name=ninefold
#SBATCH --nodes=2
#SBATCH --gpus-per-node=4
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --hint=nomultithread
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@300
set -eu

# With exec, Slurm's warning goes to mpirun, which passes it on: the ranks write a checkpoint and exit 75.
exec mpirun --map-by "slot:PE=${SLURM_CPUS_PER_TASK:-1}" --bind-to core \
    "${NINEFOLD:-ninefold}" run "${1:?name a case file}" --output "${2:?name an output folder}" --resume \
    --backend cuda "${@:3}"
