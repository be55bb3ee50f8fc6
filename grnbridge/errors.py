"""The errors and the warning that grnbridge raises."""

from collections.abc import Collection, Iterable, Sized
from itertools import islice
from numbers import Integral, Real


class InputError(ValueError):
    """The data or an option cannot be used; the message names the cause."""


class NotEnoughMemory(InputError):
    """The work would not fit in memory, and was not started."""


class MissingDependency(InputError):
    """An optional package, R or a GPU is needed, and is absent or unusable."""


class ClusterError(InputError):
    """A Dask scheduler or its workers cannot be reached."""


class DataWarning(UserWarning):
    """Part of the input was left out or could not be matched."""


def cut(text: object, limit: int = 100) -> str:
    """Only the start of a long name, cell or line, for a message."""
    whole = str(text)
    return whole if len(whole) <= limit else whole[:limit] + "..."


def some(names: Iterable[object], limit: int = 5) -> str:
    """List the first few names for a message."""
    items = names if isinstance(names, Sized) else list(names)
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(cut, islice(items, limit))) + more


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if not (value in choices if isinstance(value, str) else any(value == choice for choice in choices)):
        raise InputError(f"{name} must be one of {some(choices, 30)}; got {cut(repr(value))}.")


def check_count(name: str, value: object, least: int = 0) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}; got {cut(repr(value))}.")


def check_range(name: str, value: object, low: float = 0, high: float = 1) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low} to {high}; got {cut(repr(value))}.")
