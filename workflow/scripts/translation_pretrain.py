from lorelab.experiment.job import run_job
from lorelab.translation.train import pretrain

run_job(snakemake.params.step, pretrain)
