from lorelab.experiment.job import run_job
from lorelab.translation.corpora import build_corpus

run_job(snakemake.params.step, build_corpus)
