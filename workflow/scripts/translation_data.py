from lorelab.experiment.job import run_job
from lorelab.translation.pairs import select_pairs

run_job(snakemake.params.step, select_pairs)
