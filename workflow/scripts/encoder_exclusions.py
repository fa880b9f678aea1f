from lorelab.encoder.overlap import fix_exclusions
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, fix_exclusions)
