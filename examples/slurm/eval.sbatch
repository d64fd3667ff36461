#!/usr/bin/env bash
# One shard of an evaluation for each task of a job array, each with a store of its own.
#
#   sbatch --array=1-4 --wait eval.sbatch FOLDER TASK DATA [OPTIONS OF reckon eval]
#   reckon runs merge FOLDER/shard-*.db --store all.db
#   reckon eval TASK DATA [THE SAME OPTIONS] --store all.db --replay
#
# Submitting it again resumes. To run only some shards again, set SHARDS to their full number.
# RECKON names the program, if it is not on PATH.
#SBATCH --job-name=reckon
#SBATCH --output=reckon-%A-%a.log
#SBATCH --requeue
set -euo pipefail

folder=$1
shift
shard=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=1-N}
mkdir -p "$folder"
exec "${RECKON:-reckon}" eval "$@" --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" \
    --store "$folder/shard-$shard.db" --out "$folder/shard-$shard.jsonl"
