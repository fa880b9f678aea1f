"""Translating lines so that nothing protected is lost, changed or made up, whatever the model
writes. The search leaves out digits and symbols where the source has none. Of its hypotheses the
best without a fault is taken. A loop is searched again, and other faults are mended."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from lorelab.translation.decode import mending
from lorelab.translation.decode.casing import truecased, with_capitals
from lorelab.translation.decode.glossary import Glossary
from lorelab.translation.decode.guards import Guarded, Reader, guard, marks_of
from lorelab.translation.decode.loops import repeat_length
from lorelab.translation.decode.marks import Markup
from lorelab.translation.decode.plurals import message_ranges, with_number_marked
from lorelab.translation.decode.results import Sentence, Translation
from lorelab.translation.decode.segments import joined, segments

# `£` is left out, as it also names a byte of other letters in some vocabularies.
SYMBOL, DIGIT = regex.compile(r"[%{}<>\\@#$€]"), regex.compile(r"\d")
UNREADABLE = "it was left untranslated, since the model lacks its letters"


class Hypothesis(NamedTuple):
    text: str
    confidence: float
    pieces: int


class Constraints(NamedTuple):
    """What a search must not write."""

    no_symbols: bool = False
    no_digits: bool = False
    no_repeats_of: int = 0
    """The length, in pieces, of the runs that must not recur."""


Hypotheses = Callable[[list[str], Constraints], Sequence[Iterable[Hypothesis]]]
"""Gives each text's hypotheses, the best first."""


class Draft(NamedTuple):
    shown: dict[str, str]
    marked: str
    hypothesis: Hypothesis
    faults: list[str]


@dataclass
class GuardedSearch:
    hypotheses: Hypotheses
    reader: Reader
    glossary: Glossary | None = None

    def translate(self, lines: Sequence[str]) -> list[Translation]:
        parts = [segments(line) for line in lines]
        found = iter(self.with_choices([sentence for own in parts for sentence in own[1::2]]))
        translations = []
        for own in parts:
            sentences = tuple(next(found) for _ in own[1::2])
            own[1::2] = [each.text for each in sentences]
            confidence = min((each.confidence for each in sentences), default=1.0)
            translations.append(Translation(joined(own), confidence, sentences))
        return translations

    def with_choices(self, sentences: list[str]) -> list[Sentence]:
        """Translate sentences, and then the messages inside their ICU placeholders."""
        found = self.with_terms(sentences)
        places = [(i, *each) for i, own in enumerate(found) for each in message_ranges(own.text)]
        if not places:
            return found
        markups = [Markup[str]() for _ in places]
        messages = [
            with_number_marked(found[i].text[start:end], markup)
            for (i, start, end), markup in zip(places, markups, strict=True)
        ]
        inner = zip(places, markups, self.translate(messages), strict=True)
        for (i, start, end), markup, message in reversed(list(inner)):
            own = found[i]
            text = own.text[:start] + "".join(markup.parts(message.text)) + own.text[end:]
            confidence = min(own.confidence, message.confidence)
            found[i] = Sentence(own.source, text, confidence, own.mended + message.mended)
        return found

    def with_terms(self, sentences: list[str]) -> list[Sentence]:
        """A model words a sentence best when it sees all of it. So terms are hidden from it only
        where it does not arrive at their translations by itself."""
        found = self.sentences(sentences, None)
        if glossary := self.glossary:
            lacking = [i for i, s in enumerate(found) if not glossary.is_obeyed(s.source, s.text)]
            again = self.sentences([sentences[i] for i in lacking], glossary)
            for i, sentence in zip(lacking, again, strict=True):
                found[i] = sentence
        return found

    def sentences(self, sentences: list[str], glossary: Glossary | None) -> list[Sentence]:
        reader = self.reader
        guarded = [truecased(guard(s, reader, glossary), reader.lower_case) for s in sentences]
        worded = {i: each for i, each in enumerate(guarded) if each.has_words}
        drafts = self.drafts(worded, {})
        repeats = {
            i: repeat_length(draft.hypothesis.pieces, len(draft.marked))
            for i, draft in drafts.items()
            if mending.LOOPING in draft.faults
        }
        for i, draft in self.drafts({i: worded[i] for i in repeats}, repeats).items():
            drafts[i] = min(draft, drafts[i], key=lambda each: len(each.faults))
        phrases = self.phrases(worded, drafts)
        found = [
            Sentence(source, own.source, 0.0, (UNREADABLE,))
            if own.is_unreadable
            else Sentence(source, own.source)
            for source, own in zip(sentences, guarded, strict=True)
        ]
        for i, draft in drafts.items():
            text, notes = draft.marked, draft.faults
            if worded[i].items or notes:
                text, notes = mending.mended(worded[i], draft.marked, notes, phrases.get(i, {}))
            found[i] = Sentence(sentences[i], text, draft.hypothesis.confidence, tuple(notes))
        return found

    def drafts(self, guarded: dict[int, Guarded], repeats: dict[int, int]) -> dict[int, Draft]:
        """For each sentence, return the best hypothesis of those with the fewest faults."""
        shown = {i: own.shown(self.reader) for i, own in guarded.items()}
        groups: dict[Constraints, dict[int, str]] = {}
        for i, own in guarded.items():
            text = own.for_model(shown[i])
            lacks = not SYMBOL.search(text), not DIGIT.search(text)
            groups.setdefault(Constraints(*lacks, repeats.get(i, 0)), {})[i] = text
        return {
            i: best_draft(guarded[i], shown[i], beam)
            for constraints, texts in groups.items()
            for i, beam in zip(texts, self.hypotheses([*texts.values()], constraints), strict=True)
        }

    def phrases(
        self, guarded: dict[int, Guarded], drafts: dict[int, Draft]
    ) -> dict[int, dict[str, str]]:
        """Translate the words inside each pair of tags that the model has not placed itself."""
        texts = {}
        for i, draft in drafts.items():
            own = guarded[i]
            openings = marks_of(own.items, "opening")
            if openings and not mending.has_its_tags(own, draft.shown, draft.marked):
                for mark in openings:
                    words = own.marked.partition(mark)[2].partition(own.items[mark].partner)[0]
                    texts[i, mark] = own.for_model(dict.fromkeys(own.items, ""), words)
        phrases: dict[int, dict[str, str]] = {}
        found = self.hypotheses(list(texts.values()), Constraints(True, True)) if texts else []
        for (i, mark), hypotheses in zip(texts, found, strict=True):
            words = mending.only_words(next(iter(hypotheses)).text)
            phrases.setdefault(i, {})[mark] = words
        return phrases


def best_draft(guarded: Guarded, shown: dict[str, str], beam: Iterable[Hypothesis]) -> Draft:
    drafts = []
    for hypothesis in beam:
        marked = with_capitals(mending.read(guarded, shown, hypothesis.text), guarded)
        drafts.append(Draft(shown, marked, hypothesis, mending.faults(guarded, shown, marked)))
        if not drafts[-1].faults:
            break
    return min(drafts, key=lambda each: len(each.faults))
