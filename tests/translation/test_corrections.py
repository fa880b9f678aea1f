"""The round of docs/corrections.md for a translator: select, fill in, run, compare."""

import contextlib
import csv
import json
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from toy import FAST, WORDS, go, run, translation_plan, write_data
from translation.tiny_models import save_tiny
from typer.testing import CliRunner

from lorelab.cli.clean import clean
from lorelab.cli.main import app
from lorelab.data.corrections import translations_in
from lorelab.data.datasets import ParallelData
from lorelab.data.readers import read_pairs
from lorelab.data.readers.opening import Source
from lorelab.data.sheets import COLUMNS, read_sheet, table_file
from lorelab.errors import LorelabError
from lorelab.experiment.closing import closing_words
from lorelab.files import stored_lines, write_lines
from lorelab.pipeline.job import run_step
from lorelab.pipeline.pending import pending_steps
from lorelab.pipeline.records import facts_of, required_record
from lorelab.translation.evaluate.metrics import metric_named
from lorelab.translation.translator import Translator
from lorelab.tuning.corrections import judged

BEST, FOLDER = "results/toy/translation/toy/best", Path("corrections/toy")
ROWS = [["=A1", "-18 °C", "=B2", "x"], ["Seán; a", "d", "OK", "y"], ["left", "d", "", "z"]]
DONE = [("=A1", "=B2"), ("Seán; a", "d")]


def planned(**changes):
    finetuning = FAST | {"updates": 60, "validate_every": 60}
    return translation_plan(corrections=str(FOLDER), finetuning=finetuning, **changes)


def lorelab(*arguments):
    ended = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert ended.exit_code == 0, ended.output
    return ended.stdout


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("corrections")):
        write_data(folder)
        go(planned())
    return folder


@pytest.fixture
def trained(original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "copy"))
    FOLDER.mkdir(parents=True)


def first_pair(split):
    [data] = planned().of_stage("translation_data")
    return [next(stored_lines(data.text(split, side))) for side in ("source", "target")]


def test_a_round(trained):
    before = shutil.copytree(BEST, "before")
    common = [f"zulu {a} {b}" for a in WORDS[:4] for b in WORDS[4:8]]
    known = [first_pair(split)[0].upper() for split in ("train", "valid", "test")]
    write_lines(Path("new.txt"), ["ama kofi fie", *known, "", "123", *common, common[0], "yak ama"])
    lorelab("select", BEST, "new.txt", "-n", 99, "-o", sheet := FOLDER / "sheet.xlsx")
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.iter_rows()
    assert [cell.value for cell in header] == ["source", "draft", "correction", "reason"]
    assert sorted(row[0].value for row in rows) == sorted(["ama kofi fie", *common, "yak ama"])
    assert "zulu (16)" in rows[0][3].value
    assert [row[1].value or "" for row in rows] == Translator(BEST).translate(
        [row[0].value for row in rows]
    )
    assert not pending_steps(planned().of_stage("translation_best"))

    for row in rows[:12]:
        row[2].value = row[0].value.upper().replace("ZULU", "Ŋ")
    book.save(sheet)
    old_source = first_pair("train")[0]
    write_lines(FOLDER / "more.tsv", ["\t".join(first_pair("test")), f"{old_source}\tWO BA"])
    said, again = go(plan := planned())
    [step] = plan.of_stage("translation_correct")
    assert again == [step] and "replaces" not in said
    assert (facts_of(step)["used"], facts_of(step)["held_out"]) == (13, 1)
    assert any("validation or test item" in each for each in required_record(step)["warnings"])
    sides = (stored_lines(step.folder / f"data/train.{side}") for side in ("source", "target"))
    pairs = set(zip(*sides, strict=True))
    assert {target for source, target in pairs if source == old_source} == {"WO BA"}
    assert first_pair("test")[0] not in dict(pairs)
    assert facts_of(step)["chrf_on_corrections"][1] > facts_of(step)["chrf_on_corrections"][0]

    learned = ParallelData(
        kind="parallel", languages=("en", "ga"), train=(str(step.folder / "pairs.jsonl"),)
    )
    again_read = list(read_pairs(learned, "train", Counter()))
    assert len(again_read) == 13 and set(again_read) <= pairs

    assert facts_of(step)["taken"] and "Ŋ" in Translator(BEST).vocabulary
    assert Path(BEST, "test.ref").read_text() == Path(before, "test.ref").read_text()
    words = closing_words(plan)
    assert "and then corrected" in words and "With 13 corrections, validation BLEU went" in words
    for card in ("README.md", "model/README.md"):
        assert "learned from 13 corrections" in (text := Path(BEST, card).read_text())
        assert "more.tsv, sheet.xlsx" in text

    lorelab("select", BEST, "new.txt", "-o", "next.csv")
    assert len(Path("next.csv").read_text().splitlines()) == 1 + len(rows) - 12
    with pytest.raises(LorelabError, match="may hold someone's work"):
        lorelab("select", BEST, "new.txt", "-o", sheet)

    # Neither names nor formats count, and `clean` keeps what the next round needs.
    (FOLDER / "more.tsv").rename(FOLDER / "z.txt")
    assert not pending_steps(planned().of_stage("translation_best"))
    clean(plan, dry_run=False)
    write_lines(FOLDER / "a.ENG", ["ba ba"])
    write_lines(FOLDER / "a.ga", ["BA BA"])
    assert [each.stage for each in go(planned())[1]] == ["translation_correct"]
    shutil.rmtree(FOLDER)
    assert go(planned())[1] == []
    assert (
        Path(BEST, "model/model.bin").read_bytes() == Path(before, "model/model.bin").read_bytes()
    )


def test_a_capital_that_corrections_teach_is_no_longer_truecased(trained):
    write_lines(FOLDER / "a.tsv", ["ama Kofi fie\tAMA BA FIE"])
    go(plan := planned(decoding={"guards": True, "truecase": True, "max_length": 20}))
    [step] = plan.of_stage("translation_correct")
    assert set(Translator(step.folder).settings["lower_case"]) == set(WORDS) - {"kofi"}
    with pytest.raises(ValueError, match="needs `guards: true`"):
        planned(decoding={"truecase": True})


def test_corrections_that_ruin_the_model_are_not_taken(trained):
    weights = Path(BEST, "model/model.bin").read_bytes()
    ends = ("", " ba", " ne", " wo")
    sources = [line + end for line in stored_lines(Path("pairs.en")) for end in ends]
    write_lines(FOLDER / "bad.tsv", (f"{source}\t{source[::-1]}" for source in sources))
    go(plan := planned(scoring={"choose_by": "chrf"}))
    assert "the best model stays as it was" in closing_words(plan)
    assert Path(BEST, "model/model.bin").read_bytes() == weights


@pytest.mark.parametrize("name", ["bleu", "chrf", "chrf++"])
@pytest.mark.parametrize(("wrong_words", "taken"), [(1, True), (20, False)])
def test_a_sure_but_small_loss_is_accepted(name, wrong_words, taken):
    metric, sentences = metric_named(name), [(WORDS * 40)[start:] for start in range(100)]
    right = [" ".join(words) for words in sentences]
    worse = [" ".join(["x"] * wrong_words + words[wrong_words:]) for words in sentences]
    counts = [metric.counts(each, right, False, "13a")[0] for each in (right, worse)]
    facts = judged(metric, {"valid": counts}, metric.point)
    assert facts["valid"]["interval"][1] < 0 and facts["taken"] is taken


def test_held_out_corrections_alone_change_nothing(trained):
    write_lines(FOLDER / "a.tsv", ["\t".join(first_pair("valid"))])
    go(plan := planned())
    assert "nothing was learned" in closing_words(plan)


def test_a_pretrained_translator_is_corrected(trained):
    save_tiny("marian", Path("tiny"))
    write_lines(FOLDER / "a.tsv", ["ama ba\tAMA Ŋ"])
    plan = planned(pretrained={"opus": {"model": "tiny", "finetune": False}})
    [outside] = run(plan, "translation_evaluate_pretrained").of_stage(
        "translation_evaluate_pretrained"
    )
    [planned_step] = plan.of_stage("translation_correct")
    run_step(step := replace(planned_step, runs=(outside,)))
    assert facts_of(step)["used"] == 1 and "Ŋ" in Translator(step.folder).vocabulary
    assert "learned from 1 correction," in (step.folder / "transformers/README.md").read_text()


def test_evaluate_compares_and_lists_the_worst(trained):
    data = Path("results/toy/translation/toy/data")
    files = [
        shutil.copy(data / f"test.{s}", f"t.{c}") for s, c in (("source", "en"), ("target", "ga"))
    ]
    found = json.loads(
        lorelab("evaluate", BEST, *files, "--against", "t.ga", "--json", "--errors", "e.csv")
    )
    chrf, test = found["metrics"]["chrf"], found["against"]["chrf"]
    assert test["difference"] == pytest.approx(chrf - 1) and test["p"] < 0.001
    assert test["interval"][0] < chrf - 1 < test["interval"][1] < 0
    assert found["intervals"]["chrf"][0] < chrf < found["intervals"]["chrf"][1]
    assert found["copying"]["bleu"] == 0
    rows = list(csv.DictReader(Path("e.csv").read_text("utf-8-sig").splitlines()))
    scores = [float(row["chrf"]) for row in rows]
    assert scores == sorted(scores) and len(set(scores)) > 1 and len(rows) == found["examples"]
    assert "not clearly different" in lorelab("evaluate", BEST, *files, "--against", BEST)
    write_lines(Path("short.txt"), ["WO"])
    with pytest.raises(LorelabError, match="Give a translation for each line"):
        lorelab("evaluate", BEST, *files, "--against", "short.txt")


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".tsv"])
def test_a_sheet_keeps_its_text(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").write_bytes(table_file(COLUMNS, ROWS, suffix))
    assert read_sheet(Source(path), Counter()) == DONE
    if suffix == ".xlsx":
        assert openpyxl.load_workbook(path).active["A2"].data_type == "s"
    else:
        assert path.read_text("utf-8-sig").splitlines()[1].startswith("'=A1")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_sheet_comes_back_as_people_return_it(tmp_path, encoding):
    rows = [["Week 3"], [], ["Done by", "Correction ", "Source", "DRAFT"]]
    rows += [
        ["Áine", correction, f"'{text}" if text[0] == "=" else text, draft]
        for text, draft, correction, _ in ROWS[:0:-1]
    ]
    rows += [[], ["", "'=B2", "'=A1"]]
    with (tmp_path / "back.CSV").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    (tmp_path / "~$back.xlsx").write_bytes(b"a lock")
    assert sorted(translations_in(str(tmp_path), ("en", "ga")).items) == DONE


def test_what_a_workbook_took_for_a_formula_is_text(tmp_path):
    book = openpyxl.Workbook()
    for row in (list(COLUMNS), ["=A1", "", "=A1"], ["twelve", "", 12]):
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert read_sheet(Source(path), Counter()) == [("=A1", "=A1"), ("twelve", "12")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,correction\na,ok\n", "has no draft"),
        ("source,draft,fix\na,b,c\n", "call the columns source and correction"),
        ("source,correction\n,b\n", "no source"),
        ("source,correction,correction\na,b,c\n", "two columns"),
        ("source,correction\na,b\nc,d\ne,f,g\n", "more cells"),
    ],
)
def test_a_doubtful_sheet_is_refused(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(LorelabError, match=message):
        translations_in(str(tmp_path), ("en", "ga"))
