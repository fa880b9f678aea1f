import json
import re
from pathlib import Path

import pytest
from pydantic import TypeAdapter, ValidationError

from lorelab.data.catalogue import catalogue
from lorelab.data.datasets import DataSet

parse = TypeAdapter(DataSet).validate_python


def parallel(train, **settings):
    return parse({"kind": "parallel", "languages": ["en", "no"], "train": train} | settings)


def test_paths_are_in_order_and_without_members():
    dataset = parallel([["a.tgz::x/a.en", "b.no"], "c.tsv"], test="/d.tsv").located(Path("in"))
    assert dataset.train == (("in/a.tgz::x/a.en", "in/b.no"), ("in/c.tsv",))
    assert dataset.paths() == [
        ("train", Path("in/a.tgz")),
        ("train", Path("in/b.no")),
        ("train", Path("in/c.tsv")),
        ("test", Path("/d.tsv")),
    ]


def test_reading_ignores_places_and_credits():
    moved = parallel([["x/b.tsv.gz"]], licence="MIT", citation="Me").located(Path("/y"))
    assert moved.reading() == parallel("a.tsv").reading()
    assert json.loads(json.dumps(moved.reading())) == moved.reading()


def test_reading_holds_all_that_changes_the_records():
    datasets = [
        parallel(["a", "b"]),
        parallel([["a"], ["b"]]),
        parallel("a.txt"),
        parallel("a.jsonl"),
        parallel("a.zip::one"),
        parallel("a.zip::two"),
        parallel("a.txt", valid="b.txt"),
        parallel("a.txt", test="b.txt"),
        parallel("a.txt", columns=["2", "1"]),
        parallel("a.txt", header="false"),
        parallel("a.txt", encoding="cp1251"),
    ]
    assert len({json.dumps(dataset.reading()) for dataset in datasets}) == len(datasets)


@pytest.mark.parametrize(
    "settings",
    [
        {"train": ["a", "b", "c"]},
        {"train": []},
        {"languages": ["en", "EN"]},
        {"encoding": "klingon"},
        {"delimiter": "ab"},
        {"files": {"a": {}}},
        {"files": {"b": {"wheel": "x==1"}}},
        {"files": {"a": {"wheel": "x"}}},
        {"files": {"a": {"wheel": "x==1"}, "../a": {"wheel": "x==1"}}},
    ],
)
def test_wrong_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        parallel(**{"train": "a"} | settings)


@pytest.mark.parametrize("name", catalogue())
def test_catalogue_entries_are_pinned_and_credited(name):
    dataset = catalogue()[name]
    assert dataset.licence and dataset.citation
    assert dataset.access or {path.name for _, path in dataset.paths()} == set(dataset.files)
    for file in dataset.files.values():
        # For these no checksum is published; the first download's is enforced.
        unknown = re.search("/(cc-100|preprocess_raw.*|training-monolingual.*)/", file.url or "")
        assert (file.sha256 and file.size) or file.git_blob or unknown
        assert "githubusercontent" not in (file.url or "") or re.search("/[0-9a-f]{40}/", file.url)
