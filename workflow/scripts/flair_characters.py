from functools import partial
from pathlib import Path

from lorelab.encoder.flair import FlairScripts, train_characters
from lorelab.experiment.job import run_job

python = Path(Path(snakemake.params.python).read_text(encoding="utf-8"))
scripts = FlairScripts(python, Path(snakemake.params.scripts))
run_job(snakemake.params.step, partial(train_characters, scripts=scripts))
