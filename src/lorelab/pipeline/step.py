"""A step is one job, described whole: its folder, its settings and the steps it builds on."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar, dataclass_transform

from pydantic import BaseModel

from lorelab.pipeline.workload import Needs, Workload, reading_needs, training_needs

SCORED_SPLITS = ("valid", "test")
CARD = "README.md"
ITEM_COUNTS = "test.counts.npz"
ARRAY_FILES = ("array.json", "ids.bin", "offsets.npy")

D = TypeVar("D")


def metadata_field(default: Any = MISSING) -> Any:
    """Declare a field that names or places a step, and is no part of its fingerprint."""
    return field(default=default, compare=False)


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
class StepType(type):
    """Makes each kind of step a frozen dataclass whose instances compare by identity."""

    def __init__(cls: Any, *definition: Any) -> None:
        super().__init__(*definition)
        dataclass(frozen=True, eq=False, repr=False, kw_only=True)(cls)


class Step(metaclass=StepType):
    """Every field is part of a step's fingerprint, except metadata and values at their default."""

    stage: ClassVar[str]
    """The name of the Snakemake rule."""
    function: ClassVar[str]
    """What does the work, as `module:name`. A name, so that planning imports no torch."""
    summarises: ClassVar[bool] = False
    """True for tables and the like: they are cheap, and read only `results` of other steps."""
    prepares_data: ClassVar[bool] = False
    """Whether the report lists its warnings under the data, and not under training."""
    downloads: ClassVar[bool] = False
    """Whether its fact `sha256` names what it fetched. Later records then name it too."""
    disposable: ClassVar[bool] = False
    """Whether `lorelab clean` may delete its products and models, unless they are the best."""
    order_only: ClassVar[tuple[str, ...]] = ()
    """Fields with steps that this one waits for and reads, but is not done again for."""
    result_files: ClassVar[tuple[str, ...]] = ()
    """Small outputs in its folder. A copy of them is kept."""
    product_files: ClassVar[tuple[str, ...]] = ()
    """Large outputs. They may be deleted, and are made again only when a step needs them."""
    citations: ClassVar[tuple[str, ...]] = ()

    folder: Path = metadata_field()
    planned_as: str = metadata_field("")
    """If it was settled by trials: its fingerprint before that."""

    @property
    def method(self) -> int:
        """Raise this when a fix changes the class's results. Older runs are then flagged."""
        return 1

    def results(self) -> list[Path]:
        return [self.folder / name for name in self.result_files]

    def kept_files(self) -> list[Path]:
        """List the small files that are restored if they are lost. It need not make them all."""
        return self.results()

    def products(self) -> list[Path]:
        return [self.folder / name for name in self.product_files]

    def model_folders(self) -> list[Path]:
        """List the models that it hands over. A lost one is made again, unless that trains."""
        return []

    @property
    def trains(self) -> bool:
        return self.workload() is not None

    def workload(self) -> Workload | None:
        """Estimate the arithmetic of its training, if it trains."""
        return None

    def other_work(self) -> Workload | None:
        """Estimate its arithmetic beside training, if that takes long."""
        return None

    def plain_seconds(self) -> float:
        """Estimate the time that it spends in plain Python, if that is long."""
        return 0

    def disk_bytes(self) -> int:
        """Estimate the size of what it leaves for good: by default, the weights that it trains."""
        return work.weight_bytes if (work := self.workload()) else 0

    @property
    def most_gpus(self) -> int:
        """How many GPUs it can use. Whatever trains can use one."""
        return 1 if self.workload() else 0

    def needs(self, gpus: int, cpus: int) -> Needs:
        """Estimate its job on a cluster that offers these. Its upstream steps have finished."""
        if work := self.workload():
            return training_needs(work, min(gpus, self.most_gpus), cpus)
        files = {path for source in self.sources_read for _, path in source.dataset.paths()}
        files.update(path for earlier in self.upstream for path in earlier.products())
        return reading_needs(files)

    def cites(self) -> set[str]:
        """Name the methods that it uses, as the `% for:` lines of the bibliographies do."""
        return {self.stage, *self.citations, *filter(None, [self.tool])}

    def outside_models(self) -> dict[str, str]:
        """Name the models of others that it brings in, with their licences if these are known."""
        return {s.dataset.name: "" for s in self.sources_read if isinstance(s.dataset, Path)}

    def reads_products_of(self) -> list["Step"]:
        """List the upstream steps whose large files it would need if it ran now."""
        return self.upstream

    @property
    def tool(self) -> str | None:
        """The environment of `envs/` that does the work, unless lorelab's own does."""
        return None

    @property
    def record(self) -> Path:
        return self.folder / "run.json"

    def outputs(self) -> list[str]:
        """List the files that its rule declares."""
        return [str(path) for path in (self.record, *self.results())]

    def values(self) -> dict[str, Any]:
        """Return the fields that are not metadata."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.compare}

    def fingerprint_fields(self) -> dict[str, Any]:
        """Return the fields that make up the fingerprint."""
        defaults = {each.name: each.default for each in fields(self)}
        values = self.values().items()
        return {k: v for k, v in values if k not in self.order_only and v != defaults[k]}

    @cached_property
    def fingerprint(self) -> str:
        return digest([self.stage, {k: _hashable(v) for k, v in self.fingerprint_fields().items()}])

    @cached_property
    def awaits_trials(self) -> bool:
        """Whether trials decide some of its settings, or of those that it builds on."""
        return not self.summarises and any(each.awaits_trials for each in self.builds_on)

    def settled(self) -> Self:
        """Return the step as if the winning values had been set, once the trials have finished.
        This is the form that its function gets."""
        if not self.awaits_trials:
            return self
        return self.rebuilt(**{name: _settled(value) for name, value in self.values().items()})

    def outcomes(self) -> list[Self]:
        """List the forms that it can be settled to, unless it gathers several runs."""
        return [
            self.rebuilt(**{name: outcome})
            for name, value in self.values().items()
            if isinstance(value, Step) and value.awaits_trials
            for outcome in value.outcomes()
        ]

    def rebuilt(self, **changes: Any) -> Self:
        return replace(self, **changes, planned_as=self.planned_as or self.fingerprint)

    def twin(self) -> "Step | None":
        """Return the finished trial that has computed just what this step would."""
        return None

    def planning_facts(self) -> dict[str, Any]:
        """Return what its record should say of how it was settled."""
        return {}

    @cached_property
    def needed(self) -> list["Step"]:
        """The steps in its fields."""
        return list(dict.fromkeys(steps_in(list(self.values().values()))))

    @cached_property
    def upstream(self) -> list["Step"]:
        """The steps that it waits for. A summary does without those that cannot run."""
        return [each for each in self.needed if not (self.summarises and each.missing_data)]

    @cached_property
    def builds_on(self) -> list["Step"]:
        """The upstream steps whose change makes this one run again."""
        order_only = [getattr(self, name) for name in self.order_only]
        return [earlier for earlier in self.upstream if earlier not in order_only]

    @cached_property
    def methods(self) -> dict[str, int]:
        """Today's method version of its class, and of all classes upstream."""
        earlier = {name: v for each in self.upstream for name, v in each.methods.items()}
        version = max((source.reader_version for source in self.sources_read), default=1)
        reader = {"Reader": version} if version > 1 else {}
        return earlier | reader | {type(self).__name__: self.method}

    @cached_property
    def missing_data(self) -> frozenset[str]:
        """The data sets without which it cannot run, and which the user has yet to bring."""
        own = frozenset(source.name for source in self.sources_read if not source.checksums)
        return own.union(*(earlier.missing_data for earlier in self.builds_on))

    @property
    def sources_read(self) -> list["Source[Any]"]:
        values = list(self.values().values())
        values += [item for value in values if isinstance(value, tuple) for item in value]
        return [value for value in values if isinstance(value, Source)]

    def settings(self) -> dict[str, Any]:
        """Return its fields, resolved, for people to read in the record."""
        return {k: _readable(v) for k, v in ({"folder": self.folder} | self.values()).items()}

    def __repr__(self) -> str:
        return str(self.folder)


class ExternalStep(Step):
    """A step that may hand its work to a `tool`."""

    root: Path = metadata_field()
    """The experiment's folder, in which a rule notes the Python of the tool's environment."""


class Nothing:
    """The base of a field's value that names an absence. Fingerprints and records hold null."""


@dataclass(frozen=True)
class Source(Generic[D]):
    """A data set, or a user's model folder, as a step reads it.

    Fingerprints hold its content, and not its name or place."""

    name: str
    dataset: D
    """Its paths can be opened from the working directory."""
    checksums: tuple[str, ...]
    """Empty while a set that needs registration is absent."""
    download: Step | None
    files: tuple[tuple[Path, str], ...] = ()
    """The user's own files and folders, with the checksums of their bytes as they are now."""
    reader_version: int = 1
    """2 if the first release misread it."""


def folder_of(model: Step | Source[Path]) -> Path:
    return model.dataset if isinstance(model, Source) else model.folder


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _settled(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_settled, value))
    return value.settled() if isinstance(value, Step) else value


def _hashable(value: Any) -> Any:
    match value:
        case Step():
            return value.fingerprint
        case Nothing():
            return None
        case Source():
            reading = None if isinstance(value.dataset, Path) else value.dataset.reading()
            return [reading, value.checksums]
        case BaseModel():
            return value.model_dump(mode="json", exclude_defaults=True)
        case tuple():
            return [_hashable(item) for item in value]
    return value


def _readable(value: Any) -> Any:
    match value:
        case Step():
            return {"folder": str(value.folder), "fingerprint": value.fingerprint}
        case Source():
            return {
                "name": value.name,
                "checksums": value.checksums,
                "files": {str(path): found for path, found in value.files},
                "data": _readable(value.dataset),
            }
        case BaseModel():
            return value.model_dump(mode="json")
        case tuple():
            return [_readable(item) for item in value]
        case Path():
            return str(value)
        case Nothing():
            return None
    return value


def steps_in(value: Any) -> Iterator[Step]:
    match value:
        case Step():
            yield value
        case Source():
            yield from steps_in(value.download)
        case tuple() | list():
            for item in value:
                yield from steps_in(item)
