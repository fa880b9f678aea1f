"""The workflow's download step."""

from lorelab.data.download import download
from lorelab.experiment.records import Facts
from lorelab.experiment.sources import Download


def fetch(step: Download) -> Facts:
    return {"sha256": download(step.dataset, step.folder)}
