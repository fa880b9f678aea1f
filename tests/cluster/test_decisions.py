"""What a job asks for, and what follows one that ended early. These need no SLURM."""

from dataclasses import replace

import pytest
from toy import encoder_plan, run, translation_plan

from lorelab.cluster.retrying import Retrying
from lorelab.encoder.config import BertShape, BertTraining
from lorelab.pipeline.attempts import note_attempt


@pytest.fixture
def retrying(project):
    return Retrying(translation_plan().of_stage("translation_train")[0], 1000, 20, most_minutes=60)


def test_a_run_goes_on_for_as_long_as_it_progresses(retrying):
    (folder := retrying.step.folder / "resume/identity").mkdir(parents=True)
    note_attempt(retrying.step, "Stopped.", stopped=True)
    minutes = []
    for update in range(10):
        (folder / f"{update}.pt").touch()
        assert retrying.give_up("FAILED") is None
        minutes.append(retrying.minutes)
    assert minutes == [40, *[60] * 9]
    *tries, cause = [retrying.give_up("TIMEOUT") for _ in range(3)]
    assert tries == [None, None]
    assert "3 jobs in a row made no progress" in cause
    assert "Raise lorelab-time-limit" in cause


def test_being_preempted_is_no_failure(retrying):
    assert not any(retrying.give_up("PREEMPTED") for _ in range(10))


def test_memory_doubles_when_it_ran_out(retrying):
    assert [retrying.give_up("OUT_OF_MEMORY") for _ in range(2)] == [None, None]
    assert (retrying.mem_mb, retrying.minutes) == (4000, 20)
    assert "--set-resources translation_train:mem_mb=N" in retrying.give_up("OUT_OF_MEMORY")


def test_memory_and_time_follow_the_size_of_a_job(project):
    plan = run(encoder_plan(), "encoder_vocabulary")
    toy = plan.of_stage("encoder_pretrain")[0]
    shape = BertShape(layers=12, width=768, feed_forward=3072, heads=12)
    large = replace(toy, shape=shape, training=BertTraining())
    small, one, four = toy.needs(1, 4), large.needs(1, 4), large.needs(4, 4)
    assert small.minutes < 60 < 24 * 60 < four.minutes < one.minutes / 3
    assert small.mem_mb + 2000 < one.mem_mb == four.mem_mb / 4
    assert (four.gpus, four.cpus, large.needs(0, 4).gpus) == (4, 16, 0)

    shuffle = plan.of_stage("encoder_shuffle")[0]
    before = shuffle.needs(1, 4)
    with (project / "news.txt").open("ab") as file:
        file.truncate(10**9)
    after = shuffle.needs(1, 4)
    assert after.gpus == 0
    assert after.mem_mb > before.mem_mb and after.minutes > before.minutes
