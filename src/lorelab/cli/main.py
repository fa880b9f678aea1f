"""The `lorelab` command. Heavy imports wait inside the commands, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

import typer

from lorelab.errors import LorelabError
from lorelab.experiment.config import DEFAULT_CONFIG, load_config
from lorelab.experiment.due import is_finished
from lorelab.experiment.plan import Plan

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
ConfigFile = Annotated[Path, typer.Option(help="The experiment's config.")]


@app.callback()
def lorelab() -> None:
    """Pre-training when a language has little data."""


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
