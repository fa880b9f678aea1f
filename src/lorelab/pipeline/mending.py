"""Undoing damage to finished steps before a run starts, so that none is trained again for it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lorelab.files import atomic
from lorelab.pipeline.attempts import forget_attempt, is_running
from lorelab.pipeline.keeping import (
    RECORD,
    is_altered,
    keep,
    kept_file,
    kept_record,
    listed_files,
    name_of,
)
from lorelab.pipeline.pending import is_finished
from lorelab.pipeline.records import FORMAT
from lorelab.pipeline.step import Step

SET_ASIDE = "set-aside"


@dataclass(frozen=True)
class Damage:
    altered: list[Path]
    restorable: dict[Path, bytes]
    """The kept bytes of the record and the results, where they are missing or altered."""


def damage_of(step: Step) -> Damage | None:
    """Compare a step with its kept copy. None means that it has no copy that applies."""
    kept = kept_record(step)
    if not kept or kept["fingerprint"] != step.fingerprint or has_later_record(step, kept):
        return None
    altered = [path for path, listed in listed_files(step).items() if is_altered(path, listed)]
    if step.record.exists() and step.record.read_bytes() != kept_file(step, RECORD):
        altered.append(step.record)
    lost = [path for path in (step.record, *step.results()) if path in altered or not path.exists()]
    # A summary is made again: its runs may have been redone since its copy was taken.
    copies = {path: kept_file(step, name_of(step, path)) for path in lost if not step.summarises}
    return Damage(altered, {path: copy for path, copy in copies.items() if copy is not None})


def has_later_record(step: Step, kept: dict[str, str]) -> bool:
    """Whether another job's record is there, as after a copy that left hidden files out."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads(step.record.read_bytes())
        return record["finished"] != kept["finished"] or record["format"] > FORMAT
    return False


def restorable_steps(steps: Sequence[Step]) -> list[Step]:
    """List the steps that only look unfinished, until `mend` has run."""
    return [step for step in steps if (damage := damage_of(step)) and damage.restorable]


def mend(steps: Sequence[Step]) -> list[str]:
    """Set altered files aside and restore what was kept. Return what the user should know."""
    notices = []
    for step in (step for step in steps if not is_running(step)):
        if (damage := damage_of(step)) is None:
            # The first release kept no copies. A folder that is read-only goes without.
            with suppress(OSError):
                if is_finished(step):
                    keep(step, step.record.read_bytes())
            continue
        for path in damage.altered:
            place = set_aside(step, path)
            fate = "restored" if path in damage.restorable else "made again if it is needed"
            notices.append(f"{path} is not as it was made, and is {fate}. Yours is now {place}.")
        for path, content in damage.restorable.items():
            with atomic(path) as partial:
                partial.write_bytes(content)
        if missing := [str(path) for path in damage.restorable if path not in damage.altered]:
            forget_attempt(step)
            notices.append(f"Restored {', '.join(missing)}. To redo a step, use --forcerun.")
    return notices


def set_aside(step: Step, path: Path) -> Path:
    place = step.folder / SET_ASIDE / name_of(step, path)
    while place.exists():
        place = place.with_name(f"{place.name}~")
    place.parent.mkdir(parents=True, exist_ok=True)
    return path.replace(place)
