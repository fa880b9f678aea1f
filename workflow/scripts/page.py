from lorelab.experiment.job import run_job
from lorelab.report.page import write_page

run_job(snakemake.params.step, write_page)
