"""Text that several docstrings share."""

import sys
from inspect import cleandoc, isfunction
from string import Template


def fill_docstrings(module: str, **passages: str) -> None:
    """Put each passage in place of its `$name` in the docstrings of the functions that a module defines."""
    texts = {name: cleandoc(passage) for name, passage in passages.items()}
    for member in vars(sys.modules[module]).values():
        if isfunction(member) and member.__module__ == module and member.__doc__:
            member.__doc__ = Template(cleandoc(member.__doc__)).substitute(texts)
