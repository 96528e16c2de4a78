#!/bin/sh
# Runs any command of anysize on two nodes of four GPUs, with a rank for each GPU.
# Usage: sbatch examples/slurm.sh maxwell inp
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
# At the signal, maxwell and soup save their state. The next job of maxwell goes on from there, and that of soup
# does with --resume.
#SBATCH --signal=TERM@120

case $1 in spec | image | maxwell | soup) set -- "$@" --progress ;; esac
exec srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit anysize "$@"
