from lorelab.encoder.documents import shuffle_documents
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, shuffle_documents)
