"""Our nearest method for packages that `compat` does not mirror."""

from collections.abc import Iterator
from pathlib import Path

from grnbridge.r.convert import call
from grnbridge.r.session import RError

_NEAREST = {
    "GENIE3": {"GENIE3": "consensus"},
    "WGCNA": dict.fromkeys(("adjacency", "blockwiseModules", "TOMsimilarity", "TOMsimilarityFromExpr"), "relevance"),
    "parmigene": {
        **dict.fromkeys(("aracne.a", "aracne.m"), "aracne"),
        **dict.fromkeys(("knnmi.all", "knnmi.cross"), "relevance"),
        "clr": "clr",
        "mrnet": "mrnet",
    },
    "bnlearn": {
        **dict.fromkeys(("hc", "tabu"), "hill_climb"),
        **dict.fromkeys(("mmhc", "rsmax2", "h2pc"), "mmhc"),
        **dict.fromkeys(("pc.stable", "gs", "iamb", "fast.iamb", "inter.iamb", "mmpc", "si.hiton.pc"), "pc"),
        "aracne": "aracne",
    },
}
_TOKENS = """function(file) {
  old <- options(keep.parse.data = TRUE); on.exit(options(old))
  tokens <- utils::getParseData(parse(file, keep.source = TRUE))
  tokens[tokens$terminal, c("line1", "token", "text")]
}"""


def nearest_methods(script: Path) -> Iterator[tuple[int, str, str]]:
    """Line, R function and method. They are read from the text, so the packages need not be installed."""
    try:
        tokens = call(_TOKENS, str(script))
    except RError:
        return  # Rscript has reported the syntax error.
    if tokens is None:
        return
    texts = [text.strip("\"'") for text in tokens["text"]]
    for k, (line, token) in enumerate(zip(tokens["line1"], tokens["token"], strict=True)):
        if token == "SYMBOL_FUNCTION_CALL":
            packages = [texts[k - 2]] if texts[k - 1] == "::" else [name for name in _NEAREST if name in texts]
            for package in packages:
                if method := _NEAREST.get(package, {}).get(texts[k]):
                    yield int(line), f"{package}::{texts[k]}", method
