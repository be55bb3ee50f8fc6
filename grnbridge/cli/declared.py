"""Command-line options made from what the methods and measures declare."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any

from typer import Option

from grnbridge.cli.options import tuning


def _declared() -> dict[str, Any]:
    """For each option's name, its type here, with what it means to each method or measure that has it."""
    from grnbridge.core.options import Option, options_of
    from grnbridge.measures.table import MEASURES
    from grnbridge.methods.table import METHODS

    declared = [(name, options_of(method.fit)) for name, method in METHODS.items()]
    declared += [(name, measure.options) for name, measure in MEASURES.items()]
    uses: dict[str, dict[str, tuple[Option, list[str]]]] = {}
    for owner, options in declared:
        for name, option in options.items():
            uses.setdefault(name, {}).setdefault(option.about.help, (option, []))[1].append(owner)
    kinds: dict[str, Any] = {}
    for name, meanings in uses.items():
        text = "\n\n".join(
            f"{option.about.help} Takes {option.allowed}. For {', '.join(owners)}."
            for option, owners in meanings.values()
        )
        is_flag = all(option.kind is bool for option, _ in meanings.values())
        kinds[name] = Annotated[bool | None, tuning(text)] if is_flag else Annotated[str | None, tuning(text)]
    return kinds


def _method_choice() -> Any:
    from grnbridge.methods.table import METHODS

    listing = "\n\n".join(f"**{name}**: {method.help}" for name, method in METHODS.items())
    return Annotated[str | None, Option(help=listing, show_default=False)]


def with_declared_options(command: Callable[..., None], load: bool) -> Callable[..., None]:
    """The command, with one option for each declared one in place of its `**` parameter."""
    own = signature(command).parameters
    kinds = {name: each.annotation for name, each in own.items() if each.kind is not Parameter.VAR_KEYWORD}
    if load:
        kinds["method"] = _method_choice()
        kinds |= {name: kind for name, kind in _declared().items() if name not in kinds}

    def run(**given: Any) -> None:
        command(**given)

    parameters = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=own[name].default if name in own else None, annotation=kind)
        for name, kind in kinds.items()
    ]
    run.__name__, run.__doc__, run.__annotations__ = command.__name__, command.__doc__, kinds
    run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    return run
