"""Where the Snakefile, the profiles and the other environments are."""

from pathlib import Path


def workflow_home() -> Path:
    """Return the folder of the Snakefile: inside the package in a wheel, and at a clone's root."""
    package = Path(__file__).parents[1]
    return package / "project" if (package / "project").is_dir() else package.parents[1]


def python_note(root: Path, tool: str) -> Path:
    """Return where a rule of `environments.smk` writes the path of a tool's Python."""
    return root / "records" / "environments" / f"{tool}.txt"
