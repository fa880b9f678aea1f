"""Running a tuned step."""

import logging
import shutil
from collections.abc import Callable
from typing import TypeVar

from lorelab.files import link_or_copy
from lorelab.pipeline.pending import lacks_products, lost_model_files
from lorelab.pipeline.records import Facts, required_record
from lorelab.tuning.steps import Tuned

T = TypeVar("T", bound=Tuned)
log = logging.getLogger(__name__)


def run_tuned(step: T, train: Callable[[T], Facts]) -> Facts:
    """Train with the best trial's values. The first seed is that trial, and takes its files."""
    winner, settled = step.winner(), step.settled()
    assert winner
    chosen = {"trial": step.trial_names[step.tried.index(winner)]}
    gone = lacks_products(winner) or lost_model_files(winner)
    if settled.fingerprint != winner.fingerprint or gone:
        return train(settled) | chosen
    shutil.rmtree(step.folder / "model", ignore_errors=True)
    for file in (*winner.folder.glob("[!.]*.*"), *winner.folder.glob("model/*")):
        if file.name not in (winner.record.name, "job.log"):
            link_or_copy(file, step.folder / file.relative_to(winner.folder))
    record = required_record(winner)
    for warning in record["warnings"]:
        log.warning("%s", warning)
    return record["facts"] | chosen
