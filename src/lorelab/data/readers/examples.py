"""Labelled examples for tagging, classification and pairs of texts."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lorelab.data.datasets import TaskData
from lorelab.data.qnli import build_qnli
from lorelab.data.readers.cleaning import clean, clean_counted
from lorelab.data.readers.columns import Column, read_columns
from lorelab.data.readers.formats import format_of
from lorelab.data.readers.lines import read_lines
from lorelab.data.readers.objects import as_text
from lorelab.data.readers.opening import Source, one_file
from lorelab.data.readers.questions import holds_questions, read_questions
from lorelab.data.readers.tagging import read_tagged

Examples = Iterator[dict[str, Any]]

LABEL = ("label", "labels|category|class|sentiment|polarity|topic|gold_label|intent|emotion|target")
TEXT = ("text", "sentence|content|body|review|tweet|comment|document|article|message|utterance")
FIRST = ("text|text_?[a1]|sentence_?[a1]", "question|premise|query|question_?1")
SECOND = (
    "text_?[b2]|sentence_?[b2]",
    "sentence|hypothesis|passage|paragraph|context|answer|question_?2",
)


def read_examples(dataset: TaskData, split: str, tally: Counter[str]) -> Examples:
    """The examples of `train`, `valid` or `test`.

    Their keys are `tokens` and `tags`, or `text`, `label` and for pairs `text_b`. Pairs that
    are built from questions also have `group`, the question's identifier. A text can be empty in
    `valid` and `test` only, where leaving an item out would change the score.
    """
    for location in getattr(dataset, split) or ():
        source = one_file(location, tally)
        if dataset.kind == "tagging":
            examples = read_tagged(source, dataset, tally)
        else:
            examples = _labelled(source, dataset, split, tally)
        found = False
        for example in examples:
            found = True
            yield example
        if not found:
            raise source.fault(None, "holds no usable example. Check kind and the columns.")


def _labelled(source: Source, dataset: TaskData, split: str, tally: Counter[str]) -> Examples:
    rename = {clean(old): clean(new) for old, new in dataset.rename_labels.items()}
    drop = {clean(label) for label in dataset.drop_labels}
    spellings: dict[str, str] = {}
    for raw in _records(source, dataset, tally):
        example = {name: clean_counted(value, tally) for name, value in raw.items()}
        label = example["label"]
        if label in drop:
            tally[f"examples labelled {label} dropped"] += 1
        elif not label:
            tally["examples without a label dropped"] += 1
        elif split == "train" and not all(example.values()):
            tally["examples without text dropped"] += 1
        else:
            if not all(example.values()):
                tally["examples kept with an empty text"] += 1
            if label not in rename:
                _check_spelling(source, label, spellings)
            yield example | {"label": rename.get(label, label)}


def _check_spelling(source: Source, label: str, seen: dict[str, str]) -> None:
    """Refuse labels that differ only in spelling. A slip such as `Pos` for `pos` would become a
    class of its own."""
    other = seen.setdefault(label.casefold().rstrip("."), label)
    if other != label:
        raise source.fault(
            None,
            f"has the labels {other!r} and {label!r}. Say whether they are one class with "
            f"rename_labels: {{{label}: {other}}}, or two with {{{label}: {label}}}.",
        )


def _records(source: Source, dataset: TaskData, tally: Counter[str]) -> Examples:
    form = format_of(source, dataset, "table")
    pairs = dataset.kind == "pairs"
    if form == "json" and pairs and holds_questions(source, dataset):
        yield from build_qnli(read_questions(source, dataset, tally), dataset.qnli.seed, tally)
    elif form == "fasttext" and not pairs:
        yield from _fasttext(source, dataset, tally)
    elif form in ("table", "xlsx", "json"):
        columns = [Column("text_column", dataset.text_column, FIRST if pairs else TEXT)]
        if pairs:
            columns.append(Column("text_b_column", dataset.text_b_column, SECOND))
        columns.append(Column("label_column", dataset.label_column, LABEL))
        names = [column.setting.removesuffix("_column") for column in columns]

        def guess(rows: list[list[str]]) -> list[int] | None:
            return _label_last(rows) if len(rows[0]) == len(columns) else None

        for line, values in read_columns(source, form, dataset, columns, guess, tally):
            yield {n: as_text(v, source, line) for n, v in zip(names, values, strict=True)}
    else:
        raise source.fault(None, f"is {form}, which does not suit {dataset.kind}. Check kind.")


def _label_last(rows: list[list[str]]) -> list[int] | None:
    """Guess the columns: the texts in order, then as the label the shortest one whose values
    recur."""
    columns = list(zip(*rows, strict=True))
    label = min(range(len(columns)), key=lambda i: sum(map(len, columns[i])))
    if len(set(columns[label])) == len(rows):
        return None
    return [i for i in range(len(columns)) if i != label] + [label]


def _fasttext(source: Source, dataset: TaskData, tally: Counter[str]) -> Examples:
    label = re.compile(r"(?<![^\s\ufeff])__label__(\S*)\s?")
    for number, line in enumerate(read_lines(source, dataset.encoding, tally), 1):
        labels = label.findall(line)
        if len(labels) > 1:
            raise source.fault(number, f"has {len(labels)} labels. Keep one label an example.")
        if line.strip():
            yield {"text": label.sub("", line), "label": "".join(labels)}
        else:
            tally["empty rows skipped"] += 1
