"""An upgrade must retrain nothing and change no config's meaning. So `released.json`, which
holds the paths, fingerprints and defaults of `released.yaml`, may grow but never change."""

import json
from pathlib import Path

from lorelab.experiment.config import load_config
from lorelab.experiment.plan import Plan

HERE = Path(__file__).parent


def flattened(value, prefix=""):
    if not isinstance(value, dict):
        return {prefix: value}
    return {k: v for key in value for k, v in flattened(value[key], f"{prefix}.{key}").items()}


def today():
    config = load_config([HERE / "released.yaml"])
    steps = {str(s.folder): s.fingerprint for s in Plan(config).steps if not s.summarises}
    return steps | flattened(config.model_dump(mode="json"))


def test_paths_fingerprints_and_defaults_are_as_released():
    released, found = json.loads((HERE / "released.json").read_text()), today()
    assert {key: found.get(key, "gone") for key in released} == released
