"""Finding a named data set's files, and the checksums that stand for them in fingerprints."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from lorelab.data.contents import Contents
from lorelab.data.datasets import DataSet
from lorelab.data.hub import HubModel
from lorelab.pipeline.checksums import checksum
from lorelab.pipeline.step import Source, Step

RESULTS = Path("results")
DOWNLOADS = RESULTS / "downloads"
S = TypeVar("S", bound=Step)


class DownloadData(Step):
    stage = "download_data"
    function = "lorelab.data.download:download_data"
    prepares_data = downloads = True
    dataset: DataSet

    def disk_bytes(self) -> int:
        return sum(file.size or 0 for file in self.dataset.files.values())

    def products(self) -> list[Path]:
        return [self.folder / name for name in self.dataset.files]


class Sources:
    """The data sets that an experiment uses, each resolved once."""

    def __init__(self, datasets: Mapping[str, DataSet], root: Path) -> None:
        self.datasets, self.contents = datasets, Contents(root)
        self.used: dict[str, Source[Any]] = {}
        self.models: dict[Path, Any] = {}

    def __getitem__(self, name: str) -> Source[Any]:
        if name not in self.used:
            source = resolve(name, self.datasets[name])
            self.used[name] = self.contents.settled(source) if source.files else source
        return self.used[name]

    def model_folder(self, name: str) -> Source[Path]:
        return self.contents.settled(on_disk(name, Path(name), [Path(name)]))

    def shared(self, download: S) -> S:
        """Return the one step that fills this download's folder, however often it is asked for."""
        return self.models.setdefault(download.folder, download)

    def hub_models(self) -> list[HubModel]:
        return [model for model in self.models.values() if isinstance(model, HubModel)]

    def downloads(self) -> list[Step]:
        data = [source.download for source in self.used.values() if source.download]
        return [*data, *self.models.values()]

    def absent_notices(self) -> list[str]:
        return [model.absent_notice() for model in self.hub_models() if model.missing_data] + [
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
        return on_disk(name, dataset, [path for _, path in dataset.paths()])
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
            return on_disk(name, there, [path for _, path in there.paths()])
    return Source(name, dataset.located(DOWNLOADS / name), (), None)


def on_disk(name: str, dataset: Any, paths: list[Path]) -> Source[Any]:
    checksums = tuple(map(checksum, paths))
    return Source(name, dataset, checksums, None, tuple(zip(paths, checksums, strict=True)))
