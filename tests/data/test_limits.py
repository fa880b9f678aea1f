import gzip

import pytest
from data.reading import PAIRS, documents, examples, pairs, write
from data.samples import PACKERS, rezipped, tarred, workbook, zipped

from lorelab.data.readers import limits, opening
from lorelab.errors import LorelabError


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_file_that_unpacks_beyond_reason_is_refused(tmp_path, monkeypatch, suffix):
    path = write(tmp_path, f"a.{suffix}", PACKERS[suffix]((b"a" * 9999 + b"\n") * 100))
    assert len(documents(path)) == 4
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 100_000)
    with pytest.raises(LorelabError, match="unpacks to over 200 times its size"):
        documents(path)


def test_a_bomb_is_refused_at_its_start_however_large_the_file(tmp_path):
    bomb = gzip.compress((b"a" * 99_999 + b"\n") * 100) * 5
    with pytest.raises(LorelabError, match="unpacks to over"):
        documents(write(tmp_path, "a.gz", bomb + bytes(1_000_000)))


def test_many_small_members_count_together(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 100_000)
    path = write(tmp_path, "a.zip", zipped({f"{n}.txt": b"a" * 90_000 for n in range(20)}))
    with pytest.raises(LorelabError, match="unpacks to over"):
        documents(path)


def test_archives_nest_four_deep_and_no_more(tmp_path):
    content = zipped({"a.txt": b"text"})
    for _ in range(3):
        content = zipped({"a.zip": content})
    assert documents(write(tmp_path, "a.zip", content)) == [["text"]]
    with pytest.raises(LorelabError, match="nested more than 4 deep"):
        documents(write(tmp_path, "a.zip", zipped({"a.zip": content})))


def test_deep_json_and_xml_are_refused(tmp_path):
    with pytest.raises(LorelabError, match="not usable JSON"):
        examples("classification", write(tmp_path, "a.jsonl", "[" * 100_000 + "]" * 100_000))
    with pytest.raises(LorelabError, match="not well-formed XML"):
        pairs(write(tmp_path, "a.tmx", "<tmx>" + "<b>" * 5000 + "</b>" * 5000 + "</tmx>"))


@pytest.mark.parametrize("name", ["a.xlsx", "a.po", "a.json"])
def test_a_format_that_is_held_in_memory_has_a_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(opening, "MAX_WHOLE", 1000)
    with pytest.raises(LorelabError, match="held in memory"):
        pairs(write(tmp_path, name, "[\n" + '"a",\n' * 1000))


def changed_workbook(change):
    content = workbook(pairs=[["en", "ga"], *PAIRS])
    return rezipped(content, lambda name, data: change(data) if "sheet2" in name else data)


def test_a_workbook_expands_no_entity(tmp_path):
    content = changed_workbook(
        lambda data: b'<!DOCTYPE x [<!ENTITY e "2">]>' + data.replace(b'r="2"', b'r="&e;"')
    )
    with pytest.raises(LorelabError, match="EntitiesForbidden"):
        pairs(write(tmp_path, "a.xlsx", content))


def test_a_row_far_below_a_sheet_is_refused(tmp_path):
    content = changed_workbook(lambda data: data.replace(b'r="6"', b'r="900000000000"'))
    with pytest.raises(LorelabError, match="past the last row"):
        pairs(write(tmp_path, "a.xlsx", content))


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx"])
@pytest.mark.parametrize("offset", [6, 8, 10, 46], ids=["version", "flags", "method", "name"])
def test_a_zip_with_a_damaged_directory_is_refused(tmp_path, name, offset):
    content = bytearray(workbook(a=PAIRS) if name == "a.xlsx" else zipped({"a.txt": b"text"}))
    content[content.rindex(b"PK\1\2") + offset] = 0 if offset == 46 else 99
    with pytest.raises(LorelabError):
        documents(write(tmp_path, name, bytes(content)))


@pytest.mark.parametrize("suffix", ["zip", "tgz"])
def test_no_member_is_written_anywhere(tmp_path, monkeypatch, suffix):
    members = {"../../escaped.txt": b"one", f"{tmp_path}/absolute.txt": b"two"}
    content = zipped(members) if suffix == "zip" else gzip.compress(tarred(members))
    path = write(tmp_path / "a/b", f"a.{suffix}", content)
    monkeypatch.chdir(path.parent)
    assert documents(f"{path}::../../escaped.txt") == [["one"]]
    assert documents(path) == [["two"]]
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [path]
