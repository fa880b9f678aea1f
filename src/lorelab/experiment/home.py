"""Where the Snakefile and the profiles are."""

from pathlib import Path


def workflow_home() -> Path:
    """A wheel carries them inside the package; a clone has them at its root."""
    package = Path(__file__).parents[1]
    return package / "project" if (package / "project").is_dir() else package.parents[1]
