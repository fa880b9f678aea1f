from lorelab.experiment.job import run_job
from lorelab.translation.comet import score_comet

run_job(snakemake.params.step, score_comet)
