import io
from collections import Counter

import pytest
from babel.messages import mofile, pofile
from data.reading import PAIRS, pairs, write
from data.samples import RESAVED, WRITERS, plain, segments, table, tmx, workbook
from hypothesis import given, settings
from hypothesis import strategies as st

from lorelab.data.readers import clean
from lorelab.errors import LorelabError

letters = st.characters(exclude_categories=("Cs", "Cc", "Cn")) | st.sampled_from('",;\t\n<&\\ ')
sentences = st.text(letters, max_size=12).map(lambda text: f"{text}. {text}")


@pytest.mark.parametrize("name", RESAVED)
def test_every_form_gives_the_same_pairs(tmp_path, name):
    assert pairs(write(tmp_path, name, RESAVED[name])) == PAIRS


@pytest.mark.parametrize("name", WRITERS)
@settings(derandomize=True, max_examples=25, deadline=None)
@given(rows=st.lists(st.tuples(sentences, sentences), min_size=1, max_size=5))
def test_written_pairs_come_back(tmp_path_factory, name, rows):
    path = write(tmp_path_factory.getbasetemp(), name, WRITERS[name](rows))
    assert pairs(path) == [(clean(a), clean(b)) for a, b in rows]


@pytest.mark.parametrize("inside", ["\r", "\x85", "\u2028", "\x0c", "\t"])
def test_only_lf_ends_a_line_of_aligned_files(tmp_path, inside):
    source = write(tmp_path, "a.en", f"\ufeffone{inside}two\r\nthree\r\n")
    target = write(tmp_path, "a.ga", f"aon dó\ntrí{inside}")
    assert pairs([source, target]) == [("one two", "aon dó"), ("three", "trí")]


@pytest.mark.parametrize("english", ["a\nb\nc\nd\n", "a\n\nb\n\n"])
def test_unequal_line_counts_are_refused_naming_both_files(tmp_path, english):
    files = [write(tmp_path, "a.en", english), write(tmp_path, "a.ga", "a\nb\n\n")]
    with pytest.raises(LorelabError, match=r"a.en has 4 lines and .*a.ga has 3"):
        pairs(files)


def test_empty_sides_are_dropped_and_counted_without_a_slip(tmp_path):
    files = [write(tmp_path, "a.en", "a\n\nc\n\n"), write(tmp_path, "a.ga", "A\nB\nC\n")]
    assert pairs(files, tally := Counter()) == [("a", "A"), ("c", "C")]
    assert tally == {"pairs with an empty side dropped": 1, "empty rows skipped": 1}


def test_parts_are_joined_and_two_tables_are_not_taken_for_sides(tmp_path):
    first, second = (write(tmp_path, name, plain(PAIRS)) for name in ("a.tsv", "b.tsv"))
    assert pairs([[first], [second]]) == PAIRS * 2
    with pytest.raises(LorelabError, match=r"write \[\[a.tsv\], \[b.tsv\]\]"):
        pairs([first, second])


def test_sides_in_the_wrong_order_are_refused(tmp_path):
    files = [write(tmp_path, "a.en-sw.swa", "moja\n"), write(tmp_path, "a.en-sw.en", "one\n")]
    with pytest.raises(LorelabError, match="order of languages"):
        pairs(files, languages=("en", "sw"))


@pytest.mark.parametrize(
    "rows",
    [
        [("a", '"It opens.'), ("b", "It goes on."), ("c", 'It closes."')],
        [('"Yes," he said.', "b"), ("c", '"No."'), ('"', '5" nails')],
        [("a, b", '"A whole quotation."'), ("c", "d")],
    ],
)
def test_unquoted_tsv_with_quotation_marks_keeps_every_row(tmp_path, rows):
    assert pairs(write(tmp_path, "a.tsv", plain(rows))) == rows


def test_quoted_tsv_is_recognised_despite_a_bare_quotation_mark(tmp_path):
    text = table([PAIRS[1], PAIRS[1], ("two\nlines.", "x")], "\t") + 'a.\tb."\n'
    assert pairs(write(tmp_path, "a.tsv", text))[1:] == [
        PAIRS[1],
        ("two lines.", "x"),
        ("a.", 'b."'),
    ]


def test_excel_quotes_around_commas_are_removed(tmp_path):
    path = write(tmp_path, "a.tsv", '"Yes, I do."\tSea.\nNo.\tNí hea.\n')
    assert pairs(path) == [("Yes, I do.", "Sea."), ("No.", "Ní hea.")]


@pytest.mark.parametrize("name", ["commas.csv", "flat.jsonl", "a.xlsx"])
def test_na_null_and_007_stay_text(tmp_path, name):
    rows = [("NA", "null"), ("007", "1.50"), ("None", "nan"), ("no", "TRUE")]
    writer = WRITERS.get(name, lambda rows: workbook(pairs=[("en", "ga"), *rows]))
    assert pairs(write(tmp_path, name, writer(rows))) == rows


def test_spreadsheet_numbers_and_errors_are_counted(tmp_path):
    path = write(tmp_path, "a.xlsx", workbook(a=[("en", "ga"), (2020, 1.5), ("x", "#NAME?")]))
    assert pairs(path, tally := Counter()) == [("2020", "1.5")]
    assert sum(n for reason, n in tally.items() if reason.startswith("spreadsheet errors")) == 1
    assert tally["pairs with an empty side dropped"] == 1


def test_an_id_column_is_not_indonesian(tmp_path):
    path = write(tmp_path, "a.csv", "id,source,target\n1,Satu.,One.\n")
    assert pairs(path, languages=("id", "en")) == [("Satu.", "One.")]


@pytest.mark.parametrize(
    ("name", "content", "message", "remedy"),
    [
        ("a.csv", table([("Foo", "Bar"), *PAIRS[:2] * 2]), "line 1: .*header: 0", {"header": "0"}),
        ("a.csv", table([("en", "de"), *PAIRS]), "Set columns", {"columns": ("en", "DE")}),
        ("a.tsv", plain((*p, "x") for p in PAIRS), "Set columns", {"columns": ("1", "2")}),
        ("a.csv", 'en,ga\n"a,b\nc,d\n', "line 2: .*quoted: false", {"quoted": "false"}),
        ("a.csv", "a, b;c\nd, e;f\n", "Set delimiter", {"delimiter": ";"}),
        ("a.xlsx", workbook(one=PAIRS, two=PAIRS), "'one', 'two'. Set sheet", {"sheet": "two"}),
    ],
    ids=["header", "language", "columns", "quote", "delimiter", "sheet"],
)
def test_an_ambiguous_file_names_the_setting_that_resolves_it(
    tmp_path, name, content, message, remedy
):
    path = write(tmp_path, name, content)
    with pytest.raises(LorelabError, match=message):
        pairs(path)
    assert pairs(path, **remedy)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "en,ga\na,b\nYes, sir,Sea\n", "line 3: has 3 cells"),
        ("a.tsv", "en\tga\na\tb\nc\n", "line 3: has 1 cells"),
        ("a.csv", "en,ga\n", "no en-ga pair"),
        ("a.jsonl", '{"en": "a", "ga": "b"}\n{"en": "c", "g', "line 2: is not valid JSON"),
        ("a.jsonl", '{"en": "\\ud800", "ga": "b"}', "surrogate"),
        ("a.json", "[" * 100_000, "not usable JSON"),
        ("a.tmx", tmx(PAIRS)[:-20], "not well-formed"),
        ("a.po", 'msgid "a"\nmsgstr "b" c\n', "line 2: is not valid gettext"),
        ("a.xlsx", "en,ga\n", "not a readable workbook"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_refused_in_one_line(tmp_path, name, content, message):
    with pytest.raises(LorelabError, match=message) as error:
        pairs(write(tmp_path, name, content))
    assert name in str(error.value) and "\n" not in str(error.value)


def test_xml_entities_are_not_expanded(tmp_path):
    text = '<!DOCTYPE tmx [<!ENTITY x "more">]>' + tmx([("a X", "b")]).replace("X", "&x;")
    with pytest.raises(LorelabError, match="entity &x;"):
        pairs(write(tmp_path, "a.tmx", text))


def test_tmx_formatting_codes_are_not_text(tmp_path):
    text = tmx([("X", "b")]).replace("X", "a <bpt>&lt;b></bpt>big<ept>&lt;/b></ept> <hi>dog</hi>")
    assert pairs(write(tmp_path, "a.tmx", text)) == [("a big dog", "b")]


def test_sgml_sides_are_aligned_by_their_identifiers(tmp_path):
    def side(name, document, texts):
        return write(tmp_path, name, f'<DOC docid="{document}">\n{segments(texts)}</DOC>')

    source = side("src.sgm", "one", ["AT&T", "1 < 2"])
    assert pairs([source, side("ref.sgm", "one", "ab")]) == [("AT&T", "a"), ("1 < 2", "b")]
    with pytest.raises(LorelabError, match="one/1 where"):
        pairs([source, side("ref.sgm", "two", "ab")])


PO = """msgid ""
msgstr ""
"Language: ga\\n"
"Content-Type: text/plain; charset=UTF-8\\n"

msgid "A "
"file"
msgid_plural "Files"
msgstr[0] "Comhad"
msgstr[1] "Comhaid"

#, fuzzy
msgid "Close"
msgstr "Oscail"

msgctxt "menu"
msgid "Save"
msgstr "Sábháil"

msgid "Quit"
msgstr ""
"""


def test_gettext_skips_and_counts_what_is_not_translated(tmp_path):
    expected = [("A file", "Comhad"), ("Save", "Sábháil")]
    path = write(tmp_path, "a.po", PO)
    assert pairs(path, tally := Counter()) == expected
    assert tally["fuzzy messages dropped"] == tally["untranslated messages dropped"] == 1
    assert pairs(path, languages=("ga", "en")) == [pair[::-1] for pair in expected]
    with pytest.raises(LorelabError, match="translates into ga"):
        pairs(path, languages=("en", "de"))

    mofile.write_mo(compiled := io.BytesIO(), pofile.read_po(io.StringIO(PO)))
    assert pairs(write(tmp_path, "a.mo", compiled.getvalue())) == expected
