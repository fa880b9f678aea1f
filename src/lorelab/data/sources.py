"""Finding a named data set's files, and the checksums that stand for them in fingerprints."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from lorelab.data.datasets import DataSet
from lorelab.errors import LorelabError
from lorelab.files import read_json, sha256, write_json
from lorelab.pipeline.step import Source, Step, digest

RESULTS = Path("results")
DOWNLOADS = RESULTS / "downloads"
CHECKSUM_CACHE = Path(".snakemake/lorelab/checksums.json")
CACHE_ABOVE_BYTES = 20_000_000
S = TypeVar("S", bound=Step)


class DownloadData(Step):
    stage = "download_data"
    function = "lorelab.data.download:download_data"
    prepares_data = True
    dataset: DataSet

    def disk_bytes(self) -> int:
        return sum(file.size or 0 for file in self.dataset.files.values())

    def products(self) -> list[Path]:
        return [self.folder / name for name in self.dataset.files]


class Sources:
    """The data sets that an experiment uses, each resolved once."""

    def __init__(self, datasets: Mapping[str, DataSet]) -> None:
        self.datasets = datasets
        self.used: dict[str, Source[Any]] = {}
        self.models: dict[Path, Any] = {}

    def __getitem__(self, name: str) -> Source[Any]:
        if name not in self.used:
            self.used[name] = resolve(name, self.datasets[name])
        return self.used[name]

    def shared(self, download: S) -> S:
        """Return the one step that fills this download's folder, however often it is asked for."""
        return self.models.setdefault(download.folder, download)

    def downloads(self) -> list[Step]:
        data = [source.download for source in self.used.values() if source.download]
        return [*data, *self.models.values()]

    def absent_notices(self) -> list[str]:
        return [
            f"The data set {name} is absent, so the runs that need it are left out. "
            f"{source.dataset.access} It is read from: "
            f"{', '.join(str(path) for _, path in source.dataset.paths())}"
            for name, source in self.used.items()
            if not source.checksums
        ]


def resolve(name: str, dataset: DataSet) -> Source[Any]:
    if dataset.access:
        return brought_by_user(name, dataset)
    if not dataset.files:
        return Source(name, dataset, tuple(checksum(path) for _, path in dataset.paths()), None)
    download = DownloadData(folder=DOWNLOADS / name, dataset=dataset)
    # Where no checksum is known, the address stands in; the download then pins the content.
    known = {
        file: entry.sha256 or entry.url or entry.wheel for file, entry in dataset.files.items()
    }
    checksums = tuple(str(known.get(str(path), path)) for _, path in dataset.paths())
    return Source(name, dataset.located(download.folder), checksums, download)


def brought_by_user(name: str, dataset: DataSet) -> Source[Any]:
    mirror = os.environ.get("LORELAB_MIRROR")
    for place in [DOWNLOADS, *([Path(mirror).expanduser()] if mirror else [])]:
        there = dataset.located(place / name)
        if all(path.exists() for _, path in there.paths()):
            return Source(name, there, tuple(checksum(path) for _, path in there.paths()), None)
    return Source(name, dataset.located(DOWNLOADS / name), (), None)


def checksum(path: Path) -> str:
    if path.is_dir():
        files = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
        visible = [file for file in files if not any(part[0] == "." for part in file.parts)]
        return digest([checksum(path / file) for file in visible])
    try:
        return sha256(path) if path.stat().st_size < CACHE_ABOVE_BYTES else cached_sha256(path)
    except OSError as error:
        raise LorelabError(f"{path}: {error.strerror}; make it readable") from None


def cached_sha256(path: Path) -> str:
    """Remember a large file's checksum, since every cluster job plans again."""
    status = path.stat()
    key, stamp = str(path.resolve()), [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    cache = {}
    with suppress(OSError, ValueError):
        cache = read_json(CHECKSUM_CACHE)
    if cache.get(key, {}).get("stamp") != stamp:
        cache[key] = {"stamp": stamp, "sha256": sha256(path)}
        write_json(CHECKSUM_CACHE, cache)
    return cache[key]["sha256"]
