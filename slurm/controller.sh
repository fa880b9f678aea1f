#!/bin/bash
#SBATCH --job-name=lorelab --output=lorelab-%j.log
#SBATCH --time=4:00:00 --cpus-per-task=2 --mem=4G
#SBATCH --signal=B:USR1@120 --requeue

# The controller as a job:  sbatch slurm/controller.sh --configfile my.yaml
# Before its time is up it queues a successor, which takes over the jobs that are under way.
# An option that own_options does not name belongs in an #SBATCH line above.

arguments=("$@")
lorelab run "${arguments[@]}" --profile slurm --verbose &
controller=$!

own_options() {
    local job pair value
    job=$(scontrol --oneliner show job "$SLURM_JOB_ID")
    for pair in Account:account Partition:partition QOS:qos Reservation:reservation \
        Features:constraint TimeLimit:time CPUs/Task:cpus-per-task MinMemoryNode:mem; do
        value=$(grep -o " ${pair%:*}=[^ ]*" <<<"$job" | head -n 1 | cut -d = -f 2-)
        if [ -n "$value" ] && [ "$value" != "(null)" ]; then echo "--${pair#*:}=$value"; fi
    done
}

hand_over() {
    mapfile -t options < <(own_options)
    until sbatch --dependency="afterany:$SLURM_JOB_ID" "${options[@]}" slurm/controller.sh "${arguments[@]}"; do
        echo "No successor is queued yet. If this job ends first, submit slurm/controller.sh again."
        sleep 10
    done
    # Asked politely, Snakemake would wait for its jobs or cancel them.
    kill -KILL "$controller"
    exit 0
}
trap hand_over USR1
wait "$controller"
