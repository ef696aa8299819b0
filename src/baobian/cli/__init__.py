"""The command line. Each command parses, calls the library and formats the result."""

import importlib
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import baobian
from baobian.cli import console, signals, streams, windows
from baobian.errors import BaobianError

COMMANDS = (
    *("analyze", "classify", "explain", "review", "label"),
    *("train", "update", "evaluate", "tune", "compare", "rules", "serve"),
    *("drift", "card", "encoder", "compile"),
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,  # plain help appears at once
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for name in COMMANDS:
    app.command(name)(getattr(importlib.import_module(f"{__name__}.{name}"), name))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"baobian {baobian.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Turn Chinese user comments into decisions.

    \b
    Examples:
      baobian analyze --example -o demo
      baobian analyze comments.xlsx -o report
      baobian train --help
    """


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit: with 0, or with 2 and a message after a user's mistake."""
    words = windows.expanded(sys.argv[1:]) if arguments is None else arguments
    with signals.unwinding(), streams.guarded() as results:
        try:
            with console.attached():
                app(words, prog_name="baobian")
        except (BaobianError, OSError) as error:
            console.refuse(error, words)
            sys.exit(2)
        finally:
            if not results.is_ascii and windows.may_garble_stdout():
                console.warn_of_garbling(words)
