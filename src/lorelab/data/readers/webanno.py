"""WebAnno's and INCEpTION's TSV 3: a word a row, with a column for each feature of each layer."""

import re
from collections import Counter
from collections.abc import Iterator

from lorelab.data.datasets import TaskData
from lorelab.data.readers.conll import Sentence
from lorelab.data.readers.lines import read_lines
from lorelab.data.readers.opening import Source, listing

FIRST_FEATURE = 3
ANNOTATION = re.compile(r"((?:\\.|[^\\|\[])+)(?:\[(\d+)\])?")
# A word, and its annotations: a label and, if that spans words, a number.
Word = tuple[str, list[tuple[str, str]]]


def read_webanno(source: Source, dataset: TaskData, tally: Counter[str]) -> Iterator[Sentence]:
    features: list[str] = []
    words: list[Word] = []
    start, column, sentence = 0, 0, ""
    for number, line in enumerate(read_lines(source, dataset.encoding, tally), 1):
        cells = line.rstrip().split("\t")
        if line.startswith("#T_SP="):
            layer, *names = cells[0].split("|")
            features += [f"{layer.rpartition('.')[2]}.{name}" for name in names or [""]]
        elif place := re.fullmatch(r"(\d+)-\d+(\.\d+)?", cells[0]):
            column = column or label_column(source, features, dataset)
            if len(cells) <= column:
                raise source.fault(number, f"has only {len(cells)} columns. Export the file again.")
            if place[1] != sentence:
                yield from tagged(start, words, features[column - FIRST_FEATURE], tally)
                start, words, sentence = number, [], place[1]
            found = [
                (unquoted(a), n)
                for a, n in ANNOTATION.findall(cells[column])
                if a not in ("_", "*")
            ]
            if place[2] and words:
                tally["annotations of part of a word given to all of it"] += bool(found)
                words[-1][1].extend(found)
            else:
                words.append((unquoted(cells[2]), found))
        elif cells[0] and not line.lstrip('"\ufeff').startswith("#"):
            raise source.fault(number, "is no word of WebAnno TSV. Export the file again.")
    yield from tagged(start, words, features[column - FIRST_FEATURE] if words else "", tally)


def unquoted(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "tnr" else found[1], text)


def label_column(source: Source, features: list[str], dataset: TaskData) -> int:
    """Find the feature that `label_column` names, the entities' class, or the only one."""
    if (given := dataset.label_column or "").isdecimal():
        fitting = [i for i in range(len(features)) if i + FIRST_FEATURE + 1 == int(given)]
    else:
        wanted = given or "NamedEntity.value"
        fitting = [i for i, name in enumerate(features) if wanted in (name, *name.split("."))]
    if not given and len(features) == 1:
        fitting = [0]
    if len(fitting) != 1:
        raise source.fault(None, f"has the features {listing(features)}. Set label_column to one.")
    return FIRST_FEATURE + fitting[0]


def tagged(line: int, words: list[Word], feature: str, tally: Counter[str]) -> Iterator[Sentence]:
    """Yield the sentence, if it has words. Of stacked annotations the longest stays."""
    lengths = Counter(each for _, found in words for each in found if each[1])
    tags, before = [], None
    for _, found in words:
        chosen = max(found, key=lambda each: lengths[each], default=None)
        if len(set(found)) > 1:
            tally["words with several annotations, of which the longest was kept"] += 1
        if chosen is None:
            tags.append("O")
        else:
            prefix = "I-" if chosen == before and chosen[1] else "B-"
            tags.append(chosen[0] if feature.startswith("POS.") else prefix + chosen[0])
        before = chosen
    if words:
        yield line, [word for word, _ in words], tags
