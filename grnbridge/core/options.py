"""Options, declared once in a function's signature, and from there checked, recorded and explained.

>>> def fit(data, *, bins: Annotated[int | None, About("How many bins.", low=2)] = None): ...
>>> options_of(fit)["bins"].allowed
'a whole number of at least 2, or None'
"""

import inspect
import math
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from grnbridge.errors import InputError, some

_UNFIT = object()


@dataclass(frozen=True)
class About:
    """What an option's type cannot say."""

    help: str
    low: float = -math.inf
    high: float = math.inf
    takes: str | None = None
    """For a type that is no number, word or function: what a user gives, which `convert` turns into that type."""
    convert: Callable[[Any], Any] | None = None


def _alternatives(kind: Any) -> tuple[Any, ...]:
    members = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    return (Literal[tuple(rows_of(kind))],) if get_origin(members[0]) is Annotated else members


@dataclass(frozen=True)
class Option:
    name: str
    kind: Any
    default: Any
    about: About

    def _described(self, kind: Any) -> str:
        origin, low, high = get_origin(kind), self.about.low, self.about.high
        if origin is Literal:
            words = [f'"{word}"' for word in get_args(kind)]
            return words[0] if len(words) == 1 else f"one of {', '.join(words)}"
        if origin is Sequence:
            return "a list of these"
        if kind in (int, float):
            bounds = f" from {low:g} to {high:g}" if high < math.inf else f" of at least {low:g}" * (low > -math.inf)
            return f"a {'whole ' * (kind is int)}number{bounds}"
        plain = {NoneType: "None", bool: "True or False", Callable: "a function", str: "text"}
        return plain.get(origin or kind) or str(self.about.takes)

    @property
    def allowed(self) -> str:
        return ", or ".join(dict.fromkeys(map(self._described, _alternatives(self.kind))))

    def _as(self, kind: Any, value: Any) -> Any:
        origin, truth = get_origin(kind), isinstance(value, bool | np.bool_)
        if origin is Literal:
            return str(value) if isinstance(value, str) and value in get_args(kind) else _UNFIT
        if origin is Sequence:
            listed = isinstance(value, Iterable) and not isinstance(value, str)
            items = tuple(self._as(get_args(kind)[0], item) for item in value) if listed else ()
            return items if items and _UNFIT not in items else _UNFIT
        if kind in (int, float):
            number = isinstance(value, Integral if kind is int else Real) and not truth
            return kind(value) if number and self.about.low <= value <= self.about.high else _UNFIT
        if kind is bool:
            return bool(value) if truth or (isinstance(value, Integral) and value in (0, 1)) else _UNFIT
        return value if isinstance(value, origin or kind) else _UNFIT

    def normalised(self, value: Any) -> Any:
        """The value as its declared type: plain numbers, and tuples in place of iterators that run out."""
        if self.about.convert and value is not None:
            return self.about.convert(value)
        for kind in _alternatives(self.kind):
            if (fitted := self._as(kind, value)) is not _UNFIT:
                return fitted
        raise InputError(f"{self.name} must be {self.allowed}; got {value!r}.")

    def numpydoc(self) -> str:
        return f"{self.name} : {self.allowed}, default {self.default!r}\n{indented(self.about.help)}"


def indented(text: str) -> str:
    return textwrap.fill(text, 108, initial_indent="    ", subsequent_indent="    ")


@cache
def options_of(function: Callable[..., Any]) -> dict[str, Option]:
    """A function's keyword-only parameters that are annotated with `About`."""
    hints, options = get_type_hints(function, include_extras=True), {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY and get_origin(hints[name]) is Annotated:
            kind, about = get_args(hints[name])
            options[name] = Option(name, kind, parameter.default, about)
    return options


def settle(options: Mapping[str, Option], given: Mapping[str, Any], owner: str) -> dict[str, Any]:
    """Every option's value, normalised; the default where none is given."""
    if unknown := sorted(set(given).difference(options)):
        raise InputError(f"{owner} has no option {some(unknown)}. Its options: {some(options, 20) or 'none'}.")
    return {
        name: option.normalised(given[name]) if name in given else option.default for name, option in options.items()
    }


def rows_of(table: Any) -> dict[str, Any]:
    """The rows of a union of `Annotated[Literal[name], row]`, which type checkers read as the choice of names."""
    return {name: row for names, row in map(get_args, get_args(table)) for name in get_args(names)}
