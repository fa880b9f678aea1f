from lorelab.experiment.job import run_job
from lorelab.data.download_step import fetch

run_job(snakemake.params.step, fetch)
