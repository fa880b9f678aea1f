import json
from collections import Counter

import pytest
from data.reading import examples, write
from data.samples import LABELLED, TAGGED, TAGGED_FILES, conll
from hypothesis import given, settings
from hypothesis import strategies as st

from lorelab.data.datasets import TaskData
from lorelab.data.readers import clean, read_examples
from lorelab.errors import LorelabError


@pytest.mark.parametrize("name", TAGGED_FILES)
def test_every_form_gives_the_same_tagged_sentences(tmp_path, name):
    assert examples("tagging", write(tmp_path, name, TAGGED_FILES[name])) == TAGGED


words = st.text(st.characters(categories=("L", "N", "P")), min_size=1, max_size=4).map(clean)
tagged = st.lists(st.tuples(words, st.sampled_from(["O", "B-X", "I-X"])), min_size=1, max_size=4)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(sentences=st.lists(tagged, min_size=1, max_size=3), gap=st.sampled_from(" \t"))
def test_written_conll_comes_back(tmp_path_factory, sentences, gap):
    path = write(tmp_path_factory.getbasetemp(), "a.conll", conll(f"{{w}}{gap}{{t}}", sentences))
    found = examples("tagging", path, text_column="1", label_column="2")
    assert [list(zip(s["tokens"], s["tags"], strict=True)) for s in found] == sentences


def test_tab_separated_csv_with_the_tag_not_in_the_last_column(tmp_path):
    text = "<HEADLINE>\t\t\n\t\t\n" + conll("{w}\t{t}\tO", between="\t\t\n")
    path = write(tmp_path, "a.csv", text)
    with pytest.raises(LorelabError, match="Set label_column"):
        examples("tagging", path)
    assert examples("tagging", path, tally := Counter(), label_column="2") == TAGGED
    assert tally == {"document markers skipped": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conll", "a O\nb O\nNew York B-LOC\n", "line 3: has 3 columns"),
        ("a.conll", "a O\nb\nc O\n", "line 2: has 1 columns"),
        ("a.conll", "a O\n" * 600, "where sentences end"),
        ("a.jsonl", '{"tokens": ["a", "b"], "tags": ["O"]}', "line 1: has 2 words and 1 tags"),
        ("a.jsonl", '{"tokens": ["a"], "ner_tags": [0]}', "rename_labels"),
    ],
    ids=range(5),
)
def test_unclear_tags_are_refused(tmp_path, name, content, message):
    with pytest.raises(LorelabError, match=message):
        examples("tagging", write(tmp_path, name, content))


def test_numbered_tags_can_be_named_and_empty_sentences_are_counted(tmp_path):
    text = '{"tokens": ["a", "b"], "ner_tags": [0, 1]}\n{"tokens": [], "ner_tags": []}'
    path = write(tmp_path, "a.jsonl", text)
    found = examples("tagging", path, tally := Counter(), rename_labels={"0": "O", "1": "B-X"})
    assert found == [{"tokens": ["a", "b"], "tags": ["O", "B-X"]}]
    assert tally == {"sentences without words dropped": 1}


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [
        ("a.tsv", "", lambda text, label: f"{label}\t{text}"),
        ("a.tsv", "", lambda text, label: f"{text}\t{label}"),
        ("a.csv", "id\tCategory\tTEXT\n", lambda text, label: f"1\t{label}\t{text}"),
        ("a.txt", "", lambda text, label: f"__label__{label} {text}"),
        ("a.jsonl", "", lambda text, label: json.dumps({"label": label, "sentence": text})),
    ],
)
def test_every_form_gives_the_same_labelled_texts(tmp_path, name, header, line):
    path = write(tmp_path, name, header + "\n".join(line(*row) for row in LABELLED))
    assert examples("classification", path) == [{"text": t, "label": c} for t, c in LABELLED]


def test_labels_are_renamed_and_dropped_with_a_count(tmp_path):
    path = write(tmp_path, "a.csv", "text,label\na,0\nb,plot\nc,\n,0\nd,1\n")
    settings = {"rename_labels": {"0": "bad"}, "drop_labels": "plot"}
    found = examples("classification", path, tally := Counter(), **settings)
    assert found == [{"text": "a", "label": "bad"}, {"text": "d", "label": "1"}]
    assert tally.total() == 4 and tally["examples labelled plot dropped"] == 1


def test_a_test_item_without_text_is_kept_for_scoring(tmp_path):
    path = write(tmp_path, "a.csv", "text,label\na,0\n,1\n")
    dataset = TaskData(kind="classification", train=path, test=path)
    assert list(read_examples(dataset, "test", tally := Counter()))[1] == {"text": "", "label": "1"}
    assert tally["examples kept with an empty text"] == 1


def test_a_label_in_two_spellings_is_refused_until_settled(tmp_path):
    path = write(tmp_path, "a.csv", "text,label\na,pos\nb,Pos\n")
    with pytest.raises(LorelabError, match="'Pos', and the data set also 'pos'"):
        examples("classification", path)
    assert examples("classification", path, rename_labels={"Pos": "pos"})[1]["label"] == "pos"


def test_several_labels_are_refused(tmp_path):
    with pytest.raises(LorelabError, match="line 2: has 2 labels"):
        examples(
            "classification", write(tmp_path, "a.txt", "__label__a x\n__label__a __label__b y")
        )
    with pytest.raises(LorelabError, match="has several labels"):
        examples("classification", write(tmp_path, "a.jsonl", '{"text": "x", "labels": [1, 2]}'))


def test_pairs_by_name_or_by_number(tmp_path):
    expected = [{"text": "Who?", "text_b": '"Me.', "label": "yes"}] * 2
    named = write(tmp_path, "a.tsv", "sentence\tquestion\tlabel\n" + '"Me.\tWho?\tyes\n' * 2)
    assert examples("pairs", named) == expected
    bare = write(tmp_path, "b.tsv", 'yes\tq_0\tWho?\t"Me.\n' * 2)
    with pytest.raises(LorelabError, match="4 columns and no header"):
        examples("pairs", bare)
    assert examples("pairs", bare, text_column="3", text_b_column="4", label_column="1") == expected
