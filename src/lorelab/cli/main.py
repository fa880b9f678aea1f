"""The `lorelab` command. Heavy imports wait inside the commands, so that `--help` is quick."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from lorelab.cli.status import describe
from lorelab.errors import LorelabError
from lorelab.experiment.config import DEFAULT_CONFIG, load_config
from lorelab.experiment.due import is_finished
from lorelab.experiment.plan import Plan

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
ConfigFile = Annotated[Path, typer.Option(help="The experiment's config.")]


@app.callback()
def lorelab() -> None:
    """Pre-training when a language has little data."""


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the workflow, or go on with it. All arguments are passed on to Snakemake."""
    package = Path(__file__).parents[1]
    # A wheel carries the workflow inside the package; a clone has it at its root.
    root = package / "project" if (package / "project").is_dir() else package.parents[1]
    placed = any(argument.startswith(("--profile", "-c", "--cores")) for argument in context.args)
    options = ["--snakefile", str(root / "Snakefile"), *([] if placed else ["--cores", "all"])]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *context.args, *options])


@app.command()
def status(configfile: ConfigFile = DEFAULT_CONFIG) -> None:
    """Show what has finished, what runs and how far it is, what failed and why, and what waits."""
    typer.echo(describe(Plan(load_config([configfile]))))


@app.command()
def report(configfile: ConfigFile = DEFAULT_CONFIG) -> None:
    """Print the tables of whatever has finished, and the path of the report."""
    from lorelab.report.page import write_page
    from lorelab.report.summaries import table_of

    plan = Plan(load_config([configfile]))
    if not is_finished(plan.page):
        # Without a record, the workflow replaces this page when all runs have finished.
        plan.page.record.unlink(missing_ok=True)
        write_page(plan.page)
    for table in plan.tables:
        typer.echo(table_of(table).markdown())
    typer.echo(f"Report: {plan.page.results()[0].resolve()}")


def main() -> None:
    try:
        app()
    except LorelabError as error:
        raise SystemExit(f"lorelab: {error}") from None
