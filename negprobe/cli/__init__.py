"""The command line: it parses, calls the Python API and prints."""

import io
import os
import sys
import warnings
from typing import Annotated, NoReturn

import typer

from negprobe.cli import (
    audit,
    augment,
    cache,
    check,
    compare,
    contrast,
    detect,
    evaluate,
    listing,
    perturb,
    plot,
    report,
    run,
    scope,
    train,
    translate,
)
from negprobe.cli.interruption import Interruption
from negprobe.cli.terminal import printable, show_warning
from negprobe.errors import ChildError, NegprobeError, NegprobeWarning
from negprobe.version import __version__

_CTRL_C = 130  # the status that typer turns it into

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(check.check)
app.command()(run.run)
app.command()(perturb.perturb)
app.command()(translate.translate)
app.command()(detect.detect)
app.command()(audit.audit)
app.command()(evaluate.evaluate)
app.command()(contrast.contrast)
app.command()(plot.plot)
app.command()(report.report)
app.command()(compare.compare)
app.command("list")(listing.list_choices)
app.command()(augment.augment)
app.command()(train.train)
app.command()(cache.cache)
app.add_typer(scope.app, name="scope")


@app.callback(invoke_without_command=True)
def _overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Show how a machine-translation model handles negation."""
    if version or context.invoked_subcommand is None:
        print(f"negprobe {__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: list[str] | None = None) -> NoReturn:
    """Exit 0, or 2 with one line for a user's mistake, or 1 for any other failure."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Results are data: they must not depend on the locale.
        sys.stdout.reconfigure(encoding="utf-8")
    with warnings.catch_warnings(), Interruption() as interruption:
        warnings.simplefilter("always", NegprobeWarning)
        warnings.showwarning = show_warning
        try:
            status = app(arguments, prog_name="negprobe", standalone_mode=False)
            if status == _CTRL_C:
                interruption.advise()
            sys.stdout.flush()
        except SystemExit:
            # Ray turns SIGTERM into this, and a user's function may raise it.
            interruption.advise()
            raise
        except NegprobeError as error:
            _fail(str(error), 1 if isinstance(error, ChildError) else 2)
        except typer.TyperException as error:
            _fail(f"{error.format_message()} See --help.", 2)
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python would complain again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        except OSError as error:
            _fail(interruption.with_advice(str(error)), 1)
    sys.exit(status or 0)


def _fail(message: str, status: int) -> NoReturn:
    print("negprobe: error:", printable(" ".join(message.split())), file=sys.stderr)
    sys.exit(status)
