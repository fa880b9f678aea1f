from lorelab.experiment.job import run_job
from lorelab.translation.evaluate import evaluate

run_job(snakemake.params.step, evaluate)
