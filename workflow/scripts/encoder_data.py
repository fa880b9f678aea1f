from lorelab.encoder.documents import sample_corpus
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, sample_corpus)
