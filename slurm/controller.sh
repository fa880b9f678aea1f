#!/bin/bash
#SBATCH --job-name=lorelab --output=lorelab-%j.log
#SBATCH --time=4:00:00 --cpus-per-task=2 --mem=4G
#SBATCH --signal=B:USR1@120 --requeue

# The controller as a job:  sbatch slurm/controller.sh --configfile my.yaml
# Before its time is up it queues a successor, which takes over the jobs that are under way.

arguments=("$@")
lorelab run "${arguments[@]}" --profile slurm &
controller=$!

hand_over() {
    sbatch --dependency="afterany:$SLURM_JOB_ID" --account="${SLURM_JOB_ACCOUNT:-}" \
        --partition="$SLURM_JOB_PARTITION" slurm/controller.sh "${arguments[@]}"
    # Asked politely, Snakemake would wait for its jobs or cancel them.
    kill -KILL "$controller"
    exit 0
}
trap hand_over USR1
wait "$controller"
