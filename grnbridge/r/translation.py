"""The Python line to write in place of an R call. It is only ever printed."""

import keyword
import re
from typing import Any

Tree = dict[str, Any]
_WORDS = {
    "TRUE": "True",
    "T": "True",
    "FALSE": "False",
    "F": "False",
    "NULL": "None",
    "NA": "None",
    "Inf": "math.inf",
    "gaussCItest": "pcalg.gaussCItest",
}
_FORMS = {
    ("cor", 1): "{}.corr()",
    ("cov", 1): "{}.cov()",
    ("t", 1): "{}.T",
    ("nrow", 1): "len({})",
    ("length", 1): "len({})",
    ("ncol", 1): "{}.shape[1]",
    ("colnames", 1): "{}.columns",
    ("rownames", 1): "{}.index",
    ("as.matrix", 1): "{}",
    ("abs", 1): "abs({})",
    ("sqrt", 1): "np.sqrt({})",
    ("dist", 1): "dist({})",
    ("(", 1): "({})",
    ("-", 1): "-{}",
    (":", 2): "range({}, {} + 1)",
    ("$", 2): "{}.{}",
    ("@", 2): "{}.{}",
    ("^", 2): "{} ** {}",
    **{(symbol, 2): f"{{}} {symbol} {{}}" for symbol in ("+", "-", "*", "/", "<", ">", "<=", ">=", "==", "!=")},
}
_ALL_PAIRS = {
    "energy::dcor": 'gb.association({}, "dcor")',
    "energy::bcdcor": 'gb.association({}, "bcdcor")',
    "energy::dcor2d": 'gb.association({}, "dcor") ** 2',
    "minerva::mine": 'gb.association({}, "mic")',
    "minerva::mine_stat": 'gb.association({}, "mic")',
}


def python_name(name: str) -> str:
    name = re.sub(r"\W", "_", name)
    return f"{name}_" if keyword.iskeyword(name) else name


def _subscript(table: Tree, indices: list[Tree]) -> str:
    def one(index: Tree) -> str:
        if index["text"] == "" or "string" in index:
            return _expression(index) or ":"
        return f"{_expression(index)} - 1" if "call" not in index else f"np.subtract({_expression(index)}, 1)"

    if any(index.get("call") == "-" and len(index["parts"]) == 1 for index in indices):
        return "..."
    by = "loc" if any("string" in index for index in indices) else "iloc"
    return f"{_expression(table)}.{by}[{', '.join(map(one, indices))}]"


def _expression(tree: Tree, functions: dict[str, str] | None = None) -> str:
    """Python for an R expression, or `...` where there is no plain counterpart."""
    if "string" in tree:
        return repr(tree["string"])
    if "call" not in tree:
        if tree["text"] in _WORDS or tree["name"]:
            return _WORDS.get(tree["text"], python_name(tree["text"]))
        return tree["text"].removesuffix("L") if re.fullmatch(r"[\d.e+-]+L?", tree["text"]) else "..."
    function, keys = tree["call"], tree["keys"]
    parts = [_expression(part, functions) for part in tree["parts"]]
    if function == "::":
        return f"{parts[0]}.{parts[1].rpartition('.')[2]}"
    if function == "c":
        return f"[{', '.join(parts)}]"
    if function == "[":
        return _subscript(
            tree["parts"][0], [part for key, part in zip(keys[1:], tree["parts"][1:], strict=True) if not key]
        )
    if function == "list" and all(keys):
        return "{" + ", ".join(f"{key!r}: {part}" for key, part in zip(keys, parts, strict=True)) + "}"
    if known := (functions or {}).get(function.rpartition("::")[2]):
        arguments = (f"{python_name(key)}={part}" if key else part for key, part in zip(keys, parts, strict=True))
        return f"{known}({', '.join(arguments)})"
    form = None if any(keys) else _FORMS.get((function, len(parts)))
    return form.format(*parts) if form else "..."


def _qualified(name: str) -> str:
    return ".".join(map(python_name, name.split("::")))


def python_line(name: str, written: dict[str, Tree], replayable: list[str]) -> str:
    functions = {each.partition("::")[2]: _qualified(each) for each in replayable}
    arguments = (f"{python_name(key)}={_expression(tree, functions)}" for key, tree in written.items())
    return f"{_qualified(name)}({', '.join(arguments)})"


def all_pairs_line(name: str, written: dict[str, Tree]) -> str | None:
    """The one call that replaces a loop over pairs of rows or columns of one matrix, if this is such a loop."""
    if name not in _ALL_PAIRS or set(written) != {"x", "y"}:
        return None
    if not all(tree.get("call") == "[" and len(tree["parts"]) == 3 for tree in written.values()):
        return None
    (table, row, column), (other, other_row, other_column) = (tree["parts"] for tree in written.values())
    if table["text"] != other["text"] or (row["text"] + other_row["text"] and column["text"] + other_column["text"]):
        return None
    return _ALL_PAIRS[name].format(_expression(table) + ".T" * bool(row["text"]))
