from lorelab.experiment.job import run_job
from lorelab.report.summaries import write_figure

run_job(snakemake.params.step, write_figure)
