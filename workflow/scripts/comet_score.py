from functools import partial

from lorelab.experiment.job import run_job
from lorelab.training.external import Environment
from lorelab.translation.comet import score_comet

comet = Environment.noted_in(snakemake.params.python)
run_job(snakemake.params.step, partial(score_comet, comet=comet))
