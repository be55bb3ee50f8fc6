"""Text that several docstrings share."""

from collections.abc import Callable
from inspect import cleandoc
from string import Template
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def filled_with(**passages: str) -> Callable[[Function], Function]:
    """A decorator that puts each passage in place of its `$name` in the docstring."""
    texts = {name: cleandoc(passage) for name, passage in passages.items()}

    def fill(function: Function) -> Function:
        # python -OO removes docstrings.
        function.__doc__ = Template(cleandoc(function.__doc__ or "")).substitute(texts)
        return function

    return fill
