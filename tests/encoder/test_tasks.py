import contextlib
import json
from collections import Counter

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score
from toy import ENCODER, WORDS, encoder_plan, plan_of, run, write_data

from lorelab.encoder.tasks import finetune
from lorelab.encoder.tasks.inputs import encode_examples, fitting_runs
from lorelab.encoder.tasks.metrics import beats_chance
from lorelab.errors import LorelabError
from lorelab.files import read_json_lines, write_json_lines
from lorelab.pipeline.job import run_step
from lorelab.pipeline.records import facts_of, required_record

TASKS = {"sa": "mood", "qnli": "answers"}
KEEP = {"keep_weights": True, "precision": "fp32", "epochs": 6}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tasks")
    write_data(folder)
    with contextlib.chdir(folder):
        yield run(
            encoder_plan(tasks=TASKS, finetuning=KEEP), "encoder_finetune", "encoder_majority"
        )


def run_of(plan, task, stage="encoder_finetune"):
    return next(step for step in plan.of_stage(stage) if step.task == task)


def scores_of(step, split="test"):
    return next(iter(facts_of(step)["scores"][split].values()))


def test_tasks_are_learned_and_the_majority_stands_beside_them(plan):
    assert scores_of(run_of(plan, "nerc")) > 90
    assert scores_of(run_of(plan, "nerc", "encoder_majority")) == 0
    majority = run_of(plan, "sa", "encoder_majority")
    train, test = (
        [e["label"] for e in read_json_lines(majority.data.examples(s))] for s in ("train", "test")
    )
    assert scores_of(majority) == pytest.approx(
        100 * test.count(max(train, key=train.count)) / len(test)
    )
    assert scores_of(run_of(plan, "sa")) > 90


@pytest.mark.parametrize("task", ["nerc", "sa", "qnli"])
def test_the_best_epoch_on_validation_data_is_the_one_tested(plan, task):
    step = run_of(plan, task)
    by_epoch = [
        e["valid_score"] for e in read_json_lines(step.folder / "log.jsonl") if "valid_score" in e
    ]
    assert len(by_epoch) == 6
    assert scores_of(step, "valid") == max(by_epoch)
    assert facts_of(step)["kept_epoch"] == by_epoch.index(max(by_epoch)) + 1


def test_scores_follow_from_the_saved_predictions(plan):
    step = run_of(plan, "nerc")
    saved = read_json_lines(step.folder / "test.predictions.jsonl")
    f1 = f1_score([e["tags"] for e in saved], [e["predicted"] for e in saved])
    assert scores_of(step) == pytest.approx(100 * f1)


def test_kept_weights_work_in_a_plain_pipeline(plan):
    folder = run_of(plan, "sa").folder
    saved = read_json_lines(folder / "test.predictions.jsonl")
    classify = transformers.pipeline("text-classification", model=str(folder / "model"))
    answers = classify([example["text"] for example in saved], truncation=True)
    assert [answer["label"] for answer in answers] == [example["predicted"] for example in saved]


def test_training_only_the_used_rows_changes_nothing(plan, monkeypatch):
    step = run_of(plan, "nerc")

    def weights():
        model = transformers.AutoModelForTokenClassification.from_pretrained(step.folder / "model")
        return {name: tensor.clone() for name, tensor in model.state_dict().items()}

    # The key's bias has no true gradient, so Adam only amplifies its rounding errors.
    fast = {name: tensor for name, tensor in weights().items() if "key.bias" not in name}
    monkeypatch.setattr(finetune, "train_used_rows_only", lambda *_: None)
    run_step(step, finetune.finetune)
    plain = weights()
    torch.testing.assert_close(fast, {name: plain[name] for name in fast}, atol=1e-3, rtol=0)


def test_all_pairs_of_a_question_stay_in_one_split(plan):
    data = run_of(plan, "qnli").data
    splits = [
        {e["text"] for e in read_json_lines(data.examples(s))} for s in ("train", "valid", "test")
    ]
    assert [len(questions) for questions in splits] == [40, 5, 5]
    assert len(set().union(*splits)) == 50


@given(st.lists(st.integers(1, 10), min_size=1, max_size=60), st.integers(10, 40))
def test_windows_fit_and_hold_every_word(sizes, room):
    runs = [sizes[part] for part in fitting_runs(sizes, room)]
    assert [size for each in runs for size in each] == sizes
    assert all(0 < sum(each) <= room for each in runs)


def test_every_gold_word_has_a_place_on_its_first_piece(plan):
    tokenizer = transformers.AutoTokenizer.from_pretrained(run_of(plan, "nerc").start.folder)
    words = [*WORDS * 4, "\ufeff", "Akosua" * 40, "Seán"]
    example, tally = {"tokens": words, "tags": ["O"] * 50 + ["B-PER"]}, Counter()
    (windows,) = encode_examples([example], tokenizer, ["B-PER", "O"], 16, tally)
    firsts = [(tokenizer.encode(w, add_special_tokens=False) or [3])[0] for w in words]
    assert [window.ids[place] for window in windows for place in window.places] == firsts
    assert [label for window in windows for label in window.labels] == [1] * 50 + [0]
    assert all(len(w.ids) <= 16 and (w.ids[0], w.ids[-1]) == (0, 2) for w in windows)
    assert tally["words without a piece, read as unknown"] == 1


def test_odd_test_items_are_counted_and_still_scored(project):
    odd = [
        {"text": "ama", "text_b": "kofi ba", "label": "unheard-of"},
        {"text": "ama " * 100, "text_b": "kofi " * 100, "label": "l0"},
        {"text": "sika", "text_b": "", "label": "l1"},
    ]
    write_json_lines(project / "odd.jsonl", odd)
    language = {"tasks": {"nerc": "answers"}, "finetuning": {"epochs": 1}}
    plan = plan_of(
        ENCODER, {"data": {"answers": {"test": "odd.jsonl"}}, "encoder": {"xx": language}}
    )
    (step,) = run(plan, "encoder_finetune").of_stage("encoder_finetune")
    saved = read_json_lines(step.folder / "test.predictions.jsonl")
    assert scores_of(step) == pytest.approx(
        100 * sum(e["label"] == e["predicted"] for e in saved) / 3
    )
    assert any("'unheard-of' (1 times)" in w for w in required_record(step.data)["warnings"])
    assert facts_of(step)["inputs"]["texts cut short at 32 pieces"] >= 1
    assert not (step.folder / "model").exists()


def other_encoder(folder, kind):
    """A tiny encoder of another family, with a tokenizer of its own kind."""
    text = (folder / "names.jsonl").read_text().splitlines()
    text = [" ".join(json.loads(line)["tokens"]) for line in text]
    blank = getattr(transformers, f"{kind}Tokenizer")()
    tokenizer = blank.train_new_from_iterator(text, vocab_size=400)
    size = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        max_position_embeddings=10,
        **size,
    )
    torch.manual_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder / kind)
    tokenizer.save_pretrained(folder / kind)
    return folder / kind


def baseline_plan(model):
    language = {"tasks": {"nerc": "names"}, "baselines": [{"other": str(model)}], "seeds": 1}
    language["finetuning"] = {"epochs": 5, "learning_rate": 0.005}
    return plan_of(ENCODER | {"encoder": {"xx": language}})


@pytest.mark.parametrize("kind", ["Bert", "Roberta", "DistilBert"])
def test_any_hugging_face_encoder_is_a_baseline(project, kind):
    plan = run(baseline_plan(other_encoder(project, kind)), "encoder_finetune")
    assert scores_of(run_of(plan, "nerc")) > 90


def test_a_model_folder_without_its_tokenizer_is_refused(project):
    folder = other_encoder(project, "Bert")
    for file in folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(LorelabError, match=r"no tokenizer|not a usable encoder"):
        run(baseline_plan(folder), "encoder_finetune")


def test_a_model_that_cannot_be_fetched_says_what_to_do(project):
    with pytest.raises(LorelabError, match=r"Cannot get the model nobody/nothing.*give its folder"):
        run(baseline_plan("nobody/nothing"), "download_model")


def test_a_run_that_collapses_starts_again_at_a_lower_rate(project):
    settings = {"learning_rate": 3.0, "restart": True}
    [step] = run(encoder_plan(finetuning=settings), "encoder_finetune").of_stage("encoder_finetune")
    assert facts_of(step)["learning_rate"] == 1.0
    assert "started again at 1" in required_record(step)["warnings"][0]
    settings |= {"learning_rate": 0.01, "warmup": 8, "epochs": 5}
    [step] = run(encoder_plan(finetuning=settings), "encoder_finetune").of_stage("encoder_finetune")
    assert "learning_rate" not in facts_of(step) and facts_of(step)["scores"]["valid"]["f1"] > 50


def test_a_model_that_wavers_between_labels_has_collapsed_too(project, monkeypatch):
    def wavering(model, examples):
        return [
            [model.labels[i % 2]] * sum(len(w.places) for w in e) for i, e in enumerate(examples)
        ]

    monkeypatch.setattr(finetune.TaskModel, "predict", wavering)
    plan = run(encoder_plan(finetuning={"learning_rate": 3.0, "restart": True}), "encoder_finetune")
    assert facts_of(*plan.of_stage("encoder_finetune"))["learning_rate"] == 1.0


@pytest.mark.parametrize(
    ("wanted", "given", "beats"),
    [
        ("a" * 50 + "b" * 50, "a" * 50 + "a" * 42 + "b" * 8, False),
        ("a" * 50 + "b" * 50, "a" * 50 + "a" * 38 + "b" * 12, True),
        ("a" * 90 + "b" * 10, "a" * 100, False),
        # Less accurate than the commonest label, but it has learned the rare one.
        ("a" * 90 + "b" * 10, "a" * 78 + "b" * 22, True),
    ],
)
def test_chance_is_what_the_same_answers_would_score_in_another_order(wanted, given, beats):
    assert beats_chance([{"label": each} for each in wanted], [[each] for each in given]) == beats


def test_most_pieces_end_a_run_before_its_epochs(project):
    def finetuned(**settings):
        plan = run(encoder_plan(finetuning={"epochs": 4} | settings), "encoder_finetune")
        return facts_of(*plan.of_stage("encoder_finetune"))

    whole = finetuned()
    assert finetuned(most_pieces=10 * whole["tokens"])["tokens"] == whole["tokens"]
    half = finetuned(most_pieces=whole["tokens"] // 2)
    assert half["tokens"] == pytest.approx(whole["tokens"] / 2, rel=0.1)
