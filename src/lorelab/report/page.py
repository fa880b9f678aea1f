"""`report.html`: one self-contained page, made from whatever has finished."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from lorelab.experiment.due import outdated_steps
from lorelab.experiment.encoder_steps import SampleCorpus, SelectExamples
from lorelab.experiment.leaks import leak_notices
from lorelab.experiment.records import Facts, finished_record
from lorelab.experiment.step import Source, Step
from lorelab.experiment.summary_steps import FigureFiles, Summary, TableFiles
from lorelab.experiment.translation_steps import Evaluate, SelectPairs
from lorelab.files import write_text
from lorelab.report.models import chosen_models
from lorelab.report.summaries import figure_of, table_of

Records = dict[Step, dict[str, Any]]


def write_page(page: Summary) -> Facts:
    work = [step for step in page.runs if not step.summarises]
    records = {step: record for step in work if (record := finished_record(step))}
    root, models = Path(page.root), chosen_models(work)
    environment = Environment(
        loader=PackageLoader("lorelab.report", "."), autoescape=True, undefined=StrictUndefined
    )
    html = environment.get_template("page.html").render(
        name=root.name,
        steps=len(work),
        finished=len(records),
        outdated=len(outdated_steps(work)),
        tables=[table_of(step) for step in page.runs if isinstance(step, TableFiles)],
        figures=[embedded(step) for step in page.runs if isinstance(step, FigureFiles)],
        models=models,
        samples=[
            (each, records[each.run]["facts"]["samples"])
            for each in models
            if isinstance(each.run, Evaluate)
        ],
        leaks=leak_notices(work),
        pairs=facts_by_folder(records, SelectPairs, root),
        corpora=facts_by_folder(records, SampleCorpus, root),
        tasks=facts_by_folder(records, SelectExamples, root),
        warnings=[
            (step.folder.relative_to(root), warning)
            for step, record in records.items()
            for warning in record["warnings"]
        ],
        sources=sources_of(work),
        compute=compute_by_stage(records),
        versions=sorted({item for r in records.values() for item in r["versions"].items()}),
    )
    write_text(page.results()[0], html)
    return {}


def facts_by_folder(records: Records, kind: type[Step], root: Path) -> dict[Path, Facts]:
    chosen = (step for step in records if isinstance(step, kind))
    return {step.folder.relative_to(root): records[step]["facts"] for step in chosen}


def embedded(step: Summary) -> dict[str, str]:
    figure, caption = figure_of(step)
    image = io.BytesIO()
    figure.savefig(image, format="svg")
    return {"svg": base64.b64encode(image.getvalue()).decode(), "caption": caption}


def sources_of(steps: list[Step]) -> list[Source[Any]]:
    data = [s for step in steps for s in step.sources_read if not isinstance(s.dataset, Path)]
    return list({source.name: source for source in data}.values())


def compute_by_stage(records: Records) -> dict[str, dict[str, Any]]:
    stages: dict[str, dict[str, Any]] = {}
    for step, record in records.items():
        facts = record["facts"]
        stage = stages.setdefault(step.stage, {"jobs": 0, "minutes": 0.0, "hardware": set()})
        stage["jobs"] += 1
        # A resumed job's own time leaves out its earlier parts; its training time has them.
        stage["minutes"] += max(record["seconds"], facts.get("training_seconds", 0)) / 60
        device = facts.get("device", "cpu")
        stage["hardware"].add(record["hardware"]["cpu"] if device == "cpu" else device)
    return stages
