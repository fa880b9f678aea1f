from lorelab.experiment.job import run_job
from lorelab.translation.vocabulary import build_vocabulary

run_job(snakemake.params.step, build_vocabulary)
