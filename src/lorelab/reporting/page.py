"""`report.html`: one self-contained page, made from whatever has finished."""

import base64
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from lorelab.files import write_text
from lorelab.pipeline.pending import outdated_steps
from lorelab.pipeline.records import Facts, finished_record, recorded_downloads
from lorelab.pipeline.selecting import of_kind
from lorelab.pipeline.step import Source, Step
from lorelab.reporting.citations import bibtex
from lorelab.reporting.methods import TESTS
from lorelab.reporting.steps import FigureFiles, TableFiles
from lorelab.reporting.study import Page, Study

Records = dict[Step, dict[str, Any]]


def write_page(page: Page) -> Facts:
    work = [step for step in page.runs if not step.summarises]
    records = {step: record for step in work if (record := finished_record(step))}
    root, studies, sources = Path(page.root), page.studies, sources_of(work)
    environment = Environment(
        loader=PackageLoader("lorelab.reporting", "."), autoescape=True, undefined=StrictUndefined
    )
    html = environment.get_template("page.html").render(
        name=root.name,
        steps=sum(not step.missing_data for step in work),
        notices=[*page.notices, *(each for study in studies for each in study.notices())],
        findings=[each for study in studies for each in study.findings() if each[1]],
        finished=len(records),
        outdated=len(outdated_steps(work)),
        tables={step.name: step.table() for step in of_kind(page.runs, TableFiles)},
        figures={step.name: embedded(step) for step in of_kind(page.runs, FigureFiles)},
        models=[each for study in studies for each in study.best_models()],
        samples=[each for study in studies for each in study.samples()],
        sizes={
            s.folder.relative_to(root): t for each in studies for s, t in each.data_sizes().items()
        },
        data_warnings=warnings_of(records, root, on_data=True),
        run_warnings=warnings_of(records, root, on_data=False),
        sources=sources,
        methods=methods(studies),
        bibtex=bibtex(work, sources, [study.paper for study in studies]),
        config=yaml.safe_dump(json.loads(page.config), allow_unicode=True, sort_keys=False),
        dates=sorted(record["finished"][:10] for record in records.values()),
        checksums=checksums_of(sources, records),
        compute=compute_by_stage(records),
        versions=sorted({item for r in records.values() for item in r["versions"].items()}),
    )
    write_text(page.results()[0], html)
    return {}


def methods(studies: Sequence[Study]) -> list[str]:
    paragraphs = [each for study in studies for each in study.methods()]
    return sorted(dict.fromkeys(paragraphs), key=lambda paragraph: paragraph == TESTS)


def warnings_of(records: Records, root: Path, on_data: bool) -> dict[str, list[Path]]:
    """Return each warning once, with the steps that gave it."""
    folders: dict[str, list[Path]] = {}
    for step, record in records.items():
        for warning in record["warnings"] if step.prepares_data == on_data else ():
            folders.setdefault(warning, []).append(step.folder.relative_to(root))
    return folders


def checksums_of(sources: list[Source[Any]], records: Records) -> dict[str, list[str]]:
    """List what was read. The records have the checksums that the catalogue lacks."""
    found = {source.name: list(dict.fromkeys(source.checksums)) for source in sources}
    for name, download in ((s.name, s.download) for s in sources if s.download):
        own = finished_record(download)
        noted = [each.get("downloads", {}) for each in records.values()]
        noted += [recorded_downloads(download, own)] if own else []
        found[name] = sorted({c for each in noted for c in each.get(str(download.folder), ())})
    return found


def embedded(step: FigureFiles) -> dict[str, str]:
    image = io.BytesIO()
    step.draw(step.runs).savefig(image, format="svg")
    return {"svg": base64.b64encode(image.getvalue()).decode(), "caption": step.caption}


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
