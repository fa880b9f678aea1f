# The profile of `snakemake --profile slurm`. docs/cluster.md explains it.

# Your cluster. Without an account or a partition, SLURM takes your default one.
# lorelab-account: my-project
# lorelab-partition: cpu
# lorelab-gpu-partition: gpu
# lorelab-gpu-type: a100
lorelab-time-limit: 4h  # the longest job; longer runs go on in further jobs
lorelab-gpus: 1  # for each pre-training run; 0 on a cluster without GPUs
lorelab-cpus: 4  # for each GPU
jobs: 50  # queued or running at once

executor: lorelab
local-cores: 2  # for downloads and tables
latency-wait: 60
seconds-between-status-checks: 1  # at first; the pause grows to a minute while nothing happens
