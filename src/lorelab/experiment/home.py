"""Where the Snakefile, the profiles and the other environments are."""

from pathlib import Path


def workflow_home() -> Path:
    """A wheel carries them inside the package; a clone has them at its root."""
    package = Path(__file__).parents[1]
    return package / "project" if (package / "project").is_dir() else package.parents[1]


def python_note(root: Path, tool: str) -> Path:
    """Where a rule of `environments.smk` writes the path of a tool's Python."""
    return root / "records" / "environments" / f"{tool}.txt"
