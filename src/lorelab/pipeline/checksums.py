"""Checksums of users' files and folders."""

from contextlib import suppress
from pathlib import Path

from lorelab.errors import LorelabError
from lorelab.files import read_json, sha256, write_json
from lorelab.pipeline.step import Step, digest

CACHE = Path(".snakemake/lorelab/checksums.json")
LARGE_BYTES = 20_000_000


def checksum(path: Path) -> str:
    if path.is_dir():
        return digest([checksum(file) for file in visible_files(path)])
    try:
        return sha256(path) if path.stat().st_size < LARGE_BYTES else cached_sha256(path)
    except OSError as error:
        raise LorelabError(f"{path}: {error.strerror}; make it readable") from None


def visible_files(folder: Path) -> list[Path]:
    files = sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return [folder / file for file in files if not any(part[0] == "." for part in file.parts)]


def cached_sha256(path: Path) -> str:
    """Remember a large file's checksum, since every cluster job plans again."""
    status = path.stat()
    key, stamp = str(path.resolve()), [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    cache = {}
    with suppress(OSError, ValueError):
        cache = read_json(CACHE)
    if cache.get(key, {}).get("stamp") != stamp:
        cache[key] = {"stamp": stamp, "sha256": sha256(path)}
        with suppress(OSError):
            write_json(CACHE, cache)
    return cache[key]["sha256"]


def check_sources(step: Step) -> None:
    """Refuse to go on if a user's file is no longer what the step was planned with."""
    for source in step.sources_read:
        for path, planned in source.files:
            if checksum(path) != planned:
                raise LorelabError(
                    f"{path} changed while the workflow ran, so nothing is recorded from it. "
                    "Finish editing it, and run the same command."
                )
