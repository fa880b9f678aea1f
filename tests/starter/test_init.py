import contextlib
import random
import shutil
from pathlib import Path

import pytest
from toy import run
from typer.testing import CliRunner

from lorelab.cli.main import app
from lorelab.encoder import sizing as encoder_sizing
from lorelab.errors import LorelabError
from lorelab.experiment.config import DEFAULT_CONFIG, load_config
from lorelab.experiment.plan import Plan
from lorelab.experiment.speed import assumed_speed
from lorelab.experiment.timing import seconds_left
from lorelab.files import stored_lines, write_json_lines, write_lines
from lorelab.pipeline.records import facts_of
from lorelab.pipeline.selecting import main_training
from lorelab.starter import trial
from lorelab.starter.inputs import Inputs
from lorelab.starter.project import create_project
from lorelab.translation import sizing as translation_sizing
from lorelab.translation.sizing import PairCounts

PAIRS = ["--parallel", "pairs.en", "pairs.ga"]


def init(*arguments, folder="new"):
    ended = CliRunner().invoke(app, ["init", folder, *arguments], catch_exceptions=False)
    assert ended.exit_code == 0, ended.output
    with contextlib.chdir(folder):
        return load_config([DEFAULT_CONFIG])


@pytest.mark.parametrize("size", ["demo", "laptop", "cluster"])
@pytest.mark.parametrize(
    ("arguments", "stages"),
    [
        (PAIRS, {"translation_train"}),
        (["--text", "news.txt"], {"encoder_pretrain"}),
        (
            ["--task", "nerc=names.jsonl", "qnli=answers.jsonl"],
            {"encoder_pretrain", "encoder_best"},
        ),
    ],
)
def test_any_one_kind_of_data_is_enough(project, size, arguments, stages):
    config = init(*arguments, "--size", size)
    with contextlib.chdir("new"):
        plan = run(Plan(config), "translation_vocabulary", "encoder_vocabulary")
    found = {step.stage for step in plan.steps}
    assert found & {"translation_train", "encoder_pretrain", "encoder_best"} == stages
    assert "executor: lorelab" in Path("new/slurm/config.yaml").read_text()


def test_text_becomes_a_corpus_of_the_side_that_it_resembles(project):
    Path("pairs.ga").write_text(Path("pairs.en").read_text()[::-1].strip())
    for folder, languages, side in (("a", ["en", "no"], "source"), ("b", ["no", "en"], "target")):
        files = ["pairs.en", "pairs.ga"][:: 1 if side == "source" else -1]
        config = init(
            "--languages", *languages, "--parallel", *files, "--text", "news.txt", folder=folder
        )
        corpus = config.translation["-".join(languages)].corpora["text"]
        assert (corpus.text if side == "source" else corpus.back_translate) == "news"
        assert list(config.encoder) == ["en"]


def test_given_splits_are_used_and_the_project_can_move_with_its_data(project):
    Path("a b/sets").mkdir(parents=True)
    for code in ("en", "ga"):
        lines = Path(f"pairs.{code}").read_text().splitlines(keepends=True)
        Path(f"a b/sets/train.{code}").write_text("".join(lines[:250]))
        Path(f"a b/sets/dev.{code}").write_text("".join(lines[250:]))
    init("--languages", "ga", "en", "--parallel", "a b/sets", folder="a b/Gaeilge #1")
    with contextlib.chdir(Path(shutil.move("a b", "moved"), "Gaeilge #1")):
        plan = run(Plan(load_config([DEFAULT_CONFIG])), "translation_data")
        [step] = plan.of_stage("translation_data")
        assert facts_of(step)["pairs"] == {"train": 225, "valid": 50, "test": 25}
        assert step.text("valid", "source").read_text().isupper()


def test_nothing_is_overwritten(project):
    Path("new/slurm").mkdir(parents=True)
    Path("new/slurm/config.yaml").write_text("mine")
    with pytest.raises(LorelabError, match="is not overwritten"):
        init(*PAIRS)
    assert [path.read_text() for path in Path("new").rglob("*.*")] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give --parallel, --text or --task"),
        (["--text", "nwes.txt"], "nwes.txt does not exist"),
        (["--text", "."], "would lie among the files of"),
        (["--task", "names.jsonl"], "write NAME=FILE"),
        (["--task", "sa=news.txt"], "shows no labels"),
        (["--parallel", "pairs.en", "news.txt"], "--languages en ha"),
        (["--parallel", "pairs.en", "news.txt", "--languages", "en", "ga"], "not aligned"),
        ([*PAIRS, "--set", "paralel.encoding=cp1251"], "did you mean parallel"),
        ([*PAIRS, "--set", "parallel.encoding=klingon"], "is not an encoding"),
    ],
)
def test_a_fault_names_its_remedy_and_writes_nothing(project, arguments, message):
    with pytest.raises(LorelabError, match=message):
        init(*arguments)
    assert not Path("new").exists()


def test_a_few_long_documents_and_paragraphs_are_cut_up(project):
    lines = [line.capitalize() + "." for line in Path("news.txt").read_text().splitlines() if line]
    paragraphs = [" ".join(lines[i : i + 20]) for i in range(0, len(lines), 20)]
    Path("book.txt").write_text("Title\n\n" + "\n".join(paragraphs))
    text = init("--text", "book.txt", "--set", "text.licence=CC0").data["book"]
    assert (text.lines, text.documents, text.licence) == ("paragraphs", "rows", "CC0")


@pytest.mark.parametrize("size", ["demo", "laptop", "cluster"])
def test_settings_grow_with_the_data_and_warm_up_ends_early(size):
    few, many = (
        translation_sizing.setting(size, PairCounts(n, 16 * n, 9, 1)) for n in (200, 30_000)
    )
    assert few["vocabulary"]["size"] < many["vocabulary"]["size"]
    assert few["finetuning"]["warmup"] < many["finetuning"]["warmup"]
    assert few["finetuning"]["warmup"] * 5 < few["finetuning"]["updates"]


@pytest.mark.parametrize("size", ["demo", "cluster"])
def test_each_way_to_a_translator_gets_the_same_updates(project, size):
    Path("pairs.ga").write_text(Path("pairs.en").read_text()[::-1].strip())
    config = init(*PAIRS, "--text", "news.txt", "--size", size)
    with contextlib.chdir("new"):
        runs = Plan(config).of_stage("translation_train")
    assert {run.recipe for run in runs} == {"scratch", "spliced.translation", "text.mass"}
    totals = {
        run.training.updates + (run.start.training.updates if run.copied else 0) for run in runs
    }
    assert len(totals) == 1


def test_pairs_like_the_irish_get_the_best_irish_recipe():
    best = load_config([Path(__file__).parents[2] / "config/irish-best.yaml"]).translation["en-ga"]
    values = translation_sizing.setting("laptop", PairCounts(8112, 8112 * 38, 100, 1))
    assert values["model"] == best.model.model_dump()
    assert values["vocabulary"]["size"] == best.vocabulary.size
    for phase in ("pretraining", "finetuning"):
        known = getattr(best, phase)
        assert values[phase]["updates"] == pytest.approx(known.updates, rel=0.1)
        assert values[phase]["learning_rate"] == known.learning_rate
        assert values[phase]["dropout"] == known.dropout


def test_a_large_corpus_gets_the_papers_grid():
    values = encoder_sizing.setting("cluster", 125_900_000, ["text"], unspaced=False)
    assert values["words"] == ["4800k", "24M", "120M"]
    assert values["models"] == ["bert_16m", "bert_51m", "bert_124m"]


def test_several_corpora_and_texts_are_all_used_and_named_after_their_files(project):
    Path("more.tsv").write_text("en\tga\nwo ba\tWO BA\n")
    Path("dev set.tsv").write_text("ne fie\tNE FIE\n")
    shutil.copy("pairs.en", "wiki.txt")
    more = [
        "--parallel",
        "more.tsv",
        "--valid",
        "dev set.tsv",
        "--test",
        "t.pairs.en",
        "t.pairs.ga",
    ]
    for name in ("pairs.en", "pairs.ga"):
        Path(f"t.{name}").write_text("".join(Path(name).read_text().splitlines(True)[:5]))
    config = init(*PAIRS, *more, "--text", "news.txt", "--text", "wiki.txt")
    assert list(config.data) == ["pairs-more", "news", "wiki"]
    assert list(next(iter(config.encoder.values())).text) == ["news", "wiki"]
    with contextlib.chdir("new"):
        [data] = run(Plan(config), "translation_data").of_stage("translation_data")
        assert facts_of(data)["pairs"] == {"train": 296, "valid": 1, "test": 5}


def test_the_two_sides_may_each_have_their_own_option(project):
    config = init("--parallel", "pairs.en", "--parallel", "pairs.ga")
    assert config.data["pairs"].train == (("../pairs.en", "../pairs.ga"),)


def test_a_tasks_own_test_file_and_names_with_tone_marks(project):
    name = "Yoru\u0300ba\u0301"
    Path("held.jsonl").write_text('{"text": "ama ba", "label": "poor"}\n')
    config = init("--task", f"{name}=mood.jsonl", "--test", f"{name}=held.jsonl", folder=name)
    assert (config.name, config.data[name].test) == (name, ("../held.jsonl",))


def test_big_text_is_read_once_and_its_corpus_can_be_drawn(project, monkeypatch):
    monkeypatch.setattr(trial, "MOST_WORDS_TRIED", 1000)
    monkeypatch.setattr(trial, "tried", None)
    config = init("--text", "news.txt", "--size", "cluster")
    with contextlib.chdir("new"):
        largest = run(Plan(config), "encoder_data").of_stage("encoder_data")[-1]
        assert facts_of(largest)["words"] > 4000


def test_hours_size_the_project_for_the_speed_that_is_timed(project, monkeypatch):
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghij", k=5)) for _ in range(3000)]
    lines = [" ".join(rng.choices(words, k=12)) for _ in range(4000)]
    write_lines(Path("many.tsv"), ["en\tga", *(f"{line}\t{line.upper()}" for line in lines)])
    monkeypatch.setattr("lorelab.starter.hours.usable_cores", lambda: 2)
    monkeypatch.setattr("lorelab.experiment.speed.matrix_rate", lambda: 8e10)
    flops = {}
    for hours, rate in ((0.25, 8e10), (1, 8e10), (0.5, 16e10), (8, 8e10)):
        monkeypatch.setattr("lorelab.training.measure.measured_rate", lambda *_, rate=rate: rate)
        inputs = Inputs(parallel=[["many.tsv"]])
        made = create_project(Path(f"{hours}"), inputs, "laptop", ["none"], hours=hours)
        # So few pairs cannot fill eight hours.
        assert (0.8 * hours if hours < 8 else 2) < made.seconds / 3600 < hours
        with contextlib.chdir(f"{hours}"):
            plan = Plan(config := load_config([DEFAULT_CONFIG]))
            flops[hours] = sum(work.flops for step in plan.steps if (work := step.workload()))
            assert main_training(plan.steps).stage == "translation_pretrain"
            later = assumed_speed(False, 2)
            assert seconds_left(plan.steps, later) == pytest.approx(made.seconds, rel=0.1)
            assert "timing" in later.basis and "timing" not in assumed_speed(False, 8).basis
            assert Path(config.translation["en-ga"].corrections).is_dir()
        assert bool(config.translation["en-ga"].trials) == (hours == 8)
    assert flops[1] > 3 * flops[0.25] and flops[0.5] == pytest.approx(flops[1], rel=0.25)


def test_a_tasks_hours_go_mostly_to_fine_tuning_the_pretrained_encoder(project, monkeypatch):
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghij", k=5)) for _ in range(3000)]
    sentences = (rng.choices(words, k=20) for _ in range(3000))
    write_json_lines(
        Path("many.jsonl"), ({"tokens": s, "tags": ["B-PER"] + ["O"] * 19} for s in sentences)
    )
    monkeypatch.setattr("lorelab.starter.hours.usable_cores", lambda: 2)
    monkeypatch.setattr("lorelab.experiment.speed.matrix_rate", lambda: 8e10)
    monkeypatch.setattr("lorelab.training.measure.measured_rate", lambda *_: 8e10)
    pieces = {}
    for hours in (0.5, 1):
        inputs = Inputs(tasks=["names=many.jsonl"])
        made = create_project(Path(f"{hours}"), inputs, "laptop", ["auto"], hours=hours)
        assert 0.8 < made.seconds / (3600 * hours) < 1
        with contextlib.chdir(f"{hours}"):
            plan = Plan(load_config([DEFAULT_CONFIG]))
            [adapted] = plan.of_stage("encoder_adapt")
            [tuned] = (s for s in plan.of_stage("encoder_finetune") if s.start == adapted)
            pieces[hours] = tuned.workload().tokens
            assert pieces[hours] > 4 * adapted.workload().tokens and tuned.finetuning.restart
    assert pieces[1] == pytest.approx(2 * pieces[0.5], rel=0.2)


@pytest.mark.parametrize("words", [8000, 72_000, 2_000_000])
def test_trials_are_long_enough_to_translate_and_never_shorten_the_run(words):
    counts, held = PairCounts(words // 20, words, 80, 1), []
    for effort in (2**n for n in range(15)):
        values = translation_sizing.setting("laptop", counts, effort)
        without = translation_sizing.setting("laptop", counts, effort, with_trials=False)
        assert values["pretraining"] == without["pretraining"]
        held.append("trials" in values)
        if held[-1]:
            assert values["trial_share"] * values["pretraining"]["updates"] > 2400
    assert held == sorted(held) and held[-1] and not held[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--hours", "0"], "give a number"), (["--hours", "2", "--size", "demo"], "Leave out --size")],
)
def test_hours_that_cannot_be_are_refused(project, arguments, message):
    with pytest.raises(LorelabError, match=message):
        init(*PAIRS, *arguments)


def test_pairs_into_another_language_become_a_helper(project):
    write_lines(Path("pairs.bzd"), (line[::-1] for line in stored_lines(Path("pairs.en"))))
    Path("more.tsv").write_text("en\tga\nwo ba\tWO BA\n")
    Path("welsh.tsv").write_text("Welsh\tEnglish\nab ow udu\two ba udu\n")
    others = [
        "--parallel",
        "pairs.en",
        "pairs.bzd",
        "--parallel",
        "more.tsv",
        "--parallel",
        "welsh.tsv",
    ]
    config = init(*PAIRS, *others, "--both-directions", "--size", "demo")
    setting = config.translation["en-ga"]
    assert [config.data[name].languages[1] for name in setting.helpers] == ["bzd", "cy"]
    assert len(config.data[setting.data].train) == 2
    shares = {name: each.helper_share for name, each in setting.corpora.items()}
    assert shares == {"spliced": 0, "helped": 0.5}
    with contextlib.chdir("new"):
        plan = run(Plan(config), "translation_corpus")
        rivals = {each.recipe for each in plan.of_stage("translation_best")[0].runs}
        assert {"spliced.translation", "helped.translation"} <= rivals
        assert [step.folder.parent.name for step in plan.of_stage("translation_best")] == [
            "en-ga",
            "ga-en",
        ]
        assert Path("corrections/ga-en").is_dir()
