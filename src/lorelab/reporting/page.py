"""`report.html`: one self-contained page, made from whatever has finished."""

import base64
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lorelab.files import write_text
from lorelab.pipeline.attempts import failure_of
from lorelab.pipeline.pending import is_finished, outdated_steps
from lorelab.pipeline.records import Facts, finished_record
from lorelab.pipeline.selecting import of_kind
from lorelab.pipeline.step import Source, Step
from lorelab.reporting.answers import bars
from lorelab.reporting.citations import bibtex
from lorelab.reporting.live import live_curves
from lorelab.reporting.methods import TESTS
from lorelab.reporting.provenance import checksum_lines
from lorelab.reporting.steps import FigureFiles, TableFiles
from lorelab.reporting.study import Page, Study
from lorelab.reporting.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Records = dict[Step, dict[str, Any]]


def write_page(page: Page) -> Facts:
    work = [step for step in page.runs if not step.summarises]
    records = {step: record for step in work if (record := finished_record(step))}
    root, studies, sources = Path(page.root), page.studies, sources_of(work)
    environment = Environment(
        loader=PackageLoader("lorelab.reporting", "."), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["with_code"] = with_code
    advice = [each for study in studies for each in study.next_steps()]
    drawn = [step for step in of_kind(page.runs, FigureFiles) if step.title]
    html = environment.get_template("page.html").render(
        name=root.name,
        steps=sum(not step.missing_data for step in work),
        finished=len(records),
        failures={s.folder: cause for s in work if s not in records and (cause := failure_of(s))},
        notices=[*page.notices, *(each for study in studies for each in study.notices())],
        outdated=len(outdated_steps(work)),
        models={each: bars(each) for study in studies for each in study.best_models()},
        findings=[each for study in studies for each in study.findings() if each[1]],
        advice={text: [s for s, own in advice if own == text] for _, text in advice},
        tables={s: table for s in of_kind(page.runs, TableFiles) if (table := shown_table(s))},
        live=embedded(live_curves([step for step in work if step not in records], root)),
        figures={s: image for s in drawn if (image := embedded(s.draw(s.runs)))},
        samples=[each for study in studies for each in study.samples()],
        sizes={
            s.folder.relative_to(root): t for each in studies for s, t in each.data_sizes().items()
        },
        data_warnings=warnings_of(records, root, on_data=True),
        run_warnings=warnings_of(records, root, on_data=False),
        sources=sources,
        methods=methods(studies),
        bibtex=bibtex(page.runs, sources, [study.paper for study in studies]),
        config=yaml.safe_dump(json.loads(page.config), allow_unicode=True, sort_keys=False),
        dates=sorted(record["finished"][:10] for record in records.values()),
        checksums=list(checksum_lines(sources, records)),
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


def with_code(text: str) -> Markup:
    """Escape a text, and set what stands in backticks as code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>%s</code>") % part if i % 2 else part for i, part in parts)


def shown_table(step: TableFiles) -> Table | None:
    """Return the table, unless it does not concern the config or has no value yet."""
    if not step.title or (step.runs and not any(map(is_finished, step.runs))):
        return None
    return step.table()


class Image(NamedTuple):
    svg: str
    """In base 64."""
    inches: float


def embedded(figure: "Figure | None") -> Image | None:
    """Return the figure for the page, unless nothing is drawn in it yet."""
    if not figure or not any(axes.lines for axes in figure.axes):
        return None
    figure.savefig(image := io.BytesIO(), format="svg")
    return Image(base64.b64encode(image.getvalue()).decode(), figure.get_figwidth())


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
