from lorelab.experiment.job import run_job
from lorelab.report.tables import write_table

run_job(snakemake.params.step, write_table)
