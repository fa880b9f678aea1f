"""Finding a named data set's files, and the checksums that stand for them in fingerprints."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from lorelab.errors import LorelabError
from lorelab.experiment.config import Config
from lorelab.experiment.datasets import DataSet
from lorelab.experiment.encoder_steps import DownloadModel
from lorelab.experiment.step import Source, Step, digest, step
from lorelab.files import read_json, sha256, write_json

RESULTS = Path("results")
CHECKSUM_CACHE = Path(".snakemake/lorelab/checksums.json")
CACHE_ABOVE_BYTES = 20_000_000


@step
class Download(Step):
    stage = "download_data"
    dataset: DataSet

    def products(self) -> list[Path]:
        return [self.folder / name for name in self.dataset.files]


class Sources:
    """The data sets that an experiment uses, each resolved once."""

    def __init__(self, config: Config) -> None:
        self.datasets = config.datasets()
        self.used: dict[str, Source[Any]] = {}
        self.models: dict[str, DownloadModel] = {}

    def __getitem__(self, name: str) -> Source[Any]:
        if name not in self.used:
            self.used[name] = resolve(name, self.datasets[name])
        return self.used[name]

    def model(self, name: str) -> DownloadModel | Source[Path]:
        """A pretrained encoder: a folder if there is one of this name, else a hub model."""
        if Path(name).is_dir():
            return Source(name, Path(name), (checksum(Path(name)),), None)
        folder = RESULTS / "downloads" / name.replace("/", "--")
        return self.models.setdefault(name, DownloadModel(folder=folder, name=name))

    def downloads(self) -> list[Step]:
        data = [source.download for source in self.used.values() if source.download]
        return [*data, *self.models.values()]


def resolve(name: str, dataset: DataSet) -> Source[Any]:
    if not dataset.files:
        return Source(name, dataset, tuple(checksum(path) for _, path in dataset.paths()), None)
    download = Download(folder=RESULTS / "downloads" / name, dataset=dataset)
    # Where no checksum is known, the address stands in; the download then pins the content.
    known = {
        file: entry.sha256 or entry.url or entry.wheel for file, entry in dataset.files.items()
    }
    checksums = tuple(str(known.get(str(path), path)) for _, path in dataset.paths())
    return Source(name, dataset.located(download.folder), checksums, download)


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
    """Every cluster job plans again, and must not read gigabytes to do so."""
    status = path.stat()
    key, stamp = str(path.resolve()), [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    cache = {}
    with suppress(OSError, ValueError):
        cache = read_json(CHECKSUM_CACHE)
    if cache.get(key, {}).get("stamp") != stamp:
        cache[key] = {"stamp": stamp, "sha256": sha256(path)}
        write_json(CHECKSUM_CACHE, cache)
    return cache[key]["sha256"]
