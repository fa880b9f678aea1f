"""The README.md that goes with a model: its data, their licences, its scores, how to load it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lorelab.experiment.best import score_rows
from lorelab.experiment.encoder_steps import DownloadModel
from lorelab.experiment.records import installed_versions
from lorelab.experiment.step import Source, Step
from lorelab.files import write_text
from lorelab.markdown import plain


def write_card(folder: Path, title: str, about: str, run: Step, usage: str) -> None:
    """`run` has written its `scores.csv`. `usage` is Markdown; the rest is plain text."""
    scores = score_rows(run)
    version = installed_versions().get("lorelab", "")
    sections = [
        f"# {plain(title)}",
        f"{plain(about)} Made with lorelab {version}.",
        "## How to load it",
        usage.strip(),
        "## Scores",
        table(
            ["Split", "Metric", "Value", "Method"],
            ([s["split"], s["metric"], f"{float(s['value']):.4g}", s["signature"]] for s in scores),
        ),
        "These are one run's scores on held-out items. Expect less on other kinds of text.",
        "## Data and licences",
        table(["Data", "Licence", "Credit"], data_rows(run)),
        "Check these terms before you share or sell the model.",
    ]
    write_text(folder / "README.md", "\n\n".join(sections) + "\n")


def data_rows(run: Step) -> list[list[str]]:
    sources: dict[str, Source[Any]] = {}
    models, ahead = [], [run]
    while ahead:
        step = ahead.pop()
        sources |= {source.name: source for source in step.sources_read}
        if isinstance(step, DownloadModel):
            models.append(step.name)
        ahead += step.builds_on
    rows = [
        [name, source.dataset.licence or "not stated", source.dataset.citation]
        for name, source in sorted(sources.items())
        if not isinstance(source.dataset, Path)
    ]
    models += [Path(name).name for name, s in sources.items() if isinstance(s.dataset, Path)]
    return rows + [[f"the model {name}", "see its own card", ""] for name in models]


def table(headers: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(map(plain, line))} |" for line in lines)
