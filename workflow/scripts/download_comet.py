from lorelab.experiment.job import run_job
from lorelab.translation.comet import download_comet

run_job(snakemake.params.step, download_comet)
