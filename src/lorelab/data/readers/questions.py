"""Questions with marked answers, in the formats of SQuAD and TyDi QA."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lorelab.data.datasets import Data, Qnli, TaskData
from lorelab.data.qnli import Question
from lorelab.data.readers.cleaning import clean
from lorelab.data.readers.objects import read_objects
from lorelab.data.readers.opening import Source
from lorelab.data.readers.sentences import sentence_spans

Span = tuple[int, int]


def holds_questions(source: Source, dataset: Data) -> bool:
    _, first = next(read_objects(source, dataset, Counter()), (0, {}))
    return isinstance(first.get("data"), list) or "passage_answer_candidates" in first


def read_questions(source: Source, dataset: TaskData, tally: Counter[str]) -> Iterator[Question]:
    for line, record in read_objects(source, dataset, tally):
        try:
            if "data" in record:
                for article in record["data"]:
                    yield from _squad_article(article["paragraphs"], dataset.qnli, tally)
            elif not dataset.qnli.language:
                raise source.fault(line, "TyDi QA mixes languages. Set qnli.language.")
            elif record["language"] == dataset.qnli.language:
                yield _tydi_question(record, dataset.qnli, tally)
            else:
                tally["questions in other languages skipped"] += 1
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            cause = f"is not in the format of SQuAD or TyDi QA ({error!r}). Mend it."
            raise source.fault(line, cause) from None


def _squad_article(
    paragraphs: list[dict[str, Any]], settings: Qnli, tally: Counter[str]
) -> Iterator[Question]:
    contexts = [clean(paragraph["context"]) for paragraph in paragraphs]
    for paragraph, cleaned in zip(paragraphs, contexts, strict=True):
        # Offsets count the characters of the text as it stands, so it is cleaned afterwards.
        context = paragraph["context"]
        sentences = list(sentence_spans(context))
        for entry in paragraph["qas"]:
            name = str(entry.get("id") or clean(entry["question"]))
            if settings.language and not name.startswith(f"{settings.language}-"):
                tally["questions in other languages skipped"] += 1
                continue
            marked = [] if entry.get("is_impossible") else entry["answers"]
            spans = [span for answer in marked if (span := _locate(context, answer, tally))]
            if marked and not spans:
                tally["questions dropped as their answer is not in the text"] += 1
            elif settings.unit == "paragraph":
                others = [other for other in contexts if other != cleaned]
                yield Question(name, clean(entry["question"]), cleaned if spans else "", others)
            else:
                answer, others = _by_sentence(context, sentences, spans, tally)
                yield Question(name, clean(entry["question"]), answer, others)


def _locate(context: str, answer: dict[str, Any], tally: Counter[str]) -> Span | None:
    """Find the answer. Where the answer is. Its offset counts characters, or bytes as in TyDi
    QA."""
    text, offset = answer["text"], int(float(answer["answer_start"]))
    if not text.strip():
        return None
    for start in (offset, _characters(context.encode(), 0, offset)):
        if offset >= 0 and context.startswith(text, start):
            return start, start + len(text)
    if context.count(text) == 1:
        tally["answers found by their text, as their offset is wrong"] += 1
        return context.index(text), context.index(text) + len(text)
    return None


def _characters(data: bytes, start: int, end: int) -> int:
    return len(data[start:end].decode(errors="ignore"))


def _by_sentence(
    context: str, sentences: list[Span], answers: list[Span], tally: Counter[str]
) -> tuple[str, list[str]]:
    """Return the sentence with the first answer, and the sentences with none."""

    def touching(answer: Span) -> list[Span]:
        return [(start, end) for start, end in sentences if start < answer[1] and answer[0] < end]

    holding = touching(answers[0]) if answers else []
    if not holding:
        return "", []
    if len(holding) > 1:
        tally["answers whose several sentences were joined"] += 1
    taken = {span for answer in answers for span in touching(answer)}
    others = [clean(context[start:end]) for start, end in sentences if (start, end) not in taken]
    return clean(context[holding[0][0] : holding[-1][1]]), others


def _tydi_question(record: dict[str, Any], settings: Qnli, tally: Counter[str]) -> Question:
    """Read a question of the primary task, which comes with its whole article."""

    def span(item: dict[str, Any]) -> Span:
        return int(item["plaintext_start_byte"]), int(item["plaintext_end_byte"])

    article = record["document_plaintext"].encode()
    bounds = [span(candidate) for candidate in record["passage_answer_candidates"]]
    passages = [article[start:end].decode(errors="ignore") for start, end in bounds]
    notes = [
        (int(note["passage_answer"]["candidate_index"]), note) for note in record["annotations"]
    ]
    chosen = [index for index, _ in notes if index >= 0]
    name, text = str(record["example_id"]), clean(record["question_text"])
    if not chosen:
        return Question(name, text, "", [])
    context = passages[chosen[0]]
    if settings.unit == "paragraph":
        others = [clean(passage) for i, passage in enumerate(passages) if i not in chosen]
        return Question(name, text, clean(context), others)
    origin = bounds[chosen[0]][0]
    marked = [span(note["minimal_answer"]) for index, note in notes if index == chosen[0]]
    answers = [
        (_characters(article, origin, start), _characters(article, origin, end))
        for start, end in marked
        if start >= 0
    ]
    return Question(
        name, text, *_by_sentence(context, list(sentence_spans(context)), answers, tally)
    )
