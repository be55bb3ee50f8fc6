"""The `grnbridge` command: its sub-commands, and how mistakes reach the user."""

import atexit
import gc
import logging
import os
import sys
import warnings
from typing import Annotated

import typer

from grnbridge import __version__
from grnbridge.cli import answers, comparison, networks, r, simulation
from grnbridge.cli.declared import with_declared_options
from grnbridge.cli.messages import with_quiet
from grnbridge.errors import DataWarning, InputError
from grnbridge.runtime.atomic import tidy_termination

_INTERRUPTED = 130
_COMMANDS = (
    *(networks.evaluate, answers.drivers, answers.activity, comparison.compare, networks.report),
    *(simulation.simulate, simulation.demo, r.validate, r.migrate),
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


def _root(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Infer gene regulatory networks from expression data."""


def _application(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown"
    )
    app.callback()(_root)
    # Listing the methods' options loads the methods, which only this command needs.
    app.command()(with_quiet(with_declared_options(networks.infer, load=arguments[:1] == ["infer"])))
    for command in _COMMANDS:
        app.command()(with_quiet(command))
    app.command()(r.doctor)
    return app


class _ToTerminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar redirects it.
        print(record.getMessage(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    log, handler = logging.getLogger("grnbridge"), _ToTerminal()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    # Collecting Numba's many objects at exit would take longer than a small run's work.
    atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings(), tidy_termination():
            warnings.simplefilter("always", DataWarning)
            warnings.showwarning = lambda message, *_, **__: log.warning(f"Warning: {message}")
            _application(sys.argv[1:] if arguments is None else arguments)(arguments, prog_name="grnbridge")
    except (InputError, OSError, MemoryError) as error:
        plain = error.strerror if isinstance(error, OSError) and not error.filename else None
        log.error(f"Error: {plain or str(error) or 'out of memory'}")
        sys.exit(1)
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            # Drafts are gone by now. A normal exit would wait for threads that are compiling or inside LAPACK.
            log.error("Interrupted.")
            os._exit(_INTERRUPTED)
        raise
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
