from pathlib import Path

from toy import encoder_plan, run

from lorelab.cli.progress import Progress
from lorelab.encoder.tasks import finetune
from lorelab.experiment.announcement import Announcement


def test_a_finished_training_shows_the_score_of_the_weights_that_it_kept(
    project, monkeypatch, capsys
):
    plan = encoder_plan(finetuning={"epochs": 3})
    progress = Progress(Announcement(plan, plan.of_stage("encoder_finetune"), [], False, 1), Path())
    scores = iter([40.0, 70.0, 55.0])
    monkeypatch.setattr(finetune, "score", lambda *_: next(scores))
    run(plan, "encoder_finetune")
    progress.note_finished()
    assert capsys.readouterr().out.endswith("validation score 70.00\n")
