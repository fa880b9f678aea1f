"""Tasks that came after the corpora were drawn, and whose items were therefore left in them."""

from collections.abc import Iterable

from lorelab.experiment.due import is_finished
from lorelab.experiment.encoder_steps import Exclusions
from lorelab.experiment.step import Step
from lorelab.files import read_json


def leak_notices(steps: Iterable[Step]) -> list[str]:
    notices = []
    for step in steps:
        if not (isinstance(step, Exclusions) and step.overlap):
            continue
        if not (is_finished(step) and is_finished(step.overlap)):
            continue
        excluded = set(read_json(step.excluded))
        for task, keys in read_json(step.overlap.found).items():
            if left := set(keys) - excluded:
                notices.append(
                    f"The task {task} was added or changed after the corpora were drawn, and "
                    f"{len(left):,} of its validation and test passages are still in their text, "
                    "so its scores may be too high. To pre-train again without them, run with: "
                    f"--forcerun {step.record}"
                )
    return notices
