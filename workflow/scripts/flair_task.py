from lorelab.encoder.flair import train_task
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, train_task)
