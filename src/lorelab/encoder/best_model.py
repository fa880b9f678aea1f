"""The model to hand over for a task: that of the run which is best on validation data."""

import json
import logging
import shutil
from dataclasses import replace
from pathlib import Path

from lorelab.encoder.finetune import finetune
from lorelab.encoder.steps import BestModel, Finetune
from lorelab.files import link_or_copy, write_text
from lorelab.pipeline.pending import lost_model_files
from lorelab.pipeline.records import Facts, required_record
from lorelab.stats.scores import best_of, main_score

log = logging.getLogger(__name__)


def keep_best(step: BestModel) -> Facts:
    run = best_of(step.runs)
    assert run
    # A further seed that does not win must not cost another training.
    origin = json.dumps([run.fingerprint, required_record(run)["finished"]], indent=2) + "\n"
    note = step.folder / "origin.json"
    whole = all(path.exists() for path in (note, *step.results(), *step.products()))
    if not whole or lost_model_files(step) or note.read_text() != origin:
        note.unlink(missing_ok=True)
        if not step.trains:
            take_over(run, step.folder)
        else:
            train_again(run, step)
        write_text(note, origin)
    return {"run": str(run.folder), "among": len(step.runs)}


def take_over(run: Finetune, folder: Path) -> None:
    shutil.rmtree(folder / "model", ignore_errors=True)
    files = [*run.folder.glob("model/*"), *run.folder.glob("*.predictions.jsonl"), *run.results()]
    for file in files:
        link_or_copy(file, folder / file.relative_to(run.folder))


def train_again(run: Finetune, step: BestModel) -> None:
    log.info("%s is best, and did not keep its weights. It is trained again.", run.folder)
    settings = run.finetuning.model_copy(update={"keep_weights": True})
    finetune(replace(run, folder=step.folder, finetuning=settings))
    (_, before), (_, now) = main_score(run, "valid"), main_score(step, "valid")
    if now != before:
        log.warning(
            "Trained again, the best run scores %.1f on validation data, and not %.1f. Its card "
            "has the new scores. `finetuning.keep_weights` keeps the very models of the tables.",
            now,
            before,
        )
