from lorelab.encoder.checkpoints import publish_checkpoint
from lorelab.experiment.job import run_job

run_job(snakemake.params.step, publish_checkpoint)
