import pytest
from pydantic import ValidationError
from toy import encoder_plan, run, translation_plan, vouch_for

from lorelab.files import write_csv
from lorelab.pipeline.records import facts_of
from lorelab.reporting.plain_forms import as_markdown
from lorelab.stats.scores import main_score
from lorelab.training.weights import load_weights

RATES = {"finetuning.learning_rate": [1e-6, 0.02]}


def shown(plan, name):
    return as_markdown(next(table for table in plan.tables if table.name == name).table())


def test_trials_share_what_their_values_leave_alone(project):
    plan = translation_plan(trials=RATES)
    assert len(plan.of_stage("translation_pretrain")) == 1
    plan = translation_plan(trials={"pretraining.learning_rate": [0.01, 0.02]})
    assert len(plan.of_stage("translation_pretrain")) == 2
    assert len(plan.of_stage("translation_vocabulary")) == 1
    [scratch] = [run for run in plan.of_stage("translation_train") if run.recipe == "scratch"]
    assert not scratch.trials
    plan = encoder_plan(trials=RATES | {"pretraining.mask_rate": [0.1, 0.3]})
    assert len(plan.of_stage("encoder_pretrain")) == 2
    assert len(plan.of_stage("encoder_finetune")) == 4 + 1
    assert len({step.folder for step in plan.steps}) == len(plan.steps)


def test_the_best_on_validation_data_goes_on_as_if_it_had_been_set(project):
    sizes = {"vocabulary.size": [60, 120]}
    plan = translation_plan(corpora={"zipf": {"sentences": 50}}, seeds=2, trials=sizes)
    first, second = (each for each in plan.studies[0].grids[0].scratch)
    loser, winner = first.trained.trials
    run(plan, "translation_evaluate", only=[loser, winner])
    for trial, scores in {loser: (1, 99), winner: (2, 0)}.items():
        rows = zip(("valid", "test"), scores, strict=True)
        write_csv(trial.results()[0], [{"split": s, "metric": "bleu", "value": v} for s, v in rows])
        vouch_for(trial)
    run(plan, only=[first, second])
    assert facts_of(second.trained)["trial"] == "vocabulary.size 120"
    assert first.trained.weights.samefile(winner.trained.weights)
    assert "vocabulary.size 120 | chosen" in " ".join(shown(plan, "translation_trials").split())
    tuned = load_weights(second.trained.weights, winner.vocabulary.folder)
    hypotheses = (second.folder / "test.hyp").read_text()

    plain = translation_plan(seeds=2).studies[0].grids[0].scratch[1]
    run(translation_plan(seeds=2), only=[plain])
    weights = load_weights(plain.trained.weights, plain.vocabulary.folder)
    assert all(weights[name].equal(tuned[name]) for name in weights)
    assert (plain.folder / "test.hyp").read_text() == hypotheses


def test_a_task_goes_on_with_its_best_trial_up_to_the_best_model(project):
    plan = run(encoder_plan(trials=RATES, seeds=2))
    [best] = plan.of_stage("encoder_best")
    assert [each.settled().finetuning.learning_rate for each in best.runs] == [0.02, 0.02]
    assert all(main_score(each, "valid")[1] > 50 for each in best.runs)
    assert (best.folder / "model/model.safetensors").exists()
    assert shown(plan, "encoder_trials_xx").count("| chosen") == 1


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        ({"pairs.held_out": [10, 20]}, "cannot be tried"),
        ({"finetuning.learning_rat": [1, 2]}, "did you mean learning_rate"),
        ({"finetuning.dropout": [0.1, 7]}, "with finetuning.dropout 7"),
        ({f"finetuning.{k}": list(range(1, 12)) for k in ("updates", "warmup")}, "121 comb"),
    ],
)
def test_wrong_trials_are_refused(project, trials, message):
    with pytest.raises(ValidationError, match=message):
        translation_plan(trials=trials)
