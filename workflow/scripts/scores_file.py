from lorelab.experiment.job import run_job
from lorelab.report.score_files import write_scores

run_job(snakemake.params.step, write_scores)
