"""How the workflow tells `lorelab run` what it is about to do."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path

from lorelab.experiment.plan import Plan
from lorelab.files import atomic
from lorelab.pipeline.step import Step

VARIABLE = "LORELAB_ANNOUNCEMENT"


@dataclass(frozen=True)
class Announcement:
    plan: Plan
    due: list[Step]
    notices: list[str]
    on_cluster: bool
    cores: int


def is_watched() -> bool:
    return VARIABLE in os.environ


def announce(announcement: Announcement) -> None:
    with atomic(Path(os.environ[VARIABLE])) as partial:
        partial.write_bytes(pickle.dumps(announcement))
