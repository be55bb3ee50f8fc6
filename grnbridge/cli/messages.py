"""Which messages a command prints."""

import logging
from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any

from typer import Option

log = logging.getLogger("grnbridge")
_Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only results, warnings and errors.")]


def with_quiet(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with the option --quiet."""

    def run(quiet: bool, **given: Any) -> None:
        if quiet:
            log.setLevel(logging.WARNING)
        command(**given)

    option = Parameter("quiet", Parameter.KEYWORD_ONLY, default=False, annotation=_Quiet)
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__annotations__ = command.__annotations__ | {"quiet": _Quiet}
    own = signature(command)
    run.__signature__ = own.replace(parameters=[*own.parameters.values(), option])  # type: ignore[attr-defined]
    return run
