from functools import partial

from lorelab.encoder.flair import train_characters
from lorelab.experiment.job import run_job
from lorelab.training.external import Environment

flair = Environment.noted_in(snakemake.params.python)
run_job(snakemake.params.step, partial(train_characters, flair=flair))
