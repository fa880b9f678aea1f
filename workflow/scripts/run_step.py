"""Runs any step. Its class names the function that does the work."""

from lorelab.pipeline.job import run_job

run_job(snakemake.params.step)
