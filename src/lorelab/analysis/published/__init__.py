"""The two papers' numbers, and which runs may be set beside them.

The CSV files have the digits as printed, errors included. `protocols.json` lists the protocol
of each run of `config/paper.yaml`; `make reference` writes it.
"""

import csv
import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import BaseModel

from lorelab.experiment.datasets import Data
from lorelab.experiment.encoder_config import BertTraining
from lorelab.experiment.encoder_steps import Checkpoint, PretrainBert, TaskRun
from lorelab.experiment.step import Source, Step, digest
from lorelab.experiment.translation_steps import Comet, Evaluate

PAPERS = {"translation": "Tamura et al. (2023)", "encoder": "Urbizu et al. (2023)"}
IRISH_PAIRS = 8112
# Names, seeds, and choices that leave the method as it is.
BESIDE_THE_METHOD = {"folder", "setting", "recipe", "task", "seed"}
BESIDE_THE_METHOD |= {"keep_weights", "precision", "engine"}
ENCODER_NAMES = {"language", "model"}
BERT_RECORDING = {"checkpoints", "validate_every"}


@dataclass(frozen=True)
class Published:
    value: str
    deviation: str
    bound: str
    paper: str

    def __str__(self) -> str:
        return f"{self.bound}{self.value}" + (f" ± {self.deviation}" if self.deviation else "")


def published(
    run: Step, split: str, metric: str | None, table: str = "", **changes: str
) -> Published | None:
    """The paper's number for this run, if the run follows the paper in all but names and seeds.
    Where two tables of the paper disagree, `table` chooses."""
    if not (factors := paper_factors(run)):
        return None
    factors = factors | changes
    study = "translation" if "pair" in factors else "encoder"
    fitting = [
        row
        for row in rows(study)
        if row["split"] == split
        and metric in (None, row["metric"])
        and all(row[name] in ("", value) for name, value in factors.items())
    ]
    row = min(fitting, key=lambda row: row["table"] != table, default=None)
    return Published(row["value"], row["std"], row.get("bound", ""), PAPERS[study]) if row else None


def paper_factors(run: Step) -> dict[str, str] | None:
    return paper_protocols().get(protocol(run))


@cache
def rows(study: str) -> list[dict[str, str]]:
    return list(csv.DictReader(stored(f"{study}.csv").splitlines()))


@cache
def paper_protocols() -> dict[str, dict[str, str]]:
    listed = json.loads(stored("protocols.json"))
    return {key: dict(pair.split("=") for pair in text.split()) for key, text in listed.items()}


def stored(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def list_protocols(paper: Iterable[Step]) -> dict[str, str]:
    """The content of `protocols.json`, from the steps of the paper config."""
    return {
        protocol(step): " ".join(f"{name}={value}" for name, value in factors.items())
        for step in paper
        if (factors := factors_of(step))
    }


def factors_of(step: Step) -> dict[str, Any]:
    match step:
        case Comet():
            return factors_of(step.scored)
        case Evaluate():
            pairs = step.data.selection.train or IRISH_PAIRS
            found = {"pair": "-".join(step.data.languages), "train_pairs": pairs}
            found |= step.trained.factors()
        case Checkpoint() | PretrainBert() | TaskRun():
            found = step.factors()
        case _:
            return {}
    return {k: v for k, v in found.items() if k not in ("seed", "pretrain_seed", "engine")}


@cache
def protocol(step: Step) -> str:
    """Like a fingerprint, without what is beside the method."""
    names = ENCODER_NAMES if isinstance(step, PretrainBert | TaskRun) else set()
    skipped = BESIDE_THE_METHOD | names
    method = {
        field.name: method_of(value)
        for field in fields(step)
        if field.name not in skipped and (value := getattr(step, field.name)) != field.default
    }
    return digest([step.stage, method])[:16]


def method_of(value: Any) -> Any:
    match value:
        case Step():
            return protocol(value)
        case Source(dataset=Data() as data):
            # What needs registration is built by each user, so only its name is known.
            return [data.reading(), value.name if data.access else value.checksums]
        case Source():
            return value.checksums
        case BaseModel():
            recording = BERT_RECORDING if isinstance(value, BertTraining) else set()
            skipped = BESIDE_THE_METHOD | recording
            return value.model_dump(mode="json", exclude_defaults=True, exclude=skipped)
        case tuple():
            return [method_of(item) for item in value]
    return value
