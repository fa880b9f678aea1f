"""The public data sets that a config can use by name."""

from functools import cache
from importlib.resources import files

import yaml
from pydantic import TypeAdapter

from lorelab.data.datasets import DataSet


@cache
def catalogue() -> dict[str, DataSet]:
    text = files("lorelab.data").joinpath("catalogue.yaml").read_text(encoding="utf-8")
    # The base loader keeps every scalar as text, so that the language code `no` is not False.
    entries = yaml.load(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return TypeAdapter(dict[str, DataSet]).validate_python(entries)
