"""No ordinary act costs a finished training, or gives a result under the wrong name."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st
from toy import ENCODER, TRANSLATION, plan_of, write_data

from lorelab.cli.plan import estimate, in_words
from lorelab.data.sources import DownloadData
from lorelab.errors import LorelabError
from lorelab.experiment.outlook import outlook
from lorelab.experiment.speed import stated_speed
from lorelab.files import read_json, sha256, write_text
from lorelab.pipeline.job import run_step
from lorelab.pipeline.pending import outdated_steps
from lorelab.pipeline.settings import merged
from lorelab.stats.scores import main_score
from lorelab.translation.data.steps import SelectPairs

CONFIG = merged(TRANSLATION, ENCODER)
RUN = Path("results/toy/translation/toy/runs/zipf.mass/seed1")
PRETRAINED = Path("results/toy/translation/toy/pretrained/zipf.mass/seed1")
TRANSLATOR = Path("results/toy/translation/toy/best")
BEST = Path("results/toy/encoder/xx/best/nerc")


def go(*changes):
    return toy.go(plan_of(CONFIG, *changes))


def results():
    names = ("scores.csv", "test.hyp", "model.bin", "valid.predictions.jsonl")
    found = (path for name in names for path in Path("results").rglob(name))
    return {path: sha256(path) for path in found if "set-aside" not in path.parts}


def change(**keys):
    return {"translation": {"toy": keys}}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("finished")):
        write_data(folder)
        go()
    return folder


@pytest.fixture
def copy(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "copy"))


def edit(path):
    content = bytearray(path.read_bytes() or b" ")
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


ACTS = {
    "edit": edit,
    "touch": Path.touch,
    "copy": lambda path: shutil.copy(path, path.with_name(f"Copy of {path.name}")),
    "truncate": lambda path: os.truncate(path, path.stat().st_size // 2),
    "delete": Path.unlink,
}


@settings(max_examples=40)
@given(st.data())
def test_any_damage_to_the_results_is_undone_or_named(finished, tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("damaged") / "copy"
    with contextlib.chdir(shutil.copytree(finished, folder)):
        fresh = results()
        files = sorted(path for path in Path("results").rglob("*") if path.is_file())
        files = [path for path in files if "predictions" not in path.name]
        for path in data.draw(st.permutations(files))[:3]:
            if not path.exists():
                continue
            ACTS[data.draw(st.sampled_from(sorted(ACTS)))](path)
            try:
                said, trained = go()
            except LorelabError as error:
                assert str(path) in str(error)
                return
            assert not trained
            assert results() == fresh or "Only training brings back" in said


def test_data_that_is_saved_again_trains_nothing(project):
    Path("texts").mkdir()
    Path("news.txt").rename("texts/news.txt")
    in_folder = {"data": {"news": {"train": "texts"}}}
    plan_of(CONFIG, in_folder).contents.store()
    before = [step.fingerprint for step in plan_of(CONFIG, in_folder).steps]
    for path in map(Path, ("pairs.en", "names.jsonl", "texts/news.txt")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    for name in ("desktop.ini", ".DS_Store"):
        Path("texts", name).write_text("[ViewState]")
    assert [step.fingerprint for step in plan_of(CONFIG, in_folder).steps] == before
    Path("pairs.en").write_text(Path("pairs.en").read_text().replace("ama", "amma"))
    assert [step.fingerprint for step in plan_of(CONFIG, in_folder).steps] != before


def test_lost_logs_and_records_are_restored_and_an_edit_is_kept(copy):
    log = (PRETRAINED / "log.jsonl").read_bytes()
    (PRETRAINED / "log.jsonl").unlink()
    (RUN / "training/run.json").unlink()
    (RUN / "scores.csv").write_text("mine")
    assert estimate(plan_of(CONFIG), "report", stated_speed(1))["total"]["flops"] == 0
    said, trained = go()
    assert not trained
    assert (PRETRAINED / "log.jsonl").read_bytes() == log
    assert f"Yours is now {RUN}/set-aside/scores.csv" in said
    assert (RUN / "set-aside/scores.csv").read_text() == "mine"


def test_the_lost_scores_of_a_network_that_was_trained_again_are_restored(copy):
    fresh = results()
    (BEST / "retrained/scores.csv").unlink()
    said, trained = go()
    assert not trained and "retrained/scores.csv" in said and results() == fresh


def test_a_deleted_model_is_made_again_unless_that_trains(copy):
    fresh = results()
    for folder in (RUN, BEST):
        shutil.rmtree(folder / "model")
    said, trained = go()
    assert not trained
    assert results() == fresh
    assert f"gone of these models: {BEST}/model." in said
    assert f"--forcerun {BEST}/run.json" in said


def test_a_truncated_vocabulary_is_rebuilt_for_a_new_seed(copy):
    path = Path("results/toy/translation/toy/vocabulary/subwords.model")
    before = path.read_bytes()
    ACTS["truncate"](path)
    assert [step.seed for step in go(change(seeds=2))[1]] == [2, 2]
    assert path.read_bytes() == before


def test_a_replacement_is_announced_and_the_old_result_outlives_a_failure(copy):
    longer = plan_of(CONFIG, change(pretraining={"updates": 11}))
    text = in_words(estimate(longer, "report", stated_speed(1)))
    assert "replaces 2 finished trainings, which took " in text
    assert f"training.updates changes from 10 to 11: {PRETRAINED}, {RUN}/training." in text
    [step] = longer.of_stage("translation_pretrain")
    (PRETRAINED / "log.jsonl").unlink()
    with pytest.raises(ZeroDivisionError):
        run_step(step, lambda _: 1 / 0)
    assert "replaces 2 finished trainings" in outlook(longer, longer.steps)[-1]
    assert not go()[1]

    Path("pairs.en").write_text(Path("pairs.en").read_text().replace("ama", "amma"))
    plan = plan_of(CONFIG)
    assert "because the content of pairs has changed" in outlook(plan, plan.steps)[-1]


def test_a_file_edited_while_its_step_runs_is_not_recorded(project):
    [step] = plan_of(CONFIG).of_stage("translation_data")
    with pytest.raises(LorelabError, match=r"pairs\.en changed while the workflow ran"):
        run_step(step, lambda _: {"written": Path("pairs.en").write_text("other")})
    assert not step.record.exists()


def test_a_result_names_the_download_that_made_it(project):
    files = {name: {"url": f"https://example.org/{name}"} for name in ("pairs.en", "pairs.ga")}
    plan = plan_of(TRANSLATION, {"data": {"pairs": {"files": files}}})
    download, data = plan.steps[:2]
    assert isinstance(download, DownloadData)
    run_step(download, lambda _: {"sha256": {"pairs.en": "first"}})
    run_step(data, lambda _: {})
    assert read_json(data.record)["downloads"] == {"results/downloads/pairs": ["first"]}
    assert not outdated_steps(plan.steps)
    run_step(download, lambda _: {"sha256": {"pairs.en": "second"}})
    assert outdated_steps(plan.steps) == [data]


def test_results_of_the_first_release_on_data_that_it_misread_are_flagged(project):
    path = Path("names.jsonl")
    path.write_text(path.read_text().replace("B-PER", "PER"))
    for entities, flagged in ((False, 0), (True, 1)):
        changes = {"name": f"p{flagged}", "data": {"names": {"entities": entities}}}
        plan = plan_of(ENCODER, changes)
        run_step(plan.of_stage("encoder_task_data")[0])
        plan.contents.store()
        assert len(outdated_steps(plan_of(ENCODER, changes).steps)) == flagged


def test_data_is_not_made_again_by_another_method_under_finished_runs(copy, monkeypatch):
    monkeypatch.setattr(SelectPairs, "method", 2)
    Path("results/toy/translation/toy/data/test.source").unlink()
    with pytest.raises(LorelabError, match="corrected method would make others"):
        go(change(seeds=2))


def test_read_only_results_are_named_before_anything_runs(copy, monkeypatch):
    # Permissions do not bind root, as which the tests may run.
    monkeypatch.setattr(os, "access", lambda path, _: Path(path) != RUN.parent)
    with pytest.raises(LorelabError, match=f"{RUN.parent} is read-only"):
        go(change(seeds=2))


def test_cards_follow_a_later_licence_and_keep_a_users_words(copy):
    card = RUN / "model/README.md"
    card.write_text(card.read_text() + "\nThanks to the parish.\n")
    terms = {"licence": "CC BY 4.0", "citation": "Ní Bhriain 2020"}
    assert not go({"data": {"pairs": terms, "news": terms}})[1]
    for path in (card, RUN / "transformers/README.md", BEST / "model/README.md"):
        assert "Ní Bhriain 2020" in path.read_text()
    assert card.read_text().endswith("Thanks to the parish.\n")


def winner_of(best):
    return Path(read_json(best / "run.json")["facts"]["run"])


def weak_rival():
    return change(corpora={"weak": {"side": "source", "finetuning": {"updates": 1}}})


def test_the_only_copy_of_the_best_translator_outlives_a_losing_run(copy):
    before, winner = sha256(TRANSLATOR / "model/model.bin"), winner_of(TRANSLATOR)
    (winner / "training/model.safetensors").unlink()
    for name in ("model", "transformers"):
        shutil.rmtree(winner / name)
    (TRANSLATOR / "origin.json").unlink()  # 784964d wrote none
    go(weak_rival())
    assert winner_of(TRANSLATOR) == winner
    assert sha256(TRANSLATOR / "model/model.bin") == before
    assert (TRANSLATOR / "transformers/model.safetensors").exists()


@pytest.mark.parametrize("best", [TRANSLATOR, BEST])
def test_what_a_user_puts_beside_the_best_model_is_kept_or_set_aside_aloud(copy, best):
    card, notes = best / "model/README.md", best / "model/notes/mine.txt"
    write_text(card, card.read_text() + "Thanks to the parish.\n")
    write_text(notes, "mine")
    go(weak_rival() if best == TRANSLATOR else {"encoder": {"xx": {"word_vectors": True}}})
    assert "Thanks to the parish." in card.read_text()
    assert notes.exists()

    longer = {"encoder": {"xx": {"finetuning": {"epochs": 4}}}}
    go(change(finetuning={"updates": 21}) if best == TRANSLATOR else longer)
    assert "Thanks to the parish." not in card.read_text()
    assert "Thanks to the parish." in (best / "set-aside/model/README.md").read_text()
    assert (best / "set-aside/model/notes/mine.txt").exists()
    assert f"moved to {best}/set-aside/model." in " ".join(read_json(best / "run.json")["warnings"])


@pytest.mark.parametrize("name", ["theirs", "renamed"])
def test_another_systems_file_is_refused_once_its_sources_change(project, name):
    def score(name):
        plan = plan_of(TRANSLATION, change(systems={name: "theirs.txt"}))
        return toy.run(plan, "translation_system").of_stage("translation_system")[0]

    [data] = toy.run(plan_of(TRANSLATION), "translation_data").of_stage("translation_data")
    shutil.copy(data.text("test", "target"), "theirs.txt")
    assert main_score(score("theirs"), "test") == ("bleu", pytest.approx(100))
    more = "".join(f"ama kofi fie {i}\n" for i in range(60))
    for path, text in {Path("pairs.en"): more, Path("pairs.ga"): more.upper()}.items():
        path.write_text(path.read_text() + text)
    for _ in range(2):
        with pytest.raises(
            LorelabError, match=r"test set has changed since theirs\.txt was scored"
        ):
            score(name)
    shutil.copy(data.text("test", "target"), "theirs.txt")
    assert main_score(score(name), "test") == ("bleu", pytest.approx(100))
