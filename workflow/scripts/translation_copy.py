from lorelab.experiment.job import run_job
from lorelab.translation.scoring import score_copy

run_job(snakemake.params.step, score_copy)
