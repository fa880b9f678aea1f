# The profile of `snakemake --profile slurm`. docs/cluster.md explains it.
# Try it with: lorelab doctor --profile slurm

# Your cluster. Without an account or a partition, SLURM takes your default one.
# lorelab-account: my-project
# lorelab-partition: cpu
# lorelab-gpu-partition: gpu
# lorelab-gpu-type: a100
# Anything else, for jobs without a GPU and with one:
# lorelab-sbatch: --qos=normal
# lorelab-gpu-sbatch: --qos=gpu --constraint=ib --gres=gpu:a100-80gb:{gpus}
# lorelab-setup: module load gcc
# lorelab-gpu-setup: module load gcc cuda
lorelab-time-limit: 4h  # the longest job; longer runs go on in further jobs
lorelab-gpus: 1  # for each pre-training run; 0 on a cluster without GPUs
lorelab-cpus: 4  # for each GPU
jobs: 300  # steps that are queued or running at once; short ones share a job

executor: lorelab
local-cores: 2  # for downloads and tables
latency-wait: 60
seconds-between-status-checks: 10  # at first; the pause grows to a minute while nothing happens
