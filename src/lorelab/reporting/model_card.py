"""The README.md that goes with a model: its data, their licences, its scores, how to load it."""

from pathlib import Path
from typing import Any

from lorelab.files import write_text
from lorelab.pipeline.records import installed_versions
from lorelab.pipeline.step import Source, Step
from lorelab.reporting.markdown import escaped, markdown_table
from lorelab.stats.scores import score_rows


def write_card(folder: Path, title: str, about: str, run: Step, usage: str) -> None:
    """Write a model's README.md. `run` has written its `scores.csv`. `usage` is Markdown; the rest
    is plain text."""
    scores = score_rows(run)
    version = installed_versions().get("lorelab", "")
    sections = [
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
        "## Data and licences",
        markdown_table(["Data", "Licence", "Credit"], data_rows(run)),
        "Check these terms before you share or sell the model.",
    ]
    write_text(folder / "README.md", "\n\n".join(sections) + "\n")


def data_rows(run: Step) -> list[list[str]]:
    sources: dict[str, Source[Any]] = {}
    models: list[str] = []
    remaining = [run]
    while remaining:
        step = remaining.pop()
        sources |= {source.name: source for source in step.sources_read}
        models += step.outside_models()
        remaining += step.builds_on
    rows = [
        [name, source.dataset.licence or "not stated", source.dataset.citation]
        for name, source in sorted(sources.items())
        if not isinstance(source.dataset, Path)
    ]
    return rows + [[f"the model {name}", "see its own card", ""] for name in models]
