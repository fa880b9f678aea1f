"""Bringing a sentence into the form that a model was trained on. What the model cannot be trusted
with is taken out, and carried beside it."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import regex

from lorelab.data.protected import PRINTF, Span
from lorelab.data.readers import clean
from lorelab.data.words import UNSPACED
from lorelab.tokens.placeholders import CLOSING, NUMBERS, OPENING, WORDS
from lorelab.translation.decode.glossary import Glossary
from lorelab.translation.decode.marks import (
    ATOMS,
    CLOSINGS,
    FIRST_ATOM,
    MOST_MARKS,
    PAIRED,
    paired_tags,
    partner,
    spans_in,
)

LETTER = rf"(?:(?!{UNSPACED.pattern})[\p{{L}}\p{{M}}])"
WORD = regex.compile(rf"{LETTER}+")
PART = regex.compile(rf"(?P<word>{LETTER}+(?:[\u200c\u200d]{LETTER}+)*)|(?!\s)\X")
FORMATTED_INSIDE = regex.compile(rf"(?<!{LETTER}){LETTER}++(?:{PAIRED.pattern}++\p{{Ll}}++)++")
# These take their arguments in the order in which they stand.
UNNUMBERED = regex.compile(rf"%%(*SKIP)(*FAIL)|(?!%\(|%\d+\$|%<){PRINTF}|\{{(?:[:!][^{{}}]*)?\}}")
RARE_CAPITAL = regex.compile(r"(?![A-Z])\p{Lu}")
ITEM = regex.compile(f"[{ATOMS}]")
PLAINER = {"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "-", "‑": "-", "…": "..."}
PLAINER |= {"\u200b": "", "\u200c": "", "\u200d": ""}
FEWEST_CAPITALS, FIRST_STAND_IN, MOST_PAIRS = 4, 12, 16
# A model without placeholders translates best around what it has seen, and copies what is short.
MOST_PIECES_SHOWN = 8


class Reader(NamedTuple):
    """What the guards know of a model."""

    knows: Callable[[str], bool]
    count_pieces: Callable[[str], int]
    spellings: Mapping[str, str]
    has_placeholders: bool
    lower_case: Container[str] = ()


@dataclass
class Item:
    """Something that the translation must have, as it is."""

    text: str
    kind: str
    """`number` or `word`, for which something is shown; `opening` or `closing`, around words; or
    `anchor`, which the model never sees."""
    parent: str = ""
    """The mark of the opening tag that it stands inside."""
    partner: str = ""
    order: str = ""
    """Items with the same value keep their order."""
    glued: tuple[bool, bool] = (False, False)
    """Whether it touches the word before it, and the word after it."""
    along: float = 0.0
    """The share of the sentence that stands before it."""
    is_term: bool = False


@dataclass
class Guarded:
    source: str
    """The sentence, with its glossary terms translated."""
    marked: str
    """The words for the model, and a mark for each item."""
    items: dict[str, Item] = field(default_factory=dict)
    is_unreadable: bool = False
    """Whether it has words, and the model can read none of them."""
    capitals: dict[str, str] = field(default_factory=dict)
    """How the source spells the words that truecasing has changed."""

    @property
    def has_words(self) -> bool:
        return any(map(str.isalpha, self.marked))

    def shown(self, reader: Reader) -> dict[str, str]:
        """Choose what the model gets for each item: a placeholder, the item itself, a number that
        stands in for it, or nothing."""
        if reader.has_placeholders:
            return self.placeholders()
        shown = dict.fromkeys(self.items, "")
        carried = {m: item for m, item in self.items.items() if item.kind in ("number", "word")}
        for mark, item in carried.items():
            text = clean(item.text)
            is_short = reader.knows(text) and reader.count_pieces(text) <= MOST_PIECES_SHOWN
            if is_short and not item.is_term:
                shown[mark] = text
        taken = " ".join(shown.values())
        free = (str(n) for n in count(FIRST_STAND_IN) if str(n) not in taken)
        return shown | {mark: next(free) for mark in carried if not shown[mark]}

    def placeholders(self) -> dict[str, str]:
        free = {"number": iter(NUMBERS), "word": iter(WORDS), "opening": iter(OPENING)}
        shown: dict[str, str] = {}
        for mark, item in self.items.items():
            if item.kind == "closing":
                shown[mark] = (piece := shown[item.partner]) and CLOSING[OPENING.index(piece)]
            else:
                shown[mark] = next(free.get(item.kind, iter("")), "")
        return shown

    def for_model(self, shown: dict[str, str], marked: str | None = None) -> str:
        """Return the text that the model gets, or that of a part of `self.marked`."""

        def spelled(found: regex.Match[str]) -> str:
            item, text = self.items[found[0]], shown[found[0]]
            before, after = neighbours(found.string, *found.span())
            if item.kind == "opening":
                return f"{text} " if text and not before.strip() else text
            if item.kind == "closing":
                return text
            if not text:
                return " " if all(item.glued) else ""
            stands_in = text.isdigit() and text != item.text
            left = " " if item.glued[0] or (stands_in and before.isalnum()) else ""
            right = " " if item.glued[1] or (stands_in and after.isalnum()) else ""
            return left + text + right

        return " ".join(ITEM.sub(spelled, self.marked if marked is None else marked).split())


def guard(sentence: str, reader: Reader, glossary: Glossary | None = None) -> Guarded:
    sentence = with_whole_words(sentence)
    spans, terms = spans_in(sentence), {}
    if glossary:
        terms = dict(glossary.find(sentence, spans))
        covered = {i for start, end, _ in terms for i in range(start, end)}
        spans = sorted([*terms, *(span for span in spans if span.start not in covered)])
    spans = merged(sentence, spans)
    if not all(map(reader.knows, set(sentence) - {" "})):
        spans = sorted([*spans, *unknown_spans(sentence, spans, reader)])
    if len(spans) > MOST_MARKS:
        return Guarded(sentence, "", is_unreadable=True)
    items = {chr(FIRST_ATOM + i): item_of(sentence, span, terms) for i, span in enumerate(spans)}
    gaps = [sentence[start:end] for start, end in between(sentence, spans)]
    source = interleaved(gaps, [item.text for item in items.values()])
    marked = as_in_training(interleaved(gaps, list(items)), reader)
    if items:
        pair_up(marked, items)
        marked = with_spaces_outside(marked, items)
        locate(marked, items)
    is_unreadable = any(s.kind == "unknown" for s in spans) and not any(map(str.isalpha, marked))
    return Guarded(source, marked, items, is_unreadable)


def between(text: str, spans: list[Span]) -> list[tuple[int, int]]:
    """Return the ranges before, between and after the spans."""
    edges = [0, *(place for span in spans for place in span[:2]), len(text)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def neighbours(text: str, start: int, end: int) -> tuple[str, str]:
    return text[max(0, start - 1) : start], text[end : end + 1]


def interleaved(gaps: list[str], fillings: list[str]) -> str:
    return "".join(gap + filling for gap, filling in zip(gaps, [*fillings, ""], strict=True))


def with_whole_words(sentence: str) -> str:
    """Move formatting that starts or ends inside a word to the word's edges."""

    def moved(found: regex.Match[str]) -> str:
        marks = "".join(PAIRED.findall(found[0]))
        first, rest = regex.split(f"(?=[{CLOSINGS}]|$)", marks, maxsplit=1)
        return first + PAIRED.sub("", found[0]) + rest

    return FORMATTED_INSIDE.sub(moved, sentence) if PAIRED.search(sentence) else sentence


def merged(sentence: str, spans: list[Span]) -> list[Span]:
    """Make one span of tags that hold no word and what they hold, and of spans that touch."""
    tags = {i: sentence[a:b] for i, (a, b, kind) in enumerate(spans) if kind == "tag"}
    pairs, has_words = paired_tags(tags), [0]
    for (start, end), span in zip(between(sentence, spans), spans, strict=False):
        is_word = span.kind == "term" or any(map(str.isalpha, sentence[start:end]))
        has_words.append(has_words[-1] + is_word)
    found: list[Span] = []
    at = 0
    while at < len(spans):
        span = spans[at]
        if at in pairs and has_words[pairs[at] + 1] == has_words[at + 1]:
            kinds = {each.kind for each in spans[at : pairs[at]]} - {"tag", "entity"}
            span = Span(span.start, spans[at := pairs[at]].end, min(kinds, default="empty"))
        if found and not {found[-1].kind, span.kind} & {"tag", "term", "empty", "entity"}:
            gap = sentence[found[-1].end : span.start]
            if regex.fullmatch(r"[^\w\s]{0,2}", gap):
                span = found.pop()._replace(end=span.end)
        found.append(span)
        at += 1
    return found


def unknown_spans(sentence: str, spans: list[Span], reader: Reader) -> Iterator[Span]:
    """Yield the words with a letter that the model has never seen, and the runs of such symbols."""
    for start, end in between(sentence, spans):
        run: Span | None = None
        for part in PART.finditer(sentence, start, end):
            text = clean(plainer(part[0], reader))
            if reader.knows(text) or (text.isupper() and reader.knows(text.lower())):
                continue
            kind = "unknown" if any(map(str.isalpha, text)) else "symbol"
            gap = sentence[run.end : part.start()] if run else None
            if run and run.kind == kind and (not gap or (gap == " " and kind == "unknown")):
                run = run._replace(end=part.end())
                continue
            if run:
                yield run
            run = Span(part.start(), part.end(), kind)
        if run:
            yield run


def item_of(sentence: str, span: Span, terms: dict[Span, str]) -> Item:
    text = sentence[span.start : span.end]
    if span.kind == "term":
        translation = terms[span]
        if not span.start and text[0].isupper() and translation.islower():
            translation = translation[0].upper() + translation[1:]
        return Item(translation, "word", is_term=True)
    before, after = neighbours(sentence, span.start, span.end)
    order, marks = "", set(PAIRED.findall(text))
    if span.kind == "tag" or marks != set(map(partner, marks)):
        order = "tags"
    elif takes_an_argument(text):
        order = "arguments"
    trails = span.end == len(sentence) and span.kind == "mark" and before in tuple(".!?…。")
    if span.kind in ("tag", "entity", "symbol", "empty") or trails:
        glued = bool(regex.match(r"[^\s\p{Ps}]", before)), bool(regex.match(r"[^\s\p{P}]", after))
        return Item(text, "tag" if span.kind == "tag" else "anchor", order=order, glued=glued)
    if span.kind == "number":
        is_code = regex.match(r"\W*\p{L}", text) and not regex.search(r"[\s\p{Sc}]", text)
        return Item(text, "word" if is_code else "number", order=order)
    is_count = regex.fullmatch(r"%(?:\(\w+\)|\d+\$)?[\d.]*l*[diuf]", text)
    glued = bool(WORD.match(before)), bool(WORD.match(after))
    return Item(text, "number" if is_count else "word", order=order, glued=glued)


def takes_an_argument(text: str) -> bool:
    if not UNNUMBERED.search(text):
        return False
    placeholders = (text[a:b] for a, b, kind in spans_in(text) if kind == "placeholder")
    return any(map(UNNUMBERED.match, placeholders))


def pair_up(marked: str, items: dict[str, Item]) -> None:
    """Tell the tags that stand around some of the words from those that only keep their order."""
    pairs = paired_tags({ord(m): item.text for m, item in items.items() if item.kind == "tag"})
    tags = marks_of(items, "tag") + " "
    first, last = len(marked) - len(marked.lstrip(tags)), len(marked.rstrip(tags))
    for opening, closing in sorted(pairs.items())[:MOST_PAIRS]:
        one, other = chr(opening), chr(closing)
        if marked.index(one) > first or marked.index(other) < last:
            items[one] = Item(items[one].text, "opening", partner=other)
            items[other] = Item(items[other].text, "closing", partner=one)
    stack = [""]
    for mark, item in items.items():
        if item.kind == "closing":
            stack.pop()
        item.parent = stack[-1]
        if item.kind == "opening":
            stack.append(mark)
        elif item.kind == "tag":
            item.kind = "anchor"


def marks_of(items: dict[str, Item], *kinds: str) -> str:
    return "".join(mark for mark, item in items.items() if item.kind in kinds)


def with_spaces_outside(marked: str, items: dict[str, Item]) -> str:
    """Turn `a<b> b </b>c` into `a <b>b</b> c`, with single spaces."""
    if openings := marks_of(items, "opening"):
        closings = marks_of(items, "closing")
        for run in (f"[{openings}][{openings} ]*", f" [{closings} ]*"):
            marked = re.sub(run, lambda found: outside(found[0], openings), marked)
    return " ".join(marked.split())


def outside(run: str, openings: str) -> str:
    space, marks = " " if " " in run else "", run.replace(" ", "")
    return space + marks if run[0] in openings else marks + space


def locate(marked: str, items: dict[str, Item]) -> None:
    """Note how far along the sentence each item stands."""
    seen = 0
    for character in marked:
        item = items.get(character)
        if item:
            item.along = seen
        if character != " " and (not item or item.kind in ("number", "word")):
            seen += 3 if item else 1
    for item in items.values():
        item.along /= max(1, seen)


def plainer(text: str, reader: Reader) -> str:
    """Put the typewriter's form in place of a quotation mark or a dash that the model lacks."""
    for fancy in PLAINER.keys() & set(text):
        if not reader.knows(fancy) and reader.knows(PLAINER[fancy]):
            text = text.replace(fancy, PLAINER[fancy])
    return text


def as_in_training(marked: str, reader: Reader) -> str:
    """Clean a text, and put one that is all in capitals into the case that its words have."""
    marked = clean(plainer(marked, reader))
    if marked.isupper() and len("".join(WORD.findall(marked))) >= FEWEST_CAPITALS:
        marked = WORD.sub(lambda w: reader.spellings.get(w[0].lower(), w[0].lower()), marked)
        marked = WORD.sub(lambda w: w[0][0].upper() + w[0][1:], marked, count=1)
    return RARE_CAPITAL.sub(lambda c: c[0] if reader.knows(c[0]) else c[0].lower(), marked)
