import inspect
import re

import pytest

import grnbridge as gb
from grnbridge import compat, r


def public_functions(module):
    for name in module.__all__:
        member = getattr(module, name)
        if inspect.ismodule(member):
            yield from public_functions(member)
        elif callable(member) and not inspect.isclass(member):
            yield pytest.param(member, id=f"{module.__name__}.{name}")


COMPAT = list(public_functions(compat))
PUBLIC = [*public_functions(gb), *public_functions(r), *COMPAT]


def sections(function):
    """The text under each numpydoc heading."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}$", inspect.getdoc(function) or "", flags=re.MULTILINE)
    return {heading: text.strip() for heading, text in zip(parts[::2], parts[1::2], strict=True)}


@pytest.mark.parametrize("function", PUBLIC)
def test_a_docstring_gives_parameters_returns_and_an_example(function):
    found, signature = sections(function), inspect.signature(function)
    entries = "\n".join(found.get(heading, "") for heading in ("Parameters", "Other Parameters"))
    named = re.findall(r"\w+", " ".join(re.findall(r"^[^\s:][^:\n]*", entries, re.MULTILINE)))
    assert [name for name in signature.parameters if name not in named] == []
    assert signature.return_annotation in (None, "None") or found.get("Returns") or found.get("Yields")
    assert ">>>" in found.get("Examples", "")


@pytest.mark.parametrize("function", COMPAT)
def test_a_compat_function_names_its_r_twin(function):
    twins = re.findall(r"`\w+::([\w.]+)`", inspect.getdoc(function) or "")
    assert function.__name__ in [twin.replace(".", "_") for twin in twins]
