import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from toy import encoder_plan, run
from typer.testing import CliRunner

from lorelab.cli.main import app
from lorelab.errors import LorelabError
from lorelab.files import write_csv
from lorelab.stats.scaling import uncertainty
from lorelab.stats.scaling.fit import fit_laws
from lorelab.stats.scaling.fitting import objective
from lorelab.stats.scaling.law import as_vector, predicted_loss
from lorelab.stats.scaling.runs import Runs, read_runs

LAW = {"E": 1.8, "A": 480, "B": 2100, "alpha": 0.35, "beta": 0.37}
SIZES, TOKENS = np.geomspace(1e7, 1e10, 6), np.geomspace(1e9, 1e12, 6)
MUENNIGHOFF = np.array(
    [0.6254804, 6.255414, 7.3049974, 0.3526596, 0.3526596, *np.log([15.387756, 5.309743])]
)


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(uncertainty, "RESAMPLES", 60)


def runs_of(points, law=LAW, noise=0.003):
    size, tokens, *unique = np.array(list(points), dtype=float).T
    runs = Runs(size, tokens, np.ones(len(size)), np.arange(len(size)), *unique)
    runs.loss[:] = predicted_loss(as_vector(law), runs)
    runs.loss[:] *= np.random.default_rng(0).normal(1, noise, len(size))
    return runs


def test_the_values_that_muennighoff_et_al_give():
    runs = runs_of([(6.34e9, 242e9, 25e9), (8.67e9, 178e9, 25e9)])
    assert predicted_loss(MUENNIGHOFF, runs) == pytest.approx([2.2256441, 2.2269634], abs=1e-6)


def test_the_gradient_is_that_of_the_objective():
    runs = runs_of(product(SIZES, TOKENS, [5e8, 2e10]))
    numeric = approx_fprime(MUENNIGHOFF, lambda law: objective(law, runs)[0], 1e-8)
    assert objective(MUENNIGHOFF, runs)[1] == pytest.approx(numeric, rel=1e-3)


def test_the_command_recovers_a_law_despite_outliers_and_excluded_rows(project):
    runs = runs_of(product(SIZES, TOKENS))
    runs.loss[3] *= 1.5
    rows = [
        {"parameters": n, "tokens": d, "loss": loss, "in_fit": 1}
        for n, d, loss in zip(runs.parameters, runs.tokens, runs.loss, strict=True)
    ]
    write_csv(Path("runs.csv"), rows + [row | {"loss": "failed", "in_fit": 0} for row in rows])
    fit = json.loads(CliRunner().invoke(app, ["fit", "runs.csv", "--json"]).stdout)
    assert fit["determined"]
    for name in ("E", "alpha", "beta"):
        low, high = fit["intervals"][name]
        assert 0.85 * LAW[name] < low < LAW[name] < high < 1.15 * LAW[name]
    assert (fit["runs"], fit["held_out"]["runs"]) == (36, 4)
    assert fit["held_out"]["error"] < 0.01
    assert Path("runs.fit.png").stat().st_size > 10_000


def test_the_held_out_error_shows_a_law_that_ends():
    runs = runs_of(product(SIZES, TOKENS))
    runs.loss[np.argsort(runs.flops)[-3:]] *= 1.2
    assert fit_laws(runs, {})["held_out"]["largest_error"] == pytest.approx(1 - 1 / 1.2, abs=0.01)


def test_the_worth_of_repeats_is_recovered_with_the_rest_held():
    law = LAW | {"R_D": 15, "R_N": 5}
    runs = runs_of(product(SIZES[::2], TOKENS, [1e8, 1e9]), law, noise=0.001)
    fit = fit_laws(runs, LAW)["data_constrained"]
    assert {name: fit[name] for name in law} == pytest.approx(law, rel=0.05)
    assert min(fit["profile"], key=lambda point: point[1])[0] == pytest.approx(fit["R_D"])


@pytest.mark.parametrize(
    ("points", "law", "problem"),
    [
        (product(SIZES[:2], TOKENS), LAW, "needs 3 model sizes"),
        (product(SIZES, TOKENS[:1]), LAW, "needs 3 amounts of tokens"),
        (zip(SIZES, 20 * SIZES, strict=True), LAW, "change in step"),
        (zip(SIZES[:4], TOKENS[[2, 0, 3, 1]], strict=True), LAW, "cannot fix 5 constants"),
        (product(SIZES, TOKENS), LAW | {"A": 1e-9}, "alpha open"),
        (product([1e8, 1.1e8, 1.2e8, 1.3e8], TOKENS), LAW, "alpha open"),
    ],
)
def test_runs_that_cannot_determine_a_law_are_named_so(points, law, problem):
    fit = fit_laws(runs_of(points, law), {})
    assert not fit["determined"]
    assert problem in " ".join(fit["problems"])


def test_one_epoch_says_nothing_about_repeats():
    fit = fit_laws(runs_of((n, d, d) for n, d in product(SIZES, TOKENS)), {})
    assert fit["determined"]
    assert fit["data_constrained"]["R_D"] is None


def test_a_spreadsheets_title_and_spellings_are_read(project):
    Path("runs.csv").write_text(
        "Our runs;;;;\n\nParameters;Tokens;Unique Tokens;Loss;In fit\n1e6;8;4;2.5;1.0\n2;9;4;;0.0\n"
    )
    runs = read_runs(Path("runs.csv"))
    assert (runs.parameters.tolist(), runs.unique_tokens.tolist()) == ([1e6], [4])


def test_a_curve_counts_as_one_run_and_by_its_lowest_loss_so_far(project):
    Path("runs.csv").write_text(
        "run,parameters,tokens,loss\na,1,30,4\na,1,10,5\nb,1,5,6\na,1,20,3\n"
    )
    runs = read_runs(Path("runs.csv")).lowest_so_far()
    assert (runs.count, runs.loss.tolist()) == (2, [3, 5, 6, 3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("parameters,tokens,loss\n", "has no runs"),
        ("size,tokens,loss\n1,2,3\n", "no column parameters"),
        ("parameters,tokens,loss\n1,2,3\n1,2,nan\n", "line 3.*loss is 'nan'"),
        ("parameters,tokens,loss\n1,2,3\n1,000,2,3\n", "line 3"),
        ("parameters,tokens,loss,vocabulary\n1,2,3,a\n1,2,3,b\n", "Add a column loss_per_char"),
    ],
)
def test_a_faulty_file_is_refused(project, text, message):
    Path("runs.csv").write_text(text)
    with pytest.raises(LorelabError, match=message):
        read_runs(Path("runs.csv"))


def test_the_workflow_fits_loss_per_character_and_says_what_is_missing(project):
    wider = {"wider": {"layers": 1, "width": 48, "feed_forward": 64, "heads": 2}}
    plan = run(encoder_plan(models=wider, words=[1500, 3000]), "laws")
    (laws,) = plan.of_stage("laws")
    fit = json.loads(laws.fit.read_text())
    assert (fit["measure"], fit["runs"], fit["points"]) == ("loss_per_character", 4, 12)
    (table,) = (step for step in plan.tables if step.name == "encoder_laws_xx")
    assert "cannot determine the Chinchilla law. It needs 3 model sizes" in table.table().caption
