"""Tagged sentences: a word a row as in CoNLL, or a sentence a row."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lorelab.data.datasets import TaskData
from lorelab.data.readers.artefacts import Cleaner
from lorelab.data.readers.columns import Column, read_columns, read_rows
from lorelab.data.readers.conll import Sentence, read_conllu, read_word_rows, split_lines
from lorelab.data.readers.formats import ROWS, TABULAR, format_of
from lorelab.data.readers.labels import Labels, lack_prefixes, stray_tag, with_prefixes
from lorelab.data.readers.lines import peek
from lorelab.data.readers.objects import as_text, printed_list
from lorelab.data.readers.opening import Source
from lorelab.data.readers.spans import UNANNOTATED, is_span_list, tagged_words
from lorelab.data.readers.tables import HEAD, Row
from lorelab.data.readers.webanno import read_webanno
from lorelab.data.tally import PREFIXES, SPANS_MADE

TOKENS = ("tokens?|words?|form", "text|sentence")
TAGS = ("(ner_)?tags?|ner|labels?", "ne|entity|entities|spans|bio|iob|u?pos(_tags?)?")


def read_tagged(
    source: Source, dataset: TaskData, labels: Labels, tally: Counter[str]
) -> Iterator[dict[str, Any]]:
    """Yield a file's sentences, which are read whole, as their tags tell their own scheme."""
    sentences = list(_sentences(source, dataset, tally))
    prefix = _language_prefix([word for _, words, _ in sentences for word in words])
    first_texts = (" ".join(words) for _, words, _ in sentences[:HEAD])
    cleaner, examples, lines = Cleaner(dataset, first_texts, tally), [], dict[str, int]()
    for line, raw_tokens, raw_tags in sentences:
        if len(raw_tokens) != len(raw_tags):
            counts = f"{len(raw_tokens)} words and {len(raw_tags)} tags"
            raise source.fault(line, f"has {counts}. Give each word one tag.")
        tokens, tags = [], []
        for raw_token, raw_tag in zip(raw_tokens, raw_tags, strict=True):
            token, tag = cleaner(raw_token.removeprefix(prefix)), labels.read(raw_tag, tally)
            if not token:
                tally["empty words dropped"] += 1
                continue
            if not tag:
                raise source.fault(line, f"in this sentence {token!r} has no tag. Give it one.")
            if tag.isdecimal() and tag not in labels.renamed:
                # Numbers hide where entities begin, so they would be scored as plain tags.
                cause = f"the tag {tag} is a number. Name the tags: rename_labels: {{0: O, ...}}."
                raise source.fault(line, cause)
            tokens.append(token)
            tags.append(labels.rename(tag, source, line))
            lines.setdefault(tags[-1], line)
        if tokens:
            examples.append({"tokens": tokens, "tags": tags})
        else:
            tally["sentences without words dropped"] += 1
    cleaner.finish()
    if prefix:
        tally[PREFIXES] += sum(len(example["tokens"]) for example in examples)
    if stray := stray_tag(lines):
        raise source.fault(next(line for tag, line in lines.items() if repr(tag) in stray), stray)
    if lack_prefixes(Counter(tag for each in examples for tag in each["tags"]), dataset.entities):
        tally[SPANS_MADE] += len(examples)
        examples = [each | {"tags": with_prefixes(each["tags"])} for each in examples]
    return iter(examples)


def _language_prefix(words: list[str]) -> str:
    """Return the `sw:` that WikiANN puts before every word, if all have one."""
    found = re.match(r"[a-z]{2,6}(-[a-z]+)*:", words[0]) if len(set(words)) > 1 else None
    return found[0] if found and all(word.startswith(found[0]) for word in words) else ""


def _sentences(source: Source, dataset: TaskData, tally: Counter[str]) -> Iterator[Sentence]:
    form = format_of(source, dataset, "table" if dataset.delimiter else "conll")
    columns = [
        Column("text_column", dataset.text_column, TOKENS),
        Column("label_column", dataset.label_column, TAGS),
    ]
    if form == "conllu":
        return read_conllu(source, dataset, columns, tally)
    if form == "webanno":
        return read_webanno(source, dataset, tally)
    if form == "conll":
        return read_word_rows(source, split_lines(source, dataset, tally), dataset, columns, tally)
    if form not in TABULAR:
        raise source.fault(None, f"is {form}, which holds no tagged words. Check kind and format.")
    if form in ROWS:
        head, _ = peek(read_rows(source, form, dataset, columns, Counter()), HEAD)
        if not _sentence_a_row(head):
            rows = read_rows(source, form, dataset, columns, tally)
            return read_word_rows(source, rows, dataset, columns, tally)

    def two(rows: list[list[str]]) -> list[int] | None:
        """Choose the columns of words and tags. Of two columns, the tags are the one with fewer
        different words."""
        kinds = [len(set(" ".join(column).split())) for column in zip(*rows, strict=True)]
        if len(kinds) != 2 or kinds[0] == kinds[1]:
            return None
        return [0, 1] if kinds[0] > kinds[1] else [1, 0]

    records = list(read_columns(source, form, dataset, columns, two, tally))
    if any(is_span_list(tags) for _, (_, tags) in records):
        return _from_spans(records, source, tally)
    return (
        (line, _items(tokens, source, line), _items(tags, source, line))
        for line, (tokens, tags) in records
    )


def _from_spans(
    records: list[tuple[int, list[Any]]], source: Source, tally: Counter[str]
) -> Iterator[Sentence]:
    for line, (text, spans) in records:
        if spans == UNANNOTATED:
            tally["texts without an annotation dropped"] += 1
        else:
            yield line, *tagged_words(as_text(text, source, line), spans, source, line, tally)


def _sentence_a_row(head: list[Row]) -> bool:
    """Whether most rows have two cells of several words each, or a cell has spans."""
    rows = [cells for _, cells in head if any(cells)]
    several = [sum(bool(re.search(r"\S[ ,]+\S", cell)) for cell in cells) > 1 for cells in rows]
    return sum(several) * 3 > len(rows) or any(is_span_list(c) for cells in rows for c in cells)


def _items(value: Any, source: Source, line: int) -> list[str]:
    if isinstance(value, list):
        return [as_text(item, source, line) for item in value]
    text = as_text(value, source, line)
    items = printed_list(text)
    if items is None and re.fullmatch(r"(?s)\s*\['.*'\]\s*", text):
        raise source.fault(line, "has a printed list that cannot be read. Save it as JSON lines.")
    return items or re.findall(r"[^ \t\r\n]+", text)
