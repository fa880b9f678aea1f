from lorelab.encoder.hub import download_model
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, download_model)
