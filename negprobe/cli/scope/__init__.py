"""`negprobe scope` and its commands."""

import typer

from negprobe.cli.scope import agreement, crossval, evaluate, predict, train

app = typer.Typer(rich_markup_mode=None)
app.command()(predict.predict)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(crossval.crossval)
app.command()(agreement.agreement)


@app.callback(invoke_without_command=True)
def _overview(context: typer.Context) -> None:
    """Find which words a negation negates; train and score models that do."""
    if context.invoked_subcommand is None:
        print(context.get_help())
