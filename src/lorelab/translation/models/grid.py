"""Expanding a setting's `pretrained` into their runs."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lorelab.data.sources import DOWNLOADS, Sources
from lorelab.errors import LorelabError
from lorelab.files import read_json
from lorelab.pipeline.step import Source
from lorelab.translation.evaluate.steps import EvaluatePretrained, ParentAsItIs
from lorelab.translation.export.model_folder import SETTINGS_FILE, exported_shape, own_export
from lorelab.translation.models.settings import PretrainedTranslator
from lorelab.translation.models.steps import (
    FINETUNING,
    INNER_DROPOUTS,
    DownloadTranslator,
    Parent,
    ParentVocabulary,
    PrepareTranslator,
)
from lorelab.translation.train.steps import TunePretrained

if TYPE_CHECKING:
    from lorelab.translation.grid import TranslationGrid


def add_pretrained(grid: "TranslationGrid", name: str, entry: PretrainedTranslator) -> None:
    if export := own_export(Path(entry.model)):
        add_parent(grid, name, entry, export)
    else:
        add_outside_model(grid, name, entry)


def add_parent(
    grid: "TranslationGrid", name: str, entry: PretrainedTranslator, export: Path
) -> None:
    model, folder = grid.sources.model_folder(str(export)), grid.folder / "parents" / name
    vocabulary = grid.vocabulary
    if entry.int8 or entry.tags:
        raise LorelabError(f"pretrained.{name} is a run of lorelab. Remove its `int8` and `tags`.")
    if entry.keep_vocabulary:
        if (text := read_json(export / SETTINGS_FILE)["text"]) != vocabulary.text.model_dump():
            raise LorelabError(
                f"pretrained.{name} keeps its vocabulary, which was made for other text. Give the "
                f"setting `text: {json.dumps(text)}`, or remove `keep_vocabulary`."
            )
        own: dict[str, Any] = {
            "data": grid.data,
            "text": vocabulary.text,
            "subwords": vocabulary.subwords,
        }
        vocabulary = ParentVocabulary(folder=folder / "vocabulary", parent=model, **own)
    if entry.finetune:
        parent = Parent(folder=folder, corpus_name=name, model=model, vocabulary=vocabulary)
        changes = grid.setting.scratch.overridden_by(entry.finetuning)
        shape = exported_shape(export)
        grid.add_seeds("child", name, parent, changes, shape=shape, vocabulary=vocabulary)
    grid.add(ParentAsItIs, "outside", f"{name}.as-it-is", parent=model)


def add_outside_model(grid: "TranslationGrid", name: str, entry: PretrainedTranslator) -> None:
    prepared = PrepareTranslator(
        folder=grid.folder / "prepared" / name,
        original=outside_model(entry, grid.sources),
        data=grid.data,
        tags=entry.tags,
    )
    decoding = grid.setting.decoding.model_copy(update={"truecase": False})
    if entry.keep_vocabulary:
        raise LorelabError(f"pretrained.{name} always keeps its pieces. Remove `keep_vocabulary`.")
    if not entry.finetune:
        # A model that is too large to train is too slow to translate a set several times.
        decoding = decoding.model_copy(update={"fit": False})
    shared: dict[str, Any] = {"prepared": prepared, "decoding": decoding, "int8": entry.int8}
    grid.add(EvaluatePretrained, "outside", f"{name}.as-it-is", trained=None, **shared)
    if not entry.finetune:
        return
    training, given = FINETUNING.overridden_by(entry.finetuning), entry.finetuning.model_fields_set
    restated = [
        k for k in INNER_DROPOUTS if k in given and dict(training)[k] == dict(FINETUNING)[k]
    ]
    for seed in range(1, grid.setting.seeds + 1):
        tuned = TunePretrained(
            folder=grid.run_folder(name, seed) / "training",
            prepared=prepared,
            training=training,
            seed=seed,
            restated=tuple(restated),
        )
        trained = grid.trials.tune(tuned, name)
        grid.add(EvaluatePretrained, "outside", name, seed, trained=trained, **shared)


def outside_model(
    entry: PretrainedTranslator, sources: Sources
) -> DownloadTranslator | Source[Path]:
    if (export := Path(entry.model, "transformers")).is_dir():  # a run of such a model
        return sources.model_folder(str(export))
    if Path(entry.model).is_dir():
        return sources.model_folder(entry.model)
    folder = DOWNLOADS / f"{entry.model.replace('/', '--')}+translator"
    download = DownloadTranslator(folder=folder, name=entry.model, optional=entry.optional)
    return sources.shared(download)
