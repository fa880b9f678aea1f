from lorelab.experiment.job import run_job
from lorelab.report.figures import write_figure

run_job(snakemake.params.step, write_figure)
