from lorelab.encoder.pretrain import pretrain
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, pretrain)
