from lorelab.experiment.job import run_job
from lorelab.translation.statistics import describe_corpus

run_job(snakemake.params.step, describe_corpus)
