from lorelab.encoder.scores import score_majority
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, score_majority)
