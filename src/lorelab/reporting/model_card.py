"""The README.md that goes with a model: its data, their licences, its scores, how to load it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from lorelab.files import write_text
from lorelab.pipeline.records import Facts, installed_versions
from lorelab.pipeline.step import CARD, Source, Step
from lorelab.reporting.markdown import escaped, markdown_table
from lorelab.reporting.steps import ModelCards
from lorelab.stats.scores import score_rows

CREDITS = "## Data and licences"
CREDITS_TABLE = re.compile(rf"{CREDITS}\n(\n\|.*)+")


def write_card(
    folder: Path, title: str, about: str, run: Step, usage: str, header: dict[str, Any]
) -> None:
    """Write a model's README.md. `run` has written its `scores.csv`. `usage` is Markdown; the rest
    is plain text."""
    scores = score_rows(run)
    version = installed_versions().get("lorelab", "")
    sections = [
        f"---\n{yaml.safe_dump(header, allow_unicode=True)}---",
        f"# {escaped(title)}",
        f"{escaped(about)} Made with lorelab {version}.",
        "## How to load it",
        usage.strip(),
        "## Scores",
        markdown_table(
            ["Split", "Metric", "Value", "Method"],
            [[s["split"], s["metric"], f"{float(s['value']):.4g}", s["signature"]] for s in scores],
        ),
        "These are one run's scores on held-out items. Expect less on other kinds of text.",
        credits_of(run),
        "Check these terms before you share or sell the model.",
    ]
    write_text(folder / CARD, "\n\n".join(sections) + "\n")


def hub_header(library: str, task: str, languages: Sequence[str]) -> dict[str, Any]:
    """Return what the Hugging Face hub reads. It refuses a language that is no ISO code."""
    codes = [code for code in languages if re.fullmatch("[a-z]{2,3}", code) and code != "own"]
    header = {"library_name": library, "pipeline_tag": task, "tags": ["lorelab"]}
    return header | ({"language": codes} if codes else {})


def credits_of(run: Step) -> str:
    return f"{CREDITS}\n\n{markdown_table(['Data', 'Licence', 'Credit'], data_rows(run))}"


def update_credits(cards: ModelCards) -> Facts:
    """Bring each card's table of data up to date, and leave the rest, which a user may edit."""
    for path, run in (each for step in cards.runs for each in step.cards().items()):
        if path.exists():
            text = path.read_text(encoding="utf-8", errors="replace")
            if (old := CREDITS_TABLE.search(text)) and old[0] != (new := credits_of(run).strip()):
                write_text(path, text.replace(old[0], new))
    return {}


def data_rows(run: Step) -> list[list[str]]:
    sources: dict[str, Source[Any]] = {}
    models: dict[str, str] = {}
    remaining = [run]
    while remaining:
        step = remaining.pop()
        sources |= {source.name: source for source in step.sources_read}
        models |= step.outside_models()
        remaining += step.builds_on
    rows = [
        [name, source.dataset.licence or "not stated", source.dataset.citation]
        for name, source in sorted(sources.items())
        if not isinstance(source.dataset, Path)
    ]
    return rows + [
        [f"the model {n}", terms or "see its own card", ""] for n, terms in models.items()
    ]
