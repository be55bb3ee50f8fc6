"""Python for an R expression, chosen by the values of its variables.

The script's text never becomes code: functions and operators come from the tables here, strings and numbers are
written by `repr`, and a name can only stand for one of the script's values.
"""

import ast
import keyword
import re
import unicodedata
from functools import cache, lru_cache
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from grnbridge import compat

Tree = dict[str, Any]
PACKAGES = ("pcalg", "corpcor", "energy", "minerva", "mvtnorm", "minet", "infotheo", "GeneNet", "ppcor")
# By R's package and Python's name.
FUNCTIONS = {
    f"{package}::{name}": getattr(module, name)
    for package in PACKAGES
    for module in [getattr(compat, package.lower(), None)]
    for name in getattr(module, "__all__", ())
    if not isinstance(getattr(module, name), type)
}
_IMPORTS = {"gb": "import grnbridge as gb", "np": "import numpy as np"}
_RESERVED = {*_IMPORTS, "abs", "len", *compat.__all__}
_WORDS = {"TRUE": "True", "T": "True", "FALSE": "False", "F": "False", "NULL": "None", "Inf": "np.inf", "pi": "np.pi"}
_FORMS = {
    ("cor", 1): "np.corrcoef({}, rowvar=False)",
    ("cov", 1): "np.cov({}, rowvar=False)",
    ("var", 1): "np.cov({}, rowvar=False)",
    ("t", 1): "{}.T",
    ("nrow", 1): "len({})",
    ("length", 1): "len({})",
    ("ncol", 1): "{}.shape[1]",
    ("colnames", 1): "{}.columns",
    ("rownames", 1): "{}.index",
    ("abs", 1): "abs({})",
    ("diag", 1): "np.eye({})",
    ("rep", 2): "np.tile({}, {})",
    ("!", 1): "np.logical_not({})",
    ("-", 1): "-{}",
    (":", 2): "np.arange({}, {} + 1)",
    ("^", 2): "np.float_power({}, {})",
    ("%*%", 2): "{} @ {}",
    **{(name, 1): "{}" for name in ("(", "as.matrix", "as.numeric", "as.data.frame")},
    **{(name, 1): f"np.{name}({{}})" for name in ("sqrt", "exp", "log", "log2", "log10", "log1p", "sin", "cos")},
    **{(name, 1): f"{name}({{}})" for name in ("dist", "rnorm", "runif", "sample")},
    **{(sign, 2): f"{{}} {sign} {{}}" for sign in ("+", "-", "*", "/", "<", ">", "<=", ">=", "==", "!=", "&", "|")},
}
_FRAME_FORMS = {("cor", 1): "{}.corr()", ("cov", 1): "{}.cov()", ("var", 1): "{}.cov()"}
# The watcher reads variables inside these calls only.
TRANSLATED_CALLS = sorted({name for name, _ in _FORMS} | {"c", "list", "cbind", "matrix", "[", "[[", "$", "@"})


class Untranslatable(Exception):
    """The R code has no plain counterpart."""


def python_name(name: str) -> str:
    name = re.sub(r"\W", "_", unicodedata.normalize("NFKC", name))
    return f"{name}_" if keyword.iskeyword(name) else name


def variable_name(name: str) -> str:
    name = python_name(name)
    return f"{name}_" if name in _RESERVED else name


def _identifier(name: str) -> str:
    if not name.isidentifier() or name.startswith("__"):
        raise Untranslatable
    return name


def key_of(function: str) -> str:
    return function.replace(".", "_")


def qualified(function: str) -> str:
    package, _, name = key_of(function).partition("::")
    return f"{package.lower()}.{name}"


def names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def imports_for(*lines: str) -> list[str]:
    names = set().union(*map(names_in, lines))
    ours = sorted(names.intersection(compat.__all__))
    plain = [line for name, line in _IMPORTS.items() if name in names]
    return plain + [f"from grnbridge.compat import {', '.join(ours)}"] * bool(ours)


@cache
def _imported(imports: tuple[str, ...]) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    exec("\n".join(imports), scope)
    return scope


@lru_cache(4096)
def _compiled(code: str) -> tuple[CodeType, dict[str, Any]]:
    return compile(code, "<suggested line>", "eval"), _imported(tuple(imports_for(code)))


def evaluate(code: str, variables: dict[str, Any]) -> Any:
    """Run code made here, with nothing but the variables and the imports that the report gives for it."""
    compiled, imported = _compiled(code)
    return eval(compiled, dict(imported), dict(variables))


def _watched(name: str) -> str | None:
    matches = (key for key in FUNCTIONS if key_of(name) in (key, key.partition("::")[2]))
    return next(map(qualified, matches), None)


class Translator:
    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables = variables

    def __call__(self, tree: Tree) -> str:
        return ast.unparse(ast.parse(self._code(tree), mode="eval"))

    def _value(self, code: str) -> Any:
        return evaluate(code, self.variables)

    def _code(self, tree: Tree) -> str:
        """In brackets, so that R's precedence holds."""
        return f"({self._call(tree) if 'call' in tree else self._leaf(tree)})"

    def _leaf(self, tree: Tree) -> str:
        text = tree["text"]
        if "string" in tree:
            return repr(tree["string"])
        if tree["name"] and variable_name(text) in self.variables:
            return _identifier(variable_name(text))
        if known := _WORDS.get(text) or _watched(text):
            return known
        if tree["name"] or not re.fullmatch(r"[\d.e+-]+L?", text):
            raise Untranslatable
        number = float(text.removesuffix("L"))
        return repr(int(number) if number.is_integer() and abs(number) < 2**31 else number)

    def _call(self, tree: Tree) -> str:
        function, keys, trees = tree["call"], tree["keys"], tree["parts"]
        if function == "::" and (known := _watched(tree["text"])):
            return known
        if function == "$":
            return f"{self._code(trees[0])}[{trees[1].get('string', trees[1]['text'])!r}]"
        if function == "@" and trees[1]["text"] == "graph":
            return f"{self._code(trees[0])}.graph"
        if function in ("[", "[["):
            indices = [index for key, index in zip(keys[1:], trees[1:], strict=True) if key != "drop"]
            return self._subscript(self._code(trees[0]), indices)
        parts = [self._code(part) for part in trees]
        if function == "c":
            plain = all(np.ndim(self._value(part)) == 0 for part in parts)
            return f"np.{'array' if plain else 'hstack'}([{', '.join(parts)}])"
        if function == "cbind":
            return f"np.column_stack([{', '.join(parts)}])"
        if function == "list" and all(keys):
            return "{" + ", ".join(f"{key!r}: {part}" for key, part in zip(keys, parts, strict=True)) + "}"
        if function == "matrix" and len(parts) > 1 and {*keys[1:]} <= {"", "nrow", "ncol"}:
            shape = (
                {key or usual: part for key, usual, part in zip(keys[1:], ("nrow", "ncol"), parts[1:], strict=True)}
                if len(parts) == 3
                else {keys[1] or "nrow": parts[1]}
            )
            return f"np.reshape({parts[0]}, ({shape.get('nrow', -1)}, {shape.get('ncol', -1)}), order='F')"
        if known := _watched(function):
            pairs = zip(keys, parts, strict=True)
            return f"{known}({', '.join(f'{_identifier(python_name(k))}={part}' if k else part for k, part in pairs)})"
        signature = (function, len(parts))
        if any(keys) or signature not in _FORMS:
            raise Untranslatable
        on_frame = signature in _FRAME_FORMS and isinstance(self._value(parts[0]), pd.DataFrame)
        return (_FRAME_FORMS if on_frame else _FORMS)[signature].format(*parts)

    def _less_one(self, code: str) -> str:
        return f"{code} - 1" if names_in(code) else str(self._value(code) - 1)

    def _index(self, tree: Tree, size: str) -> tuple[str, bool]:
        """Python's index, and whether it goes by name."""
        if not tree["text"]:
            return ":", False
        code = self._code(tree)
        value = self._value(code)
        cells = np.asarray(value)
        if cells.dtype.kind in "OU":
            return code, True
        if isinstance(value, pd.Series):
            code += ".to_numpy()"
        if cells.dtype.kind == "b":
            return code, False
        if (cells < 0).any():
            dropped = (
                self._code(tree["parts"][0]) if tree.get("call") == "-" and len(tree["parts"]) == 1 else f"-{code}"
            )
            return f"np.delete(np.arange({size}), {self._less_one(dropped)})", False
        if tree.get("call") == ":" and cells.all():
            first, last = map(self._code, tree["parts"])
            return f"{self._less_one(first)}:{last}", False
        return self._less_one(code), False

    def _take(self, table: str, index: Tree, axis: int) -> str:
        code, by_name = self._index(index, f"{table}.shape[{axis}]")
        labelled = isinstance(self._value(table), pd.DataFrame | pd.Series)
        return table if code == ":" else f"{table}{('.loc' if by_name else '.iloc') * labelled}[{':, ' * axis}{code}]"

    def _subscript(self, table: str, indices: list[Tree]) -> str:
        if len(indices) == 2:
            return self._take(self._take(table, indices[1], 1), indices[0], 0)
        (index,) = indices
        # One subscript picks the columns of a data frame.
        return self._take(table, index, int(isinstance(self._value(table), pd.DataFrame)))
