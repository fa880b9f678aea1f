"""Encodings, line ends, compression and archives."""

import gzip
import unicodedata
from collections import Counter

import pytest
from data.reading import documents, pairs, write
from data.samples import IRISH, PACKERS, tarred, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from lorelab.data.readers import clean, lines, opening
from lorelab.data.tally import is_doubt
from lorelab.errors import LorelabError

TEXT = "\n".join(IRISH) + "\n"


def test_clean_keeps_spelling_and_joiners():
    for text in ("kʷatʰa ma²", "می\u200cخواهم", "क्\u200dष", "ﬁ"):
        assert clean(text) == text
    assert clean("\ufeff Sea\u0301n\r\x85\u2028\t\xa0Ó\0 ") == "Seán Ó"


@settings(derandomize=True, max_examples=100)
@given(st.text())
def test_clean_text_is_stable_and_one_line(text):
    cleaned = clean(text)
    assert clean(cleaned) == cleaned
    assert unicodedata.is_normalized("NFC", cleaned)
    assert len(cleaned.splitlines()) <= 1


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends_give_the_same_text(tmp_path, encoding, end):
    path = write(tmp_path, "a.txt", TEXT.replace("\n", end).encode(encoding))
    assert documents(path) == [IRISH]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("chunk", [40, 41, 42, 43])
def test_chunk_borders_change_nothing(tmp_path, monkeypatch, encoding, chunk):
    monkeypatch.setattr(lines, "CHUNK", chunk)
    text = ["ascii"] * 9 + IRISH * 5
    path = write(tmp_path, "a.txt", "\r\n".join(text).encode(encoding))
    assert documents(path) == documents(path, encoding=encoding) == [text[:32], text[32:]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Добрый день, как ваши дела?", "cp1251"),
        ("Było miło, że mogłem się z tobą spotkać.", "cp1250"),
        ("Işıklar söndü, çocuklar uyudu ve yağmur başladı.", "cp1254"),
        ("你好世界，今天天气很好。", "gbk"),
    ],
)
def test_other_encodings_are_guessed_aloud_until_named(tmp_path, text, encoding):
    path = write(tmp_path, "a.txt", f"first\n{text}\n".encode(encoding))
    guessed = Counter()
    assert documents(path, guessed) == [["first", text]]
    doubts = filter(is_doubt, guessed)
    assert ["guessed" in reason and "Set encoding" in reason for reason in doubts] == [True]
    assert documents(path, named := Counter(), encoding=encoding) == [["first", text]]
    assert not named


def test_a_byte_order_mark_outranks_the_setting(tmp_path):
    path = write(tmp_path, "a.txt", TEXT.encode("utf-8-sig"))
    assert documents(path, encoding="cp1252") == [IRISH]


def test_damaged_utf8_is_not_taken_for_windows_1252(tmp_path):
    path = write(tmp_path, "a.txt", TEXT.encode() + b"caf\xe9 au lait\n")
    with pytest.raises(LorelabError, match="line 6: the text is not valid utf-8"):
        documents(path)


def test_latin_1_is_read(tmp_path):
    assert documents(write(tmp_path, "a.txt", TEXT.encode("latin-1"))) == [IRISH]


def test_an_unpacked_file_may_keep_its_packed_name(tmp_path):
    assert documents(write(tmp_path, "a.txt.gz", TEXT)) == [IRISH]


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_files_are_read(tmp_path, suffix):
    assert documents(write(tmp_path, f"a.{suffix}", PACKERS[suffix](TEXT.encode()))) == [IRISH]


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_cut_file_is_refused(tmp_path, suffix):
    whole = PACKERS[suffix]("".join(f"{n * 7919}\n" for n in range(40_000)).encode())
    with pytest.raises(LorelabError, match="damaged or cut short"):
        documents(write(tmp_path, f"a.{suffix}", whole[: len(whole) * 3 // 4]))


@pytest.mark.parametrize("suffix", ["gz", "xz", "bz2", "zst"])
def test_joined_compressed_files_are_read_to_the_end(tmp_path, suffix):
    pack = PACKERS[suffix]
    assert documents(write(tmp_path, f"a.{suffix}", pack(b"a\n") + pack(b"b\n"))) == [["a", "b"]]


@pytest.mark.parametrize("small", [0, 1000])
def test_members_of_nested_archives_are_streamed(tmp_path, monkeypatch, small):
    monkeypatch.setattr(opening, "SMALL_MEMBER", small)
    inner = zipped({"x/a.ga.gz": gzip.compress(b"aon\n")})
    members = {"x/a.en.gz": gzip.compress(b"one\n"), "y/inner.zip": inner}
    path = write(tmp_path, "all.tgz", gzip.compress(tarred(members)))
    assert pairs([f"{path}::x/a.en.gz", f"{path}::y/inner.zip::x/a.ga.gz"]) == [("one", "aon")]
    assert documents(path) == [["one"], ["aon"]]
    assert documents(f"{path}::x/") == [["one"]]
    assert list(tmp_path.iterdir()) == [path]


def test_an_unclear_or_missing_member_lists_the_choices(tmp_path):
    path = write(tmp_path, "all.zip", zipped({"a.tsv": "a\tb", "b.tsv": "c\td"}))
    for location in (path, f"{path}::c.tsv"):
        with pytest.raises(LorelabError, match=r"'a.tsv', 'b.tsv'"):
            pairs(location)


def test_missing_binary_and_office_files_are_refused(tmp_path):
    with pytest.raises(LorelabError, match="No such file"):
        documents(tmp_path / "none.txt")
    with pytest.raises(LorelabError, match="Save it as"):
        documents(write(tmp_path, "a.docx", zipped({"word/document.xml": "<a/>"})))
    with pytest.raises(LorelabError, match="is not text"):
        documents(write(tmp_path, "a.txt", bytes(range(1, 128)) * 4))


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", 100)
    with pytest.raises(LorelabError, match="line 2: is over 100 characters"):
        documents(write(tmp_path, "a.txt", "a\n" + "b" * 200))
