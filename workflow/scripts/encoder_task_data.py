from lorelab.encoder.examples import select_examples
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, select_examples)
