"""One experiment's config: reading it, and refusing it in one line if it is wrong."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import ValidationError, field_validator, model_validator

from lorelab.data.catalogue import catalogue
from lorelab.data.datasets import DataSet
from lorelab.encoder.config import EncoderSetting
from lorelab.errors import LorelabError
from lorelab.experiment.text_yaml import TextLoader
from lorelab.pipeline.settings import KeyProblem, Name, Settings, explain, merged, suggest
from lorelab.reporting.energy import Energy
from lorelab.translation.config import TranslationSetting

DEFAULT_CONFIG = Path("config/config.yaml")


class Config(Settings):
    name: Name
    """Results go to `results/<name>/`."""
    data: dict[Name, DataSet] = {}
    """Your own data sets, by name. Those of the catalogue need no entry."""
    translation: dict[Name, TranslationSetting] = {}
    """The settings of the translation study, by name."""
    encoder: dict[Name, EncoderSetting] = {}
    """The languages of the encoder study, by name."""
    energy: Energy = Energy()
    """What turns measured time into CO2."""

    @field_validator("name")
    @classmethod
    def not_reserved(cls, name: str) -> str:
        if name == "downloads":
            raise ValueError("results/downloads holds the downloads; choose another name")
        return name

    @model_validator(mode="after")
    def references(self) -> Self:
        if not self.translation and not self.encoder:
            raise KeyProblem("translation", "there is nothing to run; add it, or `encoder`")
        studies: dict[str, Mapping[str, TranslationSetting | EncoderSetting]] = {
            "translation": self.translation,
            "encoder": self.encoder,
        }
        for study, settings in studies.items():
            for name, setting in settings.items():
                for key, data, kinds in setting.data_used():
                    self.check_data(f"{study}.{name}.{key}", data, kinds)
                for key, model, marker in setting.models_used():
                    check_model(f"{study}.{name}.{key}", model, marker)
        return self

    def datasets(self) -> dict[str, DataSet]:
        return catalogue() | self.data

    def check_data(self, key: str, name: str, kinds: list[str]) -> None:
        fitting = [known for known, data in self.datasets().items() if data.kind in kinds]
        if name not in fitting:
            raise KeyProblem(
                key,
                f"no data set of kind {' or '.join(kinds)} is called {name!r}; "
                f"add it under `data`, or {suggest(name, fitting)}",
            )


def check_model(key: str, model: str, marker: str) -> None:
    on_hub = not Path(model).is_dir() and re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", model)
    if not on_hub and not Path(model, marker).exists():
        raise KeyProblem(
            key, f"{model} is neither a Hugging Face name nor a folder with a {marker}; correct it"
        )


class ConfigLoader(TextLoader):
    """Leaves out top-level keys that only hold anchors."""

    def construct_document(self, node: Any) -> Any:
        raw = super().construct_document(node)
        for key, value in node.value if isinstance(raw, dict) else ():
            if str(key.value) not in Config.model_fields and self.is_spare(value):
                raw.pop(str(key.value), None)
        return raw


def load_config(paths: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Config:
    """Read config files, later ones over earlier ones, and `overrides` over them all."""
    raw: dict[str, Any] = {}
    for layer in [*map(read_yaml, paths), overrides or {}]:
        raw = merged(raw, layer)
    where = ", ".join(map(str, paths))
    try:
        config = Config.model_validate(raw)
    except ValidationError as error:
        raise LorelabError(f"{where}: {explain(error, raw)}") from None
    for name, dataset in config.data.items():
        for key, path in [] if dataset.files or dataset.access else dataset.paths():
            if not path.exists():
                raise LorelabError(
                    f"{where}: data.{name}.{key}: {path} does not exist; "
                    f"correct the path, which is read from {Path.cwd()}"
                )
    return config


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        raw = yaml.load(path.read_bytes(), ConfigLoader)
    except OSError as error:
        raise LorelabError(f"{path}: {error.strerror}; name a config with --configfile") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise LorelabError(f"{path}, line {line}: {error.problem}; mend the YAML") from None
    except RecursionError:
        raise LorelabError(f"{path} is nested too deeply; mend the YAML") from None
    except yaml.YAMLError:
        raise LorelabError(f"{path} is not readable text; save it as UTF-8") from None
    if not isinstance(raw, dict):
        raise LorelabError(f"{path} holds no keys; start it with `name: my-experiment`")
    return raw
