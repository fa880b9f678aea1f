"""A folder whose files are named for train, dev and test."""

import re
from collections.abc import Sequence
from pathlib import Path

from lorelab.data.datasets import Data
from lorelab.data.inspection.kinds import guess_kind
from lorelab.data.readers.languages import named_for
from lorelab.errors import LorelabError

SPLIT_NAMES = {"train": "train(ing)?", "valid": "dev(el)?|val(id(ation)?)?|testa", "test": "testb?"}


def splits_in(folder: Path) -> dict[str, list[str]]:
    """Return a folder's files, by the `train`, `dev` or `test` in their names."""
    splits: dict[str, list[str]] = {}
    for file in sorted(filter(Path.is_file, folder.glob("[!.~]*"))):
        for split, pattern in SPLIT_NAMES.items():
            if re.search(f"(?i)(?<![a-z])({pattern})(?![a-z])", file.name):
                splits.setdefault(split, []).append(str(file))
                break
    return splits


def is_one_side(file: str, reading: Data) -> bool:
    """Tell running text, which needs a second file to make pairs, from a file of pairs."""
    return guess_kind([file], reading, bilingual=False) == "text"


def parts_of(files: list[str], languages: Sequence[str], reading: Data) -> list[list[str]]:
    """Return a split's files of pairs one by one, or the source's file with the target's."""
    by_language = {named_for(Path(file).name, languages): file for file in files}
    if len(files) == 2 and set(by_language) == set(languages):
        return [[by_language[language] for language in languages]]
    if len(files) > 1 and any(is_one_side(file, reading) for file in files):
        raise LorelabError(
            f"{', '.join(files)}: a split needs files of pairs, or two whose names end in "
            f"{languages[0]} and {languages[1]}. Rename them, or move the others away."
        )
    return [[file] for file in files]
