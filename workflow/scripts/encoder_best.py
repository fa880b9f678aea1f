from lorelab.encoder.best_model import keep_best
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, keep_best)
