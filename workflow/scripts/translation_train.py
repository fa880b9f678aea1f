from lorelab.experiment.job import run_job
from lorelab.translation.train import train_on_pairs

run_job(snakemake.params.step, train_on_pairs)
