import json
import random

import pytest
from data.fuzz import SAMPLES, fuzz
from data.reading import PAIRS, write
from data.samples import LABELLED, TAGGED, plain
from typer.testing import CliRunner

from lorelab.cli.main import app
from lorelab.data.inspection.alignment import AlignmentWatch
from lorelab.data.words import count_words
from lorelab.errors import LorelabError


def inspect(*arguments):
    command = ["inspect", *map(str, arguments)]
    return CliRunner().invoke(app, command, catch_exceptions=False).stdout


def dumped(*arguments):
    return [json.loads(line) for line in inspect(*arguments, "--dump").splitlines()]


@pytest.mark.parametrize(("kind", "name"), [(k, name) for k in SAMPLES for name in SAMPLES[k]])
def test_the_kind_is_told_from_the_file(tmp_path, kind, name):
    path = write(tmp_path, name, SAMPLES[kind][name])
    summary = json.loads(inspect(path, "--json"))
    assert summary["kind"] == kind
    assert summary["records"] == len(dumped(path, "--kind", kind)) > 1


def test_records_are_dumped_with_their_keys(tmp_path):
    def dump(kind, name, *options):
        return dumped(write(tmp_path, name, SAMPLES[kind][name]), *options)

    assert dump("parallel", "sheet.xlsx") == [{"source": a, "target": b} for a, b in PAIRS]
    assert dump("tagging", "spaces.txt") == TAGGED
    assert dump("classification", "named.csv") == [{"text": t, "label": c} for t, c in LABELLED]
    assert {tuple(sorted(r)) for r in dump("pairs", "squad.json")} == {("label", "text", "text_b")}
    assert dump("text", "blank.txt")[0] == {"text": f"{PAIRS[0][1]}\n{PAIRS[1][1]}"}


def test_the_summary_counts_what_was_read(tmp_path):
    rows = [*PAIRS, ("THANK YOU!", "Go raibh maith agat"), ("Hello", ""), ("Hello", "Привет")]
    files = [
        write(tmp_path, f"a.{code}", plain([r[i]] for r in rows))
        for i, code in enumerate(["eng", "ga"])
    ]
    summary = json.loads(inspect(*files, "--json"))
    assert (summary["records"], summary["duplicates"]) == (7, 1)
    assert summary["languages"] == ["en", "ga"]
    assert summary["reading"] == {"pairs with an empty side dropped": 1}
    assert summary["fields"]["source"]["words_per_record"] == {"min": 1, "median": 3, "max": 7}
    assert list(summary["fields"]["target"]["scripts"]) == ["Latin", "Cyrillic"]
    assert "Records     7 pairs" in inspect(*files)


def test_the_setting_that_a_refusal_names_can_be_given(tmp_path):
    path = write(tmp_path, "a.tsv", plain((a, a.upper(), b) for a, b in PAIRS))
    with pytest.raises(LorelabError, match="Set kind"):
        inspect(path)
    with pytest.raises(LorelabError, match=r"a\.tsv, line 1: .* Set columns"):
        inspect(path, "--kind", "parallel")
    assert [tuple(r.values()) for r in dumped(path, "--set", "columns=[1, 3]")] == PAIRS
    with pytest.raises(LorelabError, match="did you mean columns"):
        inspect(path, "--kind", "parallel", "--set", "colums=[1, 3]")


def test_languages_that_are_given_show_a_table_to_be_pairs(tmp_path):
    path = write(tmp_path, "a.tsv", plain([("luo", "note", "en"), *((b, a, a) for a, b in PAIRS)]))
    assert [tuple(r.values()) for r in dumped(path, "--languages", "en", "luo")] == PAIRS


def test_a_late_fault_does_not_turn_a_task_into_text(tmp_path):
    rows = [("text", "label"), *LABELLED * 100, ("more", "na")]
    with pytest.raises(LorelabError, match="rename_labels"):
        inspect(write(tmp_path, "a.tsv", plain(rows)))


def test_a_lost_line_and_swapped_sides_are_noticed():
    rng = random.Random(1)
    lengths = [rng.randint(2, 30) for _ in range(400)]
    english, irish = ([word * (n + rng.randint(0, 2)) for n in lengths] for word in ("the ", "an "))

    def signs(sources, targets):
        watch = AlignmentWatch(["en", "ga"])
        for pair in zip(sources, targets, strict=False):
            watch.add(*pair)
        return " ".join(watch.signs())

    assert signs(english, irish) == ""
    assert "between pair 201 and 399" in signs(english, irish[:200] + irish[201:])
    assert "fits the target 1 further up" in signs(english, irish[:200] + irish[201:])
    assert "hardly go together" in signs(english, irish[::-1])
    assert signs(irish, english) == "The side read as ga looks English. Swap the languages."


def test_words_are_counted_in_scripts_without_spaces():
    texts = [
        "d'fhág sé é",
        "तीव्र स्वरूपाचा",
        "请经常洗手并戴口罩。",
        "COVID 疫苗",
        "กรุณาล้างมือให้สะอาด",
    ]
    assert list(map(count_words, texts)) == [3, 2, 4, 2, 4]


@pytest.mark.parametrize("kind", SAMPLES)
def test_damaged_files_are_read_or_refused(tmp_path, kind):
    assert {fuzz(kind, seed, tmp_path) for seed in range(150)} == {True, False}
