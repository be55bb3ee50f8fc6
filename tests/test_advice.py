"""Every option that a message advises exists where the message can be raised."""

import ast
import inspect
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

import grnbridge as gb
from grnbridge.cli.main import _application
from grnbridge.core.options import options_of as declared_options
from grnbridge.methods.table import METHODS

PACKAGE = Path(gb.__file__).parent
PAIRED = re.compile(r"\b([a-z_]+) \((--[a-z-]+)(?: or --[a-z-]+)?\)")
FLAG = re.compile(r"(?<![\w-])--[a-z]+(?:-[a-z]+)*(?![\w-])")
NAMED = re.compile(r"\b(?:[Ss]et|[Pp]ass|[Ll]ower|[Rr]aise|[Ll]eave out) (\w+(?==)|[a-z]+_[a-z_]+\b(?! ?\())")


class Step(NamedTuple):
    """Who can be shown the messages of some modules."""

    functions: str
    commands: str
    """A command is followed by the roles of its files, if each has options of its own, such as --gold-column."""


PREPARING = Step("prepare infer", "infer activity drivers")
READING_VALUES = Step("read_expression", "infer activity drivers compare")
NETWORK_FILES = "infer:prior evaluate:network,gold report:network,gold compare:network "
NETWORK_FILES += "activity:network,prior drivers:network,prior"
# The first start of a path that fits decides. A module with advice and no row here fails a test.
STEPS = {
    "analysis/activities": Step("activity", "activity"),
    "analysis/cautions": Step("evaluate report", "evaluate report"),
    "analysis/comparison": Step("compare", "compare"),
    "analysis/drivers": Step("drivers", "drivers"),
    "analysis/regulon_weights": Step("activity", "activity"),
    "analysis/ranking": Step("rank_regulators", "activity"),
    "analysis/replicates": Step("drivers rank_regulators", "drivers activity"),
    "analysis/scores": Step("evaluate report", "evaluate report"),
    "cli/limits": Step("", "infer"),
    "core/names": READING_VALUES,
    "core/regulons": Step("activity compare", "activity compare"),
    "genes/": PREPARING,
    "io/designs/": PREPARING,
    "io/expression/objects": PREPARING,
    "io/expression/result_tables": Step("drivers", "drivers"),
    "io/expression/": READING_VALUES,
    "io/networks/priors": Step("read_prior", "infer:prior activity:prior drivers:prior"),
    "io/networks/": Step("read_network read_prior", NETWORK_FILES),
    "io/r/": READING_VALUES,
    "io/tables/writers": Step("infer", "infer"),
    "io/tables/": Step("read_expression read_network read_prior", f"{READING_VALUES.commands} {NETWORK_FILES}"),
    "methods/groups": Step("infer_groups", "infer activity"),
    "methods/": Step("infer", "infer"),
    "preparation/": PREPARING,
}
# Advice that is about another step than its module's.
ELSEWHERE = {
    "--regulators-column": Step("read_regulators", "infer evaluate report activity"),
    "--genes-in": READING_VALUES,
    "--gene-column": READING_VALUES,
}
# What these run has options of its own.
OTHER_PROGRAMS = ("compat/", "r/")


class Advice(NamedTuple):
    module: str
    function: str
    name: str | None
    flag: str | None


def texts(node: ast.AST, function: str = "") -> Iterator[tuple[str, str]]:
    """Each text and the function that holds it, apart from docstrings and the declarations of options."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Subscript) and getattr(node.value, "id", "") == "Annotated":
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
        yield function, node.value
    for child in ast.iter_child_nodes(node):
        yield from texts(child, function or getattr(node, "name", "") or "")


def advice_in(module: str, source: str) -> Iterator[Advice]:
    for function, text in texts(ast.parse(source)):
        for name, flag in PAIRED.findall(text):
            yield Advice(module, function, name, flag)
        for flag in FLAG.findall(PAIRED.sub("", text)):
            yield Advice(module, function, None, flag)
        for name in NAMED.findall(text):
            yield Advice(module, function, name, None)


@cache
def all_advice() -> list[Advice]:
    modules = {path.relative_to(PACKAGE).as_posix(): path for path in sorted(PACKAGE.rglob("*.py"))}
    own = (module for module in modules if not module.startswith(OTHER_PROGRAMS))
    return [advice for module in own for advice in advice_in(module, modules[module].read_text("utf-8"))]


@cache
def flags() -> dict[str, set[str]]:
    commands = typer.main.get_command(_application(["infer"])).commands
    return {
        name: {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        for name, command in commands.items()
    }


def options_of(function: str) -> set[str]:
    own = set(inspect.signature(getattr(gb, function)).parameters)
    # `infer` hands further keywords to its method, and the command lists them all.
    declared = {name for method in METHODS.values() for name in declared_options(method.fit)}
    return own | declared if function == "infer" else own


def step_of(advice: Advice) -> Step | None:
    if advice.flag in ELSEWHERE:
        return ELSEWHERE[advice.flag]
    if step := next((step for start, step in STEPS.items() if advice.module.startswith(start)), None):
        return step
    if advice.module.startswith("cli/"):
        # What is outside any command may serve any of them.
        having = [name for name, own in flags().items() if advice.flag in own]
        return Step("", advice.function if advice.function in flags() else (having or ["infer"])[0])
    return None


def faults(advice: Advice) -> Iterator[str]:
    if (step := step_of(advice)) is None:
        yield f"{advice.module} advises {advice.flag or advice.name}, but has no row in STEPS"
        return
    for function in step.functions.split() if advice.name else ():
        if advice.name not in options_of(function):
            yield f"{function}() lacks {advice.name}, which {advice.module} advises"
    for entry in step.commands.split() if advice.flag else ():
        command, _, roles = entry.partition(":")
        for role in roles.split(","):
            if flags()[command].isdisjoint({advice.flag, f"--{role}-{advice.flag[2:]}"}):
                yield f"grnbridge {command} lacks {advice.flag} {role and f'for its {role} '}of {advice.module}"


def test_every_advised_option_exists():
    assert len(all_advice()) > 50
    found = sorted({fault for advice in all_advice() for fault in faults(advice)})
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("module", "message", "fault"),
    [
        ("preparation/new.py", "Set colour (--transform) to red.", "prepare() lacks colour"),
        ("preparation/new.py", "Set transform (--colour) to red.", "grnbridge activity lacks --colour"),
        ("io/networks/new.py", "Use --layer.", "grnbridge evaluate lacks --layer"),
        ("methods/new.py", "Set edge_colour to red.", "infer() lacks edge_colour"),
        ("methods/new.py", "Or pass colour=3.", "infer() lacks colour"),
        ("cli/new.py", "Use --bootstraps.", "grnbridge evaluate lacks --bootstraps"),
        ("new.py", "Use --top.", "no row in STEPS"),
    ],
)
def test_wrong_advice_is_found(module, message, fault):
    source = f"def evaluate(path):\n    raise InputError(f'{{path}}: {message}')"
    assert any(fault in found for advice in advice_in(module, source) for found in faults(advice))
