import random
from collections import Counter

import pytest
import regex

from lorelab.data.protected import protected_spans
from lorelab.tokens.placeholders import CLOSING, NUMBERS, OPENING, PLACEHOLDERS, WORDS
from lorelab.translation.decode import mending
from lorelab.translation.decode.glossary import Glossary
from lorelab.translation.decode.guarded_search import Constraints, GuardedSearch, Hypothesis
from lorelab.translation.decode.guards import Reader
from lorelab.translation.decode.loops import has_loop, repeat_length, without_loops
from lorelab.translation.decode.marks import MARK, Markup
from lorelab.translation.decode.segments import MOST_CHARACTERS, MOST_SPANS

NAMES = {"N": NUMBERS[0], "M": NUMBERS[1], "W": WORDS[0], "V": WORDS[1]}
NAMES |= {"[": OPENING[0], "]": CLOSING[0]}


LOWER_CASE = {"health", "march", "who", "an", "berlaymont", "ọ\u0301ba"}


def spelled(text):
    return regex.sub(r"\b[NMWV]\b|[\[\]]", lambda found: NAMES[found[0]], text)


def search_with(write, placeholders=True, glossary=None):
    """`write` takes a text and the constraints, and gives the beam."""

    def hypotheses(texts, constraints):
        return [[Hypothesis(h, 0.5, len(h) // 3) for h in write(t, constraints)] for t in texts]

    def knows(text):
        return all(c.isascii() or c in "áéíóú€£ọỌ\u0301" for c in text)

    reader = Reader(knows, len, {"kano": "Kano", "un": "UN"}, placeholders, LOWER_CASE)
    return GuardedSearch(hypotheses, reader, glossary)


def translated(line, answers, placeholders=True, glossary=None):
    answers = {spelled(shown): [spelled(written)] for shown, written in answers.items()}
    return search_with(lambda text, _: answers[text], placeholders, glossary).translate([line])[0]


@pytest.mark.parametrize(
    ("line", "shown", "written", "expected", "mended"),
    [
        ("THE UN IS IN KANO", "The UN is in Kano", "x", "x", ()),
        ("Health In March", "Health In march", "x", "x", ()),
        ("<b>Health</b> WHO", "[ Health] WHO", "[ x] y", "<b>x</b> y", ()),
        ("22 March", "N march", "N márta", "22 márta", ()),
        ("In An Old Berlaymont", "In an Old berlaymont", "an berlaymont", "an Berlaymont", ()),
        ("a Ọ\u0301ba", "a ọ\u0301ba", "x", "x", ()),
        ("a March march", "a march march", "march", "march", ()),
        ("a re\xadport’s end", "a report's end", "x", "x", ()),
        ("at -4 °C for {who}", "at N for W", "do W ag N", "do {who} ag -4 °C", ()),
        ("ask Ɗan or a@b.ie", "ask W or V", "iarr V nó W", "iarr a@b.ie nó Ɗan", ()),
        ("good 👍🏽🎉", "good", "go maith", "go maith 👍🏽🎉", ()),
        ("  2) one\ttwo ", "one", "aon", "  2) aon\tdó ", ()),
        ("a <b>red </b>car", "a [ red] car", "carr [ dearg]", "carr <b>dearg</b>", ()),
        ("<i>a car.</i>", "a car.", "carr.", "<i>carr.</i>", ()),
        ("got 7 cows here", "got N cows here", "tá ba anseo", "tá 7 ba anseo", (mending.LOST,)),
        ("give 5 mg", "give N", "tabhair N nó 50 N", "tabhair 5 mg nó", (mending.INVENTED,)),
        ("some cows", "some cows", "ba {device} %", "ba", (mending.INVENTED,)),
        ("at 18 now", "at N now", "ag -N anois", "ag 18 anois", (mending.ATTACHED,)),
        ("at -18 now", "at N now", "ag-N anois", "ag -18 anois", (mending.ATTACHED,)),
        ("take 5 now", "take N now", "tóg N mg", "tóg 5", (mending.ATTACHED,)),
        ("5 of 100", "N of M", "as N M", "as 5, 100", (mending.ATTACHED,)),
        ("%s has %d", "W has N", "tá N ag W", "tá %s ag %d", (mending.DISORDERED,)),
        ("%1$s has %2$d", "W has N", "tá N ag W", "tá %2$d ag %1$s", ()),
        ("a car", "a car", "an an an an an carr", "an carr", (mending.LOOPING,)),
        ("a car", "a car", "12", "a car", (mending.UNTRANSLATED,)),
    ],
)
def test_what_a_model_cannot_be_trusted_with_is_carried(line, shown, written, expected, mended):
    found = translated(line, {shown: written, "two": "dó"})
    assert (found.text, found.mended) == (expected, mended)


def test_without_placeholders_numbers_stand_in_for_all_but_what_is_short():
    answers = {"see 13 by 12 or b2": "faoi 12 féach 13 nó B2"}
    found = translated("see www.a.org/B1 by 12 or b2", answers, placeholders=False)
    assert (found.text, found.mended) == ("faoi 12 féach www.a.org/B1 nó b2", ())


@pytest.mark.parametrize("placeholders", [False, True])
def test_tags_that_the_model_lacks_go_around_the_words_that_translate_theirs(placeholders):
    whole = "oscail doras mór na scoile anois"
    answers = {"now open the big school door": whole, "now open the big [ school] door": whole}
    line = "now open the big <a>school</a> door"
    found = translated(line, answers | {"school": "scoil"}, placeholders)
    assert found.text == "oscail doras mór na <a>scoile</a> anois"
    assert translated(line, answers | {"school": "x"}, placeholders).mended == (mending.MISPLACED,)


def test_formatting_inside_a_word_or_a_number_does_not_cut_it():
    markup = Markup()
    (a, b), (c, d) = markup.pair("<b>", "</b>"), markup.pair("<i>", "</i>")
    found = translated(f"a {a}c{b}ar at -{c}18{d}", {"a [ car] at N": "N ag [ carr]"})
    assert "".join(markup.parts(found.text)) == "-<i>18</i> ag <b>carr</b>"


def test_the_search_has_no_digits_unless_the_source_has_and_a_sound_hypothesis_wins():
    def write(text, constraints):
        if text == "three cows":
            return ["trí bhó"] if constraints == Constraints(True, True) else ["3 bhó"]
        return ["ba", spelled("N ba")]

    found = search_with(write).translate(["three cows", "4 cows"])
    assert [(each.text, each.mended) for each in found] == [("trí bhó", ()), ("4 ba", ())]


def test_a_sentence_that_the_model_cannot_read_is_marked_and_one_without_words_is_not():
    foreign, bare = (translated(line, {}) for line in ("ሰላም ነው።", "3.5 % 😀"))
    assert (foreign.text, foreign.confidence, len(foreign.mended)) == ("ሰላም ነው።", 0, 1)
    assert (bare.text, bare.confidence, bare.mended) == ("3.5 % 😀", 1, ())


def test_two_sentences_do_not_run_their_numbers_together():
    found = translated("We had 5. 100 left.", {"We had N.": "Bhí N", "N left.": "N imithe."})
    assert found.text == "Bhí 5, 100 imithe."


def test_the_messages_of_an_icu_plural_are_translated_and_its_keywords_are_not():
    answers = {"got W": "fuair W", "W egg": "W ubh", "W eggs for V": "do V W uibheacha"}
    found = translated("got {n, plural, one {# egg} other {# eggs for {who}}}", answers)
    assert found.text == "fuair {n, plural, one {# ubh} other {do {who} # uibheacha}}"


def test_a_glossary_takes_the_longest_whole_term_in_any_case_and_none_inside_an_address():
    terms = [("seed", "síol"), ("seed bank", "banc síl"), ("UN", "NA"), ("un", "aon")]
    line, shown = "Seed Bank seeds, a.org/seed or UN", "W seeds, V or " + WORDS[2]
    answers = {shown: shown, "Seed Bank seeds, W or UN": "síol W NA", "a seed": "an síol"}
    assert translated("a seed", answers, glossary=Glossary(terms)).text == "an síol"
    found = translated(line, answers, glossary=Glossary(terms))
    assert found.text == "Banc síl seeds, a.org/seed or NA"
    assert Glossary([*terms, ("seed", "pór"), ("UN", "NA")]).ambiguous == ["seed"]


def test_a_line_of_many_numbers_reaches_the_model_in_parts_of_bounded_size():
    seen = []
    line = " and ".join(f"{n} kg" for n in range(300))
    [found] = search_with(lambda text, _: seen.append(text) or [text]).translate([line])
    assert (found.text, found.mended) == (line, ())
    assert max(sum(c in NUMBERS for c in text) for text in seen) == MOST_SPANS
    search_with(lambda text, _: seen.append(text) or ["x"]).translate(["word 😀 " * 1000])
    assert MOST_CHARACTERS / 2 < max(map(len, seen)) <= MOST_CHARACTERS


def test_loops_are_told_from_ordinary_repeats():
    assert without_loops("ya ce ba su ya ce ba su ya ce ba su.") == "ya ce ba su."
    assert not any(map(has_loop, ["pole pole", "1000000", "wait....", "ha ha ha"]))


def test_a_second_search_lets_a_byte_model_repeat_a_letter():
    text, asked = "ሰላም " * 8, []

    def hypotheses(texts, constraints):
        asked.append(constraints.no_repeats_of)
        return [[Hypothesis(text, 0.5, len(text.encode()))] for _ in texts]

    GuardedSearch(hypotheses, Reader(bool, len, {}, False)).translate(["peace"])
    assert asked[1] > len("ሰላም".encode())
    assert repeat_length(pieces=10, characters=40) == 3


SPANS = ["-18", "7", "15%", "$40", "1 250 000", "2.5 ml", "6-12", "KX44B", "a_b.csv", "/srv/x"]
SPANS += ["www.a.org", "%s", "%d", "%(n)s", "{who}", "{{ a }}", "&amp;", "<br/>", "@jo", "12"]
PLAIN = ["the", "cat", "Sat", "on", "now,", "end.", "(so)", "mg", "-"]
UNKNOWN = ["Ɗan", "😀"]
JUNK = [*SPANS, *PLAIN, *PLACEHOLDERS, *"%{}<>$.,-/:#0 5 é", "</b>", "<i>", "13", "\U000f0000"]


def random_line(rng, markup, depth=0):
    parts = []
    for _ in range(rng.randint(1, 5)):
        kind = rng.random()
        if kind < 0.2 and depth < 2:
            tags = rng.choice([("<b>", "</b>"), ("<i>", "</i>")])
            opening, closing = markup.pair(*tags) if rng.random() < 0.5 else tags
            parts.append(opening + random_line(rng, markup, depth + 1) + closing)
        else:
            parts.append(rng.choice(SPANS if kind < 0.5 else PLAIN + UNKNOWN))
    return " ".join(parts)


def is_nested(text):
    stack = []
    for slash, name in regex.findall("<(/?)([bi])>", text):
        if not slash:
            stack.append(name)
        elif not stack or stack.pop() != name:
            return False
    return not stack


@pytest.mark.parametrize("placeholders", [False, True])
def test_whatever_the_model_writes_the_output_has_just_the_sources_spans(placeholders):
    rng, left = random.Random(0), 0

    def write(text, _):
        parts = [part for part in text.split() if rng.random() < 0.8]
        parts += rng.choices(JUNK, k=rng.randint(0, 4)) + rng.choices([*parts, "a"], k=1)
        rng.shuffle(parts)
        return ["".join(part + rng.choice(["", " ", " "]) for part in parts).strip()]

    def spans(text):
        return [text[start:end] for start, end, _ in protected_spans(text)]

    for _ in range(400):
        line = random_line(rng, markup := Markup())
        [found] = search_with(write, placeholders).translate([line])
        assert Counter(MARK.findall(found.text)) == Counter(MARK.findall(line))
        assert Counter(spans(MARK.sub("", found.text))) == Counter(spans(MARK.sub("", line)))
        assert is_nested("".join(markup.parts(found.text)))
        assert regex.findall("%[sd]", found.text) == regex.findall("%[sd]", line)
        assert all(found.text.count(each) == line.count(each) for each in UNKNOWN)
        left += mending.UNTRANSLATED in found.mended
    # Giving the source back would pass all the rest.
    assert left < 40
