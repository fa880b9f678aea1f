from lorelab.encoder.finetune import finetune
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, finetune)
