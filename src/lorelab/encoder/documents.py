"""One seeded shuffle of a language's documents. The held-out set and every corpus are taken
from its start, so they are nested. Text is streamed; only a few numbers per document are kept.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from lorelab.data.overlap import overlap_key
from lorelab.data.readers import read_documents
from lorelab.data.sampling import seeded_rank
from lorelab.data.tally import log_tally
from lorelab.errors import LorelabError
from lorelab.experiment.datasets import TextData
from lorelab.experiment.encoder_config import Sampling
from lorelab.experiment.encoder_steps import SampleCorpus, ShuffleDocuments
from lorelab.experiment.records import Facts
from lorelab.experiment.step import Source
from lorelab.files import stored_lines, write_lines
from lorelab.tokens.store import write_array

DOCUMENT = np.dtype([("rank", "<u8"), ("source", "<i4"), ("index", "<i8"), ("words", "<i8")])
SHORTFALL = 0.02
Sources = Sequence[Source[TextData]]
log = logging.getLogger(__name__)


def shuffle_documents(step: ShuffleDocuments) -> Facts:
    tally: Counter[str] = Counter()
    order = survey(step.sources, step.sampling, tally)
    if step.held_out_source:
        sources: Sources = [step.held_out_source]
        candidates = survey(sources, step.sampling.model_copy(update={"min_sentences": 1}), tally)
        held_out = first_words(candidates, step.sampling.held_out_words, ())
        tally["training documents that are in the held-out set, dropped"] = int(
            np.isin(order["rank"], held_out["rank"]).sum()
        )
    else:
        sources = step.sources
        held_out = first_words(order, step.sampling.held_out_words, step.shares)
    order = order[~np.isin(order["rank"], held_out["rank"])]
    log_tally("the text", tally)
    if not len(order):
        raise LorelabError(
            f"No document is left to train on after {held_out['words'].sum():,} words were held "
            "out. Lower `sampling.held_out_words` or `sampling.min_sentences`, or add text."
        )
    write_documents(step.held_out, chosen_documents(sources, held_out))
    write_array(step.order, order)
    return {"available": size_of(order), "held_out": size_of(held_out), "reading": +tally}


def sample_corpus(step: SampleCorpus) -> Facts:
    shares = step.shuffle.shares
    chosen = first_words(np.load(step.shuffle.order), step.words, shares)
    words = [int(chosen["words"][chosen["source"] == i].sum()) for i in range(len(step.sources))]
    names = [source.name for source in step.sources]
    if shares:
        for name, found, share in zip(names, words, shares, strict=True):
            check_enough(name, found, round(step.words * share / sum(shares)))
    else:
        check_enough(" and ".join(names), sum(words), step.words)

    remove = step.shuffle.sampling.overlap == "remove"
    held_out = {overlap_key(line) for line in stored_lines(step.shuffle.held_out)}
    recurring: Counter[str] = Counter()
    documents = chosen_documents(step.sources, chosen)
    write_documents(step.text, screened(documents, held_out, remove, recurring))
    if recurring:
        log.warning(
            "%d training sentences (%d words) recur in the held-out set. They were %s.",
            recurring["sentences"],
            recurring["words"],
            "removed" if remove else "kept",
        )
    size = size_of(chosen)
    if remove:
        size = {key: count - recurring[key] for key, count in size.items()}
        check_enough("text", size["words"], step.words, "Set `sampling.overlap: report`.")
    by_source = dict(zip(names, words, strict=True))
    return size | {"words_drawn": by_source, "also_held_out": recurring}


def screened(
    documents: Iterable[list[str]], held_out: set[str], remove: bool, recurring: Counter[str]
) -> Iterator[list[str]]:
    """Different documents still share sentences, such as a news agency's."""
    for document in documents:
        kept = []
        for sentence in document:
            if hit := overlap_key(sentence) in held_out:
                recurring.update(sentences=1, words=sentence.count(" ") + 1)
            if not (hit and remove):
                kept.append(sentence)
        if kept:
            yield kept
        else:
            recurring["documents"] += 1


def survey(sources: Sources, sampling: Sampling, tally: Counter[str]) -> np.ndarray:
    """The usable documents in shuffled order. A document's place follows from its text, so
    copies meet, and only the first is kept."""

    def entries() -> Iterator[tuple[int, int, int, int]]:
        for number, source in enumerate(sources):
            for index, document in enumerate(read_documents(source.dataset, tally)):
                if len(document) < sampling.min_sentences:
                    tally["documents under `min_sentences` dropped"] += 1
                    continue
                text = " ".join(document)
                rank = seeded_rank(overlap_key(text), sampling.seed)
                yield rank, number, index, text.count(" ") + 1

    documents = np.fromiter(entries(), dtype=DOCUMENT)
    _, first = np.unique(documents["rank"], return_index=True)
    tally["repeated documents dropped"] += len(documents) - len(first)
    return documents[first]


def first_words(order: np.ndarray, budget: int, shares: Sequence[float]) -> np.ndarray:
    """Whole documents from the start of `order` until each source has its share of the budget."""
    if not shares:
        return order[np.cumsum(order["words"]) - order["words"] < budget]
    parts = [
        first_words(order[order["source"] == number], round(budget * share / sum(shares)), ())
        for number, share in enumerate(shares)
    ]
    return np.concatenate(parts)


def check_enough(
    name: str, found: int, wanted: int, remedy: str = "Lower `words`, or add text."
) -> None:
    if found < (1 - SHORTFALL) * wanted:
        raise LorelabError(
            f"This corpus needs {wanted:,} words of {name}, but only {found:,} are there beside "
            f"the held-out set. {remedy}"
        )


def chosen_documents(sources: Sources, chosen: np.ndarray) -> Iterator[list[str]]:
    """In the order of their files: training shuffles anew in every epoch."""
    for number, source in enumerate(sources):
        wanted = set(chosen["index"][chosen["source"] == number].tolist())
        for index, document in enumerate(read_documents(source.dataset, Counter())):
            if index in wanted:
                yield document


def write_documents(path: Path, documents: Iterable[list[str]]) -> None:
    """A sentence a line, and an empty line after each document."""
    write_lines(path, (line for document in documents for line in (*document, "")))


def size_of(documents: np.ndarray) -> Facts:
    return {"documents": len(documents), "words": int(documents["words"].sum())}
