"""The data sets that the options of `lorelab init` name."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lorelab.data.datasets import MEMBER, DataSet, ParallelData, TaskData, parse_location
from lorelab.data.inspection.describing import UNNAMED, checked, describe_files
from lorelab.data.readers.languages import named_for
from lorelab.errors import LorelabError
from lorelab.pipeline.settings import suggest

PARALLEL, TEXT = "parallel", "text"
SPLIT_NAMES = {"train": "train(ing)?", "valid": "dev(el)?|val(id(ation)?)?|testa", "test": "testb?"}


@dataclass(frozen=True)
class Inputs:
    """As the command line gives them. `settings` holds reader settings by data set."""

    languages: Sequence[str] = ()
    parallel: Sequence[str] = ()
    text: Sequence[str] = ()
    tasks: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)


def data_sets(inputs: Inputs) -> dict[str, DataSet]:
    """Describe the data sets that the options name, with absolute paths."""
    files = {PARALLEL: inputs.parallel, TEXT: inputs.text}
    for task in inputs.tasks:
        name, equals, location = task.partition("=")
        if not (equals and location and re.fullmatch(r"\w[\w-]*", name)):
            raise LorelabError(f"--task {task}: write NAME=FILE, such as nerc=ner.conll.")
        if name in (*files, "mlm"):
            raise LorelabError(f"--task {task}: the name {name} is taken. Choose another.")
        files[name] = [location]
    paths = {name: list(map(absolute, each)) for name, each in files.items() if each}
    if not paths:
        raise LorelabError("There is no data. Give --parallel, --text or --task.")
    for name, settings in inputs.settings.items():
        if name not in paths or not isinstance(settings, dict):
            remedy = f"write --set DATA.KEY=VALUE; for DATA, {suggest(name, paths)}"
            raise LorelabError(f"--set {name}: {remedy}")
    return {name: data_set(name, each, inputs) for name, each in paths.items()}


def absolute(location: str) -> str:
    path, members = parse_location(location)
    if not path.exists():
        raise LorelabError(f"{path} does not exist. Check the path.")
    return MEMBER.join([os.path.abspath(path), *members])  # noqa: PTH100 (links stay as they are)


def data_set(name: str, files: list[str], inputs: Inputs) -> DataSet:
    settings = inputs.settings.get(name, {})
    if name == TEXT:
        return describe_files(files, "text", (), settings)
    splits = splits_in(Path(files[0])) if Path(files[0]).is_dir() else {"train": files}
    if name != PARALLEL:
        dataset = describe_files(splits["train"][:1], None, (), settings)
        if not isinstance(dataset, TaskData):
            raise LorelabError(
                f"{splits['train'][0]} shows no labels. Name its kind and columns, as in "
                f"--set {name}.kind=classification --set {name}.label_column=2."
            )
        return checked(DataSet, dataset.model_dump(exclude_unset=True) | splits)
    if len(inputs.languages) == 1:
        raise LorelabError("--parallel needs two --languages, the source and the target.")
    pairs = describe_files(splits["train"], "parallel", inputs.languages, settings)
    assert isinstance(pairs, ParallelData)
    if pairs.languages == UNNAMED:
        raise LorelabError(f"{files[0]} does not name its languages. Give them: --languages en ha.")
    if Path(files[0]).is_dir():
        splits = {split: in_order(each, pairs.languages) for split, each in splits.items()}
    return checked(DataSet, pairs.model_dump(exclude_unset=True) | splits)


def splits_in(folder: Path) -> dict[str, list[str]]:
    """Return a folder's files, by the `train`, `dev` or `test` in their names."""
    splits: dict[str, list[str]] = {}
    for file in sorted(folder.glob("[!.~]*")):
        for split, pattern in SPLIT_NAMES.items():
            if re.search(f"(?i)(?<![a-z])({pattern})(?![a-z])", file.name):
                splits.setdefault(split, []).append(str(file))
                break
    if "train" not in splits:
        raise LorelabError(
            f"{folder} has no file with train in its name. Name a file, or a folder whose files "
            "are named for train, dev and test."
        )
    return splits


def in_order(files: list[str], languages: Sequence[str]) -> list[str]:
    """Return one file of pairs, or the source's file and then the target's."""
    if len(files) == 1:
        return files
    by_language = {named_for(Path(file).name, languages): file for file in files}
    if len(files) != 2 or set(by_language) != set(languages):
        raise LorelabError(
            f"{', '.join(files)}: a split needs one file of pairs, or two whose names end in "
            f"{languages[0]} and {languages[1]}. Rename them, or move the others away."
        )
    return [by_language[language] for language in languages]
