from lorelab.data.download_step import fetch
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, fetch)
