import json
import os
import re
import shutil
import threading
from contextlib import chdir

import pytest
from toy import run, translation_plan, write_data
from typer.testing import CliRunner

from lorelab.cli.main import app
from lorelab.errors import LorelabError
from lorelab.files import stored_lines
from lorelab.stats.scores import best_of, score_rows
from lorelab.translation.decode.fitting import fitted_search
from lorelab.translation.translator import Fitted, Translator


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("finished")):
        write_data(folder)
        decoding = {"guards": True, "truecase": True, "fit": True, "max_length": 40}
        plan = translation_plan(decoding=decoding, scoring={"choose_by": "chrf"})
        return folder, run(plan, "translation_best").of_stage("translation_best")[0]


@pytest.fixture
def best(finished, monkeypatch):
    monkeypatch.chdir(finished[0])
    return finished[1]


def test_the_least_length_rises_only_until_translations_are_long_enough(best):
    class StopsEarly:
        def translate(self, lines):
            share = max(0.3, self.fitted.least_length * 1.2)
            end = "" if self.fitted.repetition_penalty > 1 else " AMA AMA"
            tried.add(self.fitted.least_length)
            return [line.upper()[: round(share * len(line))] + end * (share > 1) for line in lines]

    tried = set()
    assert fitted_search(best.runs[0], StopsEarly(), 500) == Fitted(0.85, 1.3)
    assert tried == {0, 0.7, 0.85}


def test_a_least_length_that_overshoots_does_not_win_by_padding(best):
    class Overshoots:
        def translate(self, lines):
            if self.fitted.least_length >= 0.85:
                return [f"{line} {line[: len(line) // 4]}".upper() for line in lines]
            share = 0.8 if self.fitted.least_length else 0.3
            share += 0.1 * (self.fitted.repetition_penalty > 1)
            return [line.upper()[: round(share * len(line))] for line in lines]

    assert fitted_search(best.runs[0], Overshoots(), 500) == Fitted(0.7, 1.3)


def test_both_exports_search_as_was_fitted(best):
    winner = best_of(best.runs)
    fitted = fitted_search(winner, Translator(winner.folder), 500)
    assert [Translator(folder).fitted for folder in best.model_folders()] == [fitted] * 2
    translator, source = Translator(best.folder), ["▁ama"] * 6
    [(plain, _)], translator.fitted = translator.search([source]), Fitted(3, 5)
    [(forced, _)] = translator.search([source])
    assert len(forced) >= 12 > len(plain)
    assert len(set(forced)) > len(set(plain))


def lorelab(*arguments, text=None):
    return CliRunner().invoke(app, list(map(str, arguments)), text, catch_exceptions=False).stdout


def test_the_command_gives_the_translations_and_scores_of_the_best_run(best):
    files = [best.runs[0].data.text("test", side) for side in ("source", "target")]
    assert lorelab("translate", best.folder, files[0]) == (best.folder / "test.hyp").read_text()
    scores = {r["metric"]: float(r["value"]) for r in score_rows(best) if r["split"] == "test"}
    assert list(scores) == ["chrf", "bleu", "chrf++"]
    assert json.loads(lorelab("evaluate", best.folder, *files, "--json"))["metrics"] == scores
    valid = [float(score_rows(each)[0]["value"]) for each in best.runs]
    assert float(score_rows(best)[0]["value"]) == max(valid) > min(valid)


def test_a_line_of_sentences_is_its_sentences_and_none_is_cut_short(best):
    translator = Translator(best.folder)
    sentences = ["Ama kofi fie!", "Nsu 25 edu.", "Sika 😀 dua?"]
    [whole, empty, bare] = translator.translate([" ".join(sentences), "", "3.5 % 😀"])
    assert whole == " ".join(translator.translate(sentences))
    assert ("25" in whole, "😀" in whole, empty, bare) == (True, True, "", "3.5 % 😀")
    sources = [
        translator.pieces.encode(s) for s in stored_lines(best.runs[0].data.text("test", "source"))
    ]
    found = translator.search(sources)
    assert all(0.6 < len(out) / len(own) < 4 for own, (out, _) in zip(sources, found, strict=True))


def test_a_heading_is_read_in_the_case_of_the_training_pairs(best, tmp_path):
    lines = ["ama kofi sika fie", "ama Kofi Sika Fie"]
    assert len(set(Translator(best.folder).translate(lines))) == 1
    # A model of an earlier release lists no words, and translates as it did.
    path = shutil.copytree(best.folder / "model", tmp_path / "old") / "lorelab.json"
    settings = json.loads(path.read_text())
    del settings["lower_case"]
    path.write_text(json.dumps(settings))
    assert len(set(Translator(path.parent).translate(lines))) == 2


def test_confidence_follows_each_line(best):
    [line] = lorelab("translate", best.folder, "--confidence", text="ama kofi\n").splitlines()
    assert 0 < float(line.split("\t")[1]) < 1


@pytest.mark.parametrize(
    ("name", "separator", "encoding"), [("a.csv", ";", "cp1252"), ("a.TSV", "\t", "utf-16")]
)
def test_one_column_of_a_table_is_translated(best, tmp_path, name, separator, encoding):
    rows = [["id", "Text", "note"], ["1", "ama kofi", "Tá Seán, mór"], ["2", "", "Níl sé féin ann"]]
    (file := tmp_path / name).write_text("\r\n".join(map(separator.join, rows)), encoding)
    lorelab("translate", best.folder, file, "--column", "text", "-o", out := tmp_path / "out")
    rows[1][1:2] = Translator(best.folder).translate(["ama kofi"])
    assert out.read_text().splitlines() == list(map(separator.join, rows))
    with pytest.raises(LorelabError, match="Give --column one of 'id', 'Text', 'note'"):
        lorelab("translate", best.folder, file)


def test_links_come_through_a_real_model_and_other_formats_are_refused_by_name(best, tmp_path):
    (file := tmp_path / "a.md").write_text("## ama\n\nkofi [fie](http://a.b) nsu `x`\n")
    heading, _, text = lorelab("translate", best.folder, file).splitlines()
    assert heading.startswith("## ")
    assert re.search(r"\[.+\]\(http://a\.b\)", text)
    assert "`x`" in text
    with pytest.raises(LorelabError, match=r"\.rst files are not translated"):
        lorelab("translate", best.folder, "a.RST")
    with pytest.raises(LorelabError, match=r"is no plain text, as it starts with '<\?xml'"):
        lorelab("translate", best.folder, text='<?xml version="1.0"?>\n<TS></TS>\n')
    with pytest.raises(LorelabError, match="is among this command"):
        lorelab("translate", best.folder, file, "-o", file)


def test_mended_sentences_are_counted_and_terms_get_their_translations(best, tmp_path, caplog):
    (terms := tmp_path / "terms.tsv").write_text(
        "Term\tTranslation\nsika dua\tcrann óir\nfie\tteach\n"
    )
    text = "\t- ama SIKA Dua kofi fie\nama kofi nsu\n"
    first, _ = lorelab("translate", best.folder, "--glossary", terms, text=text).splitlines()
    assert first.startswith("\t- ")
    assert (first.count("crann óir"), first.count("teach")) == (1, 1)
    assert "1 of 2 sentences were mended" in caplog.text
    with pytest.raises(LorelabError, match="glossary needs the guards"):
        lorelab("translate", best.folder, "--glossary", terms, "--no-guards", text=text)


def test_output_goes_through_links_and_pipes_and_never_into_a_folder(best, tmp_path):
    def translate(output):
        return lorelab("translate", best.folder, "-o", output, text="ama kofi\n")

    expected = translate("-")
    assert expected.strip()
    assert not os.path.lexists("-")
    (target := tmp_path / "target").write_text("old")
    target.chmod(0o600)
    (link := tmp_path / "link").symlink_to(target)
    translate(link)
    assert (link.is_symlink(), target.read_text()) == (True, expected)
    assert target.stat().st_mode & 0o777 == 0o600
    os.mkfifo(pipe := tmp_path / "pipe")
    read = []
    (reader := threading.Thread(target=lambda: read.append(pipe.read_text()), daemon=True)).start()
    translate(pipe)
    reader.join(60)
    assert (pipe.is_fifo(), read) == (True, [expected])
    for folder in (tmp_path, f"{tmp_path}/new/"):
        with pytest.raises(LorelabError, match="is a folder"):
            lorelab("translate", "no model", "-o", folder)
    with pytest.raises(LorelabError, match="holds no translation model"):
        lorelab("translate", "no model", "-o", link, text="")
    assert target.read_text() == expected


@pytest.mark.parametrize("export", ["model", "transformers"])
def test_a_translator_with_any_file_cut_short_or_missing_is_refused(best, tmp_path, export):
    folder = shutil.copytree(best.folder / export, tmp_path / export)
    for file in (file for file in sorted(folder.iterdir()) if file.suffix != ".md"):
        whole = file.read_bytes()
        for size in (0, 20, len(whole) // 2, len(whole) - 2):
            file.write_bytes(whole[:size])
            with pytest.raises(LorelabError, match=f"{file.name} is damaged.*Copy it again"):
                Translator(folder)
        file.write_bytes(whole)
    (folder / "config.json").unlink()
    with pytest.raises(LorelabError, match=r"lacks config\.json"):
        Translator(folder)
