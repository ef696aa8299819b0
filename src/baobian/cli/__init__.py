"""The command line. Each command parses, calls the library and formats the result."""

import importlib
import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import baobian
from baobian.cli import console
from baobian.errors import BaobianError

COMMANDS = (
    *("analyze", "classify", "explain", "review"),
    *("train", "update", "evaluate", "tune", "compare", "rules", "serve"),
    *("drift", "card"),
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
    for stream in (sys.stdout, sys.stderr):
        # Python writes to a Windows console in Unicode, but to a pipe in the local code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        with console.attached():
            app(arguments, prog_name="baobian")
    except BaobianError as error:
        console.refuse(error, sys.argv[1:] if arguments is None else arguments)
        sys.exit(2)
