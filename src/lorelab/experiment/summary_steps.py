"""The steps that gather runs into score files, tables, figures and the report."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from lorelab.experiment.energy import Energy
from lorelab.experiment.step import Step, digest, step
from lorelab.files import sha256


@step
class Summary(Step):
    summarises = True
    name: str
    root: str
    """The experiment's folder. A summary's own folder holds only its record."""
    runs: tuple[Step, ...]
    style: str
    energy: Energy | None = None


@step
class ScoresFile(Summary):
    stage = "scores_file"

    def results(self) -> list[Path]:
        return [Path(self.root, self.name, "scores.csv")]


@step
class TableFiles(Summary):
    stage = "table"

    def results(self) -> list[Path]:
        return [Path(self.root, "tables", f"{self.name}.{end}") for end in ("csv", "md", "tex")]


@step
class FigureFiles(Summary):
    stage = "figure"

    def results(self) -> list[Path]:
        return [Path(self.root, "figures", f"{self.name}.{end}") for end in ("pdf", "png")]


@step
class Page(Summary):
    """Its `runs` are all other steps, tables and figures among them."""

    stage = "page"

    def results(self) -> list[Path]:
        return [Path(self.root, "report.html")]


def summary(
    kind: type[Summary], name: str, root: Path, runs: Sequence[Step], energy: Energy | None = None
) -> Summary:
    folder = root / "records" / kind.stage / name
    return kind(
        folder=folder, name=name, root=str(root), runs=tuple(runs), style=style(), energy=energy
    )


@cache
def style() -> str:
    """A checksum of the code that draws, so that a new look redraws and retrains nothing."""
    package = Path(__file__).parents[1]
    files = [
        file for part in ("report", "analysis") for file in sorted(package.glob(f"{part}/*.*"))
    ]
    return digest([sha256(file) for file in files])
