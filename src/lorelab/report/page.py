"""`report.html`: one self-contained page, made from whatever has finished."""

import base64
import io
import json
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from lorelab.experiment.due import outdated_steps
from lorelab.experiment.encoder_steps import SampleCorpus, SelectExamples
from lorelab.experiment.leaks import leak_notices
from lorelab.experiment.records import Facts, finished_record
from lorelab.experiment.step import Source, Step
from lorelab.experiment.summary_steps import FigureFiles, Page, Summary, TableFiles
from lorelab.experiment.translation_steps import Evaluate, SelectPairs
from lorelab.files import write_text
from lorelab.report.citations import bibtex
from lorelab.report.figures import figure_of
from lorelab.report.findings import findings
from lorelab.report.methods import methods
from lorelab.report.models import chosen_models
from lorelab.report.tables import table_of

Records = dict[Step, dict[str, Any]]
DATA_STAGES = ("_data", "_corpus", "_vocabulary", "_overlap", "_shuffle")


def write_page(page: Page) -> Facts:
    work = [step for step in page.runs if not step.summarises]
    records = {step: record for step in work if (record := finished_record(step))}
    root, models = Path(page.root), chosen_models(work)
    environment = Environment(
        loader=PackageLoader("lorelab.report", "."), autoescape=True, undefined=StrictUndefined
    )
    html = environment.get_template("page.html").render(
        name=root.name,
        steps=sum(not step.lacks for step in work),
        notices=[*page.notices, *leak_notices(work)],
        findings=findings(work),
        finished=len(records),
        outdated=len(outdated_steps(work)),
        tables={step.name: table_of(step) for step in page.runs if isinstance(step, TableFiles)},
        figures={step.name: embedded(step) for step in page.runs if isinstance(step, FigureFiles)},
        models=models,
        samples=[
            (each, records[each.run]["facts"]["samples"])
            for each in models
            if isinstance(each.run, Evaluate)
        ],
        pairs=facts_by_folder(records, SelectPairs, root),
        corpora=facts_by_folder(records, SampleCorpus, root),
        tasks=facts_by_folder(records, SelectExamples, root),
        data_warnings=warnings_of(records, root, on_data=True),
        run_warnings=warnings_of(records, root, on_data=False),
        sources=sources_of(work),
        methods=methods(work),
        bibtex=bibtex(work, sources_of(work)),
        config=yaml.safe_dump(json.loads(page.config), allow_unicode=True, sort_keys=False),
        dates=sorted(record["finished"][:10] for record in records.values()),
        checksums=checksums_of(sources_of(work)),
        compute=compute_by_stage(records),
        versions=sorted({item for r in records.values() for item in r["versions"].items()}),
    )
    write_text(page.results()[0], html)
    return {}


def facts_by_folder(records: Records, kind: type[Step], root: Path) -> dict[Path, Facts]:
    chosen = (step for step in records if isinstance(step, kind))
    return {step.folder.relative_to(root): records[step]["facts"] for step in chosen}


def warnings_of(records: Records, root: Path, on_data: bool) -> dict[str, list[Path]]:
    """Each warning once, with the steps that gave it."""
    folders: dict[str, list[Path]] = {}
    for step, record in records.items():
        for warning in record["warnings"] if step.stage.endswith(DATA_STAGES) == on_data else ():
            folders.setdefault(warning, []).append(step.folder.relative_to(root))
    return folders


def checksums_of(sources: list[Source[Any]]) -> dict[str, list[str]]:
    """Of what was read. A download's record knows it even where the catalogue does not."""
    found = {}
    for source in sources:
        record = source.download and finished_record(source.download)
        fetched = record["facts"].get("sha256", {}).values() if record else ()
        found[source.name] = list(dict.fromkeys(fetched if source.download else source.checksums))
    return found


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
