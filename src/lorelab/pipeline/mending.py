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
from lorelab.pipeline.pending import is_finished, pending_steps
from lorelab.pipeline.records import (
    FORMAT,
    fingerprints_in,
    is_record_of,
    required_record,
    store_record,
)
from lorelab.pipeline.reuse import REDO, SET_ASIDE, FinishedResults, may_stay
from lorelab.pipeline.step import Step


@dataclass(frozen=True)
class Damage:
    altered: list[Path]
    restorable: dict[Path, bytes]
    """The kept bytes of the record and the results, where they are missing or altered."""


def damage_of(step: Step) -> Damage | None:
    """Compare a step with its kept copy. None means that it has no copy that applies."""
    kept = kept_record(step)
    if not kept or not is_record_of(step, kept) or has_later_record(step, kept):
        return None
    altered = [path for path, listed in listed_files(step).items() if is_altered(path, listed)]
    if step.record.exists() and step.record.read_bytes() != kept_file(step, RECORD):
        altered.append(step.record)
    lost = [p for p in (step.record, *step.kept_files()) if p in altered or not p.exists()]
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
    results = FinishedResults(steps)
    found = [s for s in steps if ((d := damage_of(s)) and d.restorable) or results.twin_of(s)]
    if results.settings:
        pending = pending_steps(steps, restorable=found)
        staying = may_stay(steps, pending, ())
        for step in steps:
            if step in staying and pending.difference(found).isdisjoint(step.upstream):
                found.append(step)
    return found


def mend(steps: Sequence[Step]) -> list[str]:
    """Set altered files aside, restore what was kept, and move trials' results to where they are
    now planned. Return what the user should know."""
    notices, results = [], FinishedResults(steps)
    for step in (step for step in steps if not is_running(step)):
        if damage := damage_of(step):
            notices += undo(step, damage)
        results.move_into_place(step)
        # A folder that is read-only goes without.
        with suppress(OSError):
            if (step.awaits_trials or not damage) and is_finished(step):
                complete_record(step, has_copy=bool(damage))
    return notices


def undo(step: Step, damage: Damage) -> list[str]:
    notices = []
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


def complete_record(step: Step, has_copy: bool) -> None:
    """Add what earlier releases did not store: the kept copy, and the settled fingerprint."""
    record = required_record(step)
    if not {step.fingerprint, step.settled().fingerprint} <= fingerprints_in(record):
        store_record(step, record | {"settings": step.settled().settings()})
    elif not has_copy:
        keep(step, step.record.read_bytes())


def restore_if_winner_stays(step: Step) -> bool:
    """Bring back the step's last result, if changed trials have led to the same values."""
    kept = step.awaits_trials and not (step.folder / REDO).exists() and kept_record(step)
    if not kept or step.fingerprint in fingerprints_in(kept) or not (damage := damage_of(step)):
        return False
    undo(step, damage)
    if stays := is_finished(step) and set(damage.altered) <= set(damage.restorable):
        store_record(step, kept)
    return stays


def set_aside(step: Step, path: Path) -> Path:
    place = step.folder / SET_ASIDE / name_of(step, path)
    while place.exists():
        place = place.with_name(f"{place.name}~")
    place.parent.mkdir(parents=True, exist_ok=True)
    return path.replace(place)
