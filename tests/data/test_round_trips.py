"""What is written in a format comes back. Pairs and CoNLL have theirs beside their other tests."""

import pytest
from data.reading import documents, examples, pairs, write
from data.samples import json_lines, po, table, workbook
from hypothesis import given, settings
from hypothesis import strategies as st

from lorelab.data.readers import clean

letters = st.characters(exclude_categories=("Cs", "Cc", "Cn")) | st.sampled_from('",;\t<&\\ ')
texts = st.text(letters, max_size=10).map(lambda text: f"A {text}. {text}")
labels = st.sampled_from(["007", "NA", "null", "1.50"])
TABLES = {
    "a.csv": table,
    "b.csv": lambda rows: table(rows, ";"),
    "a.xlsx": lambda rows: workbook(sheet=rows),
    "a.jsonl": lambda rows: json_lines(dict(zip(rows[0], row, strict=True)) for row in rows[1:]),
}
quick = settings(max_examples=15)


@pytest.mark.parametrize("name", TABLES)
@quick
@given(rows=st.lists(st.tuples(texts, texts, labels), min_size=1, max_size=4))
def test_tables(tmp_path_factory, name, rows):
    path = write(
        tmp_path_factory.getbasetemp(), name, TABLES[name]([("text", "text_b", "label"), *rows])
    )
    rows = [tuple(map(clean, row)) for row in rows]
    assert [tuple(e.values()) for e in examples("pairs", path)] == rows
    assert examples("classification", path) == [{"text": a, "label": c} for a, _, c in rows]
    assert documents(path) == [[a] for a, _, _ in rows]
    assert pairs(path, columns=("text", "text_b")) == [row[:2] for row in rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@quick
@given(st.lists(st.lists(texts, min_size=1, max_size=3), min_size=1, max_size=3))
def test_running_text(tmp_path_factory, encoding, written):
    text = "\r\n\r\n".join(map("\r\n".join, written)).encode(encoding)
    path = write(tmp_path_factory.getbasetemp(), "a.txt", text)
    assert documents(path) == [list(map(clean, lines)) for lines in written]


@quick
@given(st.lists(st.tuples(texts, labels), min_size=1, max_size=4))
def test_fasttext(tmp_path_factory, rows):
    text = "".join(f"__label__{label} {text}\n" for text, label in rows)
    found = examples("classification", write(tmp_path_factory.getbasetemp(), "a.txt", text))
    assert found == [{"text": clean(text), "label": label} for text, label in rows]


@quick
@given(st.dictionaries(texts.map(clean), texts.map(clean), min_size=1, max_size=4))
def test_gettext(tmp_path_factory, messages):
    path = write(tmp_path_factory.getbasetemp(), "a.po", po(messages.items()))
    assert pairs(path) == list(messages.items())
