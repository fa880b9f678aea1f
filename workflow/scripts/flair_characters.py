from lorelab.encoder.flair import train_characters
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, train_characters)
