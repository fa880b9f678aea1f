from lorelab.encoder.overlap import find_overlap
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, find_overlap)
