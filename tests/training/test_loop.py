import signal
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from lorelab.errors import LorelabError
from lorelab.files import read_json_lines
from lorelab.training.batches import Batch
from lorelab.training.dropout import Dropout
from lorelab.training.loop import TrainingPlan, train
from lorelab.training.settings import Optimisation

SETTINGS = Optimisation(learning_rate=0.05, warmup=4, clip_norm=1)
# The best comes at update 15, and three worse ones end the run at update 30.
VALID = {5: 3.0, 10: 3.5, 15: 2.0, 20: 2.5, 25: 2.0, 30: 2.1, 35: 1.0}


class Regression(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.layers = nn.Sequential(nn.Linear(4, 8), Dropout(0.2), nn.Linear(8, 1))

    def forward(self, x):
        return (self.layers(x)[:, 0].float() - x.sum(1)).square().sum()[None]


class Killed(Exception):
    pass


def trained(folder, after=lambda update, model: None, identity="same", scale=1.0, **changes):
    model, seen = Regression(), []

    def batches(update):
        seen.append(update)
        x = np.random.default_rng(update).normal(size=(6, 4)).astype(np.float32)
        return [Batch({"x": x * np.float32(scale)}, (6,), 6)]

    training_plan = TrainingPlan(
        batches,
        100,
        SETTINGS,
        seed=1,
        validate=lambda: {"loss": VALID[seen[-1]]},
        validate_every=5,
        keep_best="loss",
        patience=3,
        after_update=lambda update: after(update, model),
    )
    training_plan = replace(training_plan, **changes)
    folder.mkdir(exist_ok=True)
    facts = train(model, training_plan, folder, identity)
    log = [entry | {"seconds": 0} for entry in read_json_lines(folder / "log.jsonl")]
    weights = [parameter.tolist() for parameter in model.parameters()]
    return (weights, facts | {"training_seconds": 0, "device_seconds": 0}, log), seen


def stop_at(at):
    return lambda update, _: update == at and signal.raise_signal(signal.SIGTERM)


def test_training_stops_early_and_keeps_the_best_weights(tmp_path):
    history = {}

    def note(update, model):
        history[update] = [parameter.tolist() for parameter in model.parameters()]

    (weights, facts, log), _ = trained(tmp_path, note)
    assert (facts["updates"], facts["kept_update"], facts["tokens"]) == (30, 15, 180)
    assert weights == history[15] != history[30]
    assert log[-1]["loss"] < log[0]["loss"] / 2


def test_averaging_takes_the_best_validations_and_stops_as_before(tmp_path):
    history = {}

    def note(update, model):
        history[update] = np.array(next(model.parameters()).tolist())

    (weights, facts, _), _ = trained(tmp_path, note, average=3)
    assert (facts["updates"], facts["averaged_updates"]) == (30, [15, 25, 30])
    assert weights[0] == pytest.approx((history[15] + history[25] + history[30]) / 3, abs=1e-6)


@pytest.mark.parametrize(
    "changes",
    [{}, {"average": 3, "optimisation": SETTINGS.model_copy(update={"optimiser": "muon"})}],
)
@pytest.mark.parametrize("stops", [[3], [15], [17, 23], [30]])
def test_a_restart_changes_nothing(tmp_path, stops, changes):
    for at in stops:
        with pytest.raises(LorelabError, match=f"Stopped at update {at} of 100, and saved"):
            trained(tmp_path / "cut", stop_at(at), **changes)
    resumed, seen = trained(tmp_path / "cut", **changes)
    assert seen == list(range(stops[-1] + 1, 31))
    assert resumed == trained(tmp_path / "whole", **changes)[0]


def test_a_damaged_newest_state_gives_way_to_the_one_before(tmp_path, monkeypatch):
    def kill(update, _):
        if update == 14:
            raise Killed

    monkeypatch.setenv("LORELAB_SAVE_SECONDS", "0")
    with pytest.raises(Killed):
        trained(tmp_path / "cut", kill)
    newest = max((tmp_path / "cut").glob("resume/*/*.pt"))
    newest.write_bytes(newest.read_bytes()[:500])
    resumed, seen = trained(tmp_path / "cut")
    assert seen[0] == 13
    assert resumed == trained(tmp_path / "whole")[0]


def test_the_state_of_other_settings_is_neither_used_nor_lost(tmp_path):
    with pytest.raises(LorelabError):
        trained(tmp_path, stop_at(12))
    assert trained(tmp_path, identity="other")[1][0] == 1
    assert trained(tmp_path)[1][0] == 13


def test_a_loss_that_is_not_finite_stops_the_run(tmp_path):
    with pytest.raises(LorelabError, match=r"no longer finite at update 5\. Lower `learning_rate`"):
        trained(tmp_path, scale=float("nan"))
    assert not list(tmp_path.glob("resume/*/*.pt"))


def test_a_planted_state_runs_no_code(tmp_path):
    class Planted:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "resume/same").mkdir(parents=True)
    torch.save({"format": 1, "model": Planted()}, tmp_path / "resume/same/000000005.pt")
    assert trained(tmp_path)[1][0] == 1
    assert not (tmp_path / "ran").exists()
