"""`.kept.zip`: a copy of a finished step's record and small results, and a list of all its files.

Snakemake deletes a job's outputs before it starts, and people delete and truncate files. With the
copy, neither costs a finished training.
"""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

from lorelab.files import atomic, sha256
from lorelab.pipeline.checksums import LARGE_BYTES
from lorelab.pipeline.step import CARD, Step

KEPT, RECORD, FILES = ".kept.zip", "run.json", "files.json"
DAMAGE = (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


def keep(step: Step, record: bytes) -> None:
    """Copy the step's results and this text of its record, and note what its files are like."""
    models = [file for folder in step.model_folders() for file in folder.glob("[!.]*")]
    models = [file for file in models if file.name not in (RECORD, "job.log")]
    files = [path for path in (*step.kept_files(), *step.products(), *models) if path.is_file()]
    listing = {name_of(step, path): description(path) for path in files}
    with atomic(step.folder / KEPT) as partial, zipfile.ZipFile(partial, "w") as kept:
        kept.writestr(RECORD, record)
        kept.writestr(FILES, json.dumps(listing))
        for path in filter(Path.exists, [] if step.summarises else step.kept_files()):
            kept.writestr(name_of(step, path), path.read_bytes(), zipfile.ZIP_DEFLATED)


def name_of(step: Step, path: Path) -> str:
    # A summary's results lie outside its folder, under names that no two of them share.
    return path.name if step.summarises else str(path.relative_to(step.folder))


def description(path: Path) -> dict[str, Any]:
    status = path.stat()
    content = sha256(path) if status.st_size < LARGE_BYTES else None
    return {"bytes": status.st_size, "modified": status.st_mtime_ns, "sha256": content}


def kept_file(step: Step, name: str) -> bytes | None:
    """Return a member of the copy, or None if the copy is absent or damaged."""
    try:
        with zipfile.ZipFile(step.folder / KEPT) as kept:
            return kept.read(name)
    except DAMAGE:
        return None


def kept_record(step: Step) -> dict[str, Any] | None:
    """Return the record of the last job that finished here, whatever its settings were."""
    return json.loads(kept_file(step, RECORD) or "null")


def listed_files(step: Step) -> dict[Path, dict[str, Any]]:
    results = {name_of(step, path): path for path in step.results()}
    listing = json.loads(kept_file(step, FILES) or "{}")
    return {results.get(name, step.folder / name): each for name, each in listing.items()}


def is_altered(path: Path, listed: dict[str, Any]) -> bool:
    """Whether a file is there and differs from what was made. Large ones go by their size, and
    cards may be edited."""
    if not path.is_file() or path.name == CARD:
        return False
    status = path.stat()
    if status.st_size != listed["bytes"]:
        return True
    touched = status.st_mtime_ns != listed["modified"]
    return touched and listed["sha256"] is not None and sha256(path) != listed["sha256"]


def made_folders(step: Step, *names: str) -> list[Path]:
    """List those of these folders that the step has made, even if they are gone now."""
    listed = {name.partition("/")[0] for name in json.loads(kept_file(step, FILES) or "{}")}
    return [step.folder / name for name in names if name in listed or (step.folder / name).exists()]
