import json
from collections import Counter

import pytest
from data.reading import examples, write

from lorelab.errors import LorelabError

FIRST = "\ufeffÉÉÉÉÉÉÉÉÉÉÉÉ saw Seán.  Then Seán left. It rained. Night fell."
SECOND = "A lone sentence."


def question(name, text, start):
    return {"id": name, "question": f"{name}?", "answers": [{"text": text, "answer_start": start}]}


def squad(folder, first, second=()):
    paragraphs = [{"context": FIRST, "qas": first}, {"context": SECOND, "qas": list(second)}]
    return write(folder, "a.json", json.dumps({"data": [{"paragraphs": paragraphs}]}))


@pytest.mark.parametrize("start", [FIRST.rindex("Seán"), FIRST.encode().rindex("Seán".encode())])
def test_offsets_count_characters_or_bytes_of_the_raw_text(tmp_path, start):
    positive, negative = examples("pairs", squad(tmp_path, [question("q", "Seán", start)]))
    assert positive == {
        "text": "q?",
        "text_b": "Then Seán left.",
        "label": "entailment",
        "group": "q",
    }
    assert negative["label"] == "not_entailment" and negative["group"] == "q"
    assert negative["text_b"] in FIRST and negative["text_b"] != positive["text_b"]


def test_the_set_is_exactly_balanced_and_seeded(tmp_path):
    path = squad(tmp_path, [question(f"q{n}", "rained", FIRST.index("rained")) for n in range(20)])
    found = examples("pairs", path)
    assert Counter(example["label"] for example in found) == {
        "entailment": 20,
        "not_entailment": 20,
    }
    assert len({example["text_b"] for example in found}) == 4
    assert found == examples("pairs", path) != examples("pairs", path, qnli={"seed": "2"})


def test_paragraphs_take_negatives_from_their_article(tmp_path):
    path = squad(tmp_path, [], [question("q", "lone", 2)])
    positive, negative = examples("pairs", path, qnli={"unit": "paragraph"})
    assert positive["text_b"] == SECOND and negative["text_b"].endswith("Night fell.")


def test_unusable_questions_are_counted(tmp_path):
    impossible = {"id": "i", "question": "?", "answers": [], "is_impossible": True}
    first = [question("q", "rained", 0), question("lost", "snow", 3), impossible]
    path = squad(tmp_path, first, [question("alone", "lone", 2)])
    assert len(examples("pairs", path, tally := Counter())) == 2
    assert sorted(tally.values()) == [1, 1, 1, 1]


def test_tydi_articles_are_cut_at_byte_offsets(tmp_path):
    def span(start, end):
        return {"plaintext_start_byte": start, "plaintext_end_byte": end}

    record = {
        "example_id": 7,
        "language": "finnish",
        "question_text": "Mikä?",
        "document_plaintext": "Ää öö.\nYö tuli. Pää on.",
        "passage_answer_candidates": [span(0, 10), span(11, 30)],
        "annotations": [{"passage_answer": {"candidate_index": 1}, "minimal_answer": span(21, 26)}],
    }
    lines = [json.dumps(record), json.dumps(record | {"language": "thai"})]
    path = write(tmp_path, "a.jsonl", "\n".join(lines))
    with pytest.raises(LorelabError, match=r"qnli\.language"):
        examples("pairs", path)
    expected = {"paragraph": ["Yö tuli. Pää on.", "Ää öö."], "sentence": ["Pää on.", "Yö tuli."]}
    for unit, texts in expected.items():
        found = examples("pairs", path, qnli={"unit": unit, "language": "finnish"})
        assert [example["text_b"] for example in found] == texts
