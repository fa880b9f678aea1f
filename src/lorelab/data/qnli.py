"""QNLI from question answering: does this text answer this question?"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    answer: str
    """The sentence or paragraph that holds the answer; empty if none does."""
    others: list[str]
    """The other sentences of that paragraph, or the other paragraphs of that article."""


def build_qnli(
    questions: Iterable[Question], seed: int, tally: Counter[str]
) -> Iterator[dict[str, str]]:
    """One positive and one negative pair for each question.

    So the set is exactly balanced, also after whole questions are held out, and the question
    alone says nothing about the label.
    """
    for question in questions:
        others = [other for other in question.others if other and other != question.answer]
        if not question.text or not question.answer:
            tally["questions without an answer dropped"] += 1
        elif not others:
            tally["questions dropped as no other text can be their negative"] += 1
        else:
            # A hash gives each question the same draw, whatever else the file holds.
            draw = int.from_bytes(hashlib.sha256(f"{seed} {question.id}".encode()).digest())
            texts = {"entailment": question.answer, "not_entailment": others[draw % len(others)]}
            for label, text in texts.items():
                yield {"text": question.text, "text_b": text, "label": label, "group": question.id}
