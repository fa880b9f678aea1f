from lorelab.experiment.job import run_job
from lorelab.training.torchrun import on_all_gpus
from lorelab.translation.train import pretrain

run_job(snakemake.params.step, on_all_gpus(pretrain))
