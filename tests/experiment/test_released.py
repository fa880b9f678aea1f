"""An upgrade must retrain nothing and change no config's meaning. So `released.json`, which
holds the paths, fingerprints and defaults of `released.yaml`, may grow but never change."""

import json
import tarfile
from pathlib import Path

import pytest
from toy import run

from lorelab.experiment.config import DEFAULT_CONFIG, load_config
from lorelab.experiment.plan import Plan
from lorelab.files import stored_lines
from lorelab.pipeline.pending import outdated_steps, pending_steps
from lorelab.translation.translator import Translator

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


@pytest.fixture
def released_project(tmp_path, monkeypatch):
    """Both studies at toy size, run to the end by the first release (commit e345361)."""
    with tarfile.open(HERE / "released_project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def test_a_released_project_has_nothing_to_train_and_gives_the_same_tables(released_project):
    plan = Plan(load_config([DEFAULT_CONFIG]))
    assert all(step.summarises for step in pending_steps(plan.steps))
    assert not outdated_steps(plan.steps)
    stored = [*plan.root.glob("tables/*.csv"), *plan.root.glob("*/scores.csv")]
    before = {path: path.read_text() for path in stored}
    run(plan)
    assert len(before) > 15
    assert {path: path.read_text() for path in stored} == before


def test_a_released_projects_models_and_arrays_serve_new_runs(released_project):
    more = {"translation": {"toy": {"seeds": 2}}, "encoder": {"xx": {"seeds": 2}}}
    plan = Plan(load_config([DEFAULT_CONFIG], more))
    stages = {step.stage for step in pending_steps(plan.steps) if not step.summarises}
    assert stages == {
        "translation_train",
        "translation_evaluate",
        "encoder_finetune",
        "encoder_best",
    }
    run(plan, *stages)
    old = plan.of_stage("translation_evaluate")[0]
    sources = list(stored_lines(old.data.text("test", "source")))
    assert len(Translator(old.folder).translate(sources)) == len(sources)
