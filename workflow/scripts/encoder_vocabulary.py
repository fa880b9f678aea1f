from lorelab.encoder.vocabulary import build_vocabulary
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, build_vocabulary)
