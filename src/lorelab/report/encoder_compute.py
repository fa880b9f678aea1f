"""What each pre-training run cost, as a table and as rows of the study's score file."""

from collections.abc import Sequence

import pandas as pd

from lorelab.analysis.compute import Parameters, co2_kg, count_parameters, training_flops
from lorelab.experiment.due import is_finished
from lorelab.experiment.encoder_steps import Checkpoint, PretrainBert
from lorelab.experiment.energy import Energy
from lorelab.experiment.records import facts_of
from lorelab.experiment.settings import format_count
from lorelab.experiment.step import Step
from lorelab.report.table import Row, Scores, Table

COLUMNS = {
    "parameters": ("Parameters", ",.0f"),
    "parameters_non_embedding": ("Non-embedding", ",.0f"),
    "pretrain_flops": ("FLOPs", ".2e"),
    "pretrain_flops_non_embedding": ("FLOPs, non-embedding", ".2e"),
    "pretrain_hours": ("Hours", ".3g"),
    "pretrain_co2_kg": ("CO2 (kg)", ".2g"),
}


def parameters_of(run: PretrainBert) -> Parameters:
    return count_parameters(run.shape, facts_of(run)["vocabulary_size"], run.training.length)


def costs(run: PretrainBert, update: int, energy: Energy) -> dict[str, float]:
    """Time is measured for the whole run, so only its last update has hours and CO2."""
    if not is_finished(run):
        return {}
    facts, parameters = facts_of(run), parameters_of(run)
    values: dict[str, float] = {
        "parameters": parameters.total,
        "parameters_non_embedding": parameters.non_embedding,
        "pretrain_flops": training_flops(parameters.total, run.training, update),
        "pretrain_flops_non_embedding": training_flops(
            parameters.non_embedding, run.training, update
        ),
    }
    if update == run.training.updates:
        watts = energy.cpu_watts if facts["device"] == "cpu" else energy.gpu_watts
        values["pretrain_hours"] = facts["training_seconds"] / 3600
        values["pretrain_co2_kg"] = co2_kg(facts["device_seconds"] / 3600, watts, energy)
    return values


def cost_rows(steps: Sequence[Step], energy: Energy) -> pd.DataFrame:
    rows = [
        step.factors() | {"split": "", "metric": metric, "value": value, "signature": ""}
        for step in steps
        if isinstance(step, Checkpoint)
        for metric, value in costs(step.pretrained, step.update, energy).items()
    ]
    return pd.DataFrame(rows, dtype=object)


def compute_table(steps: Sequence[Step], energy: Energy) -> Table:
    rows = []
    for run in (step for step in steps if isinstance(step, PretrainBert)):
        values = costs(run, run.training.updates, energy)
        cells: list[Scores | None] = [
            Scores((values[key],) if values else (), 1, style)
            for key, (_, style) in COLUMNS.items()
        ]
        rows.append(Row([run.language, format_count(run.words), run.model], cells))
    return Table(
        "Cost of pre-training. FLOPs are 6NT, with padding counted in T and with all parameters "
        "or the non-embedding ones as N. Hours are measured. CO2 assumes "
        f"{energy.gpu_watts:g} W for a GPU, {energy.cpu_watts:g} W for a CPU thread and "
        f"{energy.kg_per_kwh:g} kg per kWh.",
        ["Language", "Words", "Model"],
        [header for header, _ in COLUMNS.values()],
        rows,
    )
