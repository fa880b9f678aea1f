"""Snakemake finds `--executor lorelab` by this package's name."""

from snakemake_executor_plugin_slurm import common_settings

from lorelab.cluster.executor import Executor
from lorelab.cluster.site import Site as ExecutorSettings

__all__ = ["Executor", "ExecutorSettings", "common_settings"]
