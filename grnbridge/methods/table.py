"""The table of methods, which the API, the command line, the cross-check and the benchmark all read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from grnbridge.core.edges import Edges
from grnbridge.errors import check_choice
from grnbridge.measures.table import find_measure, keyword_defaults, refuse_unknown
from grnbridge.methods.aracne import aracne
from grnbridge.methods.clr import clr
from grnbridge.methods.consensus import consensus
from grnbridge.methods.hill_climb import hill_climb
from grnbridge.methods.mmhc import mmhc
from grnbridge.methods.mrnet import mrnet
from grnbridge.methods.pc.method import pc
from grnbridge.methods.pc.priorpc import priorpc
from grnbridge.methods.relevance import relevance


@dataclass(frozen=True)
class Method:
    fit: Callable[..., Edges]
    """(data, top, **options) -> edges. `top` lets a method stream; it may return more."""
    preset: dict[str, Any] = field(default_factory=dict)
    selects: bool = False
    """It decides which edges exist, so bagging ranks by frequency and not by mean score."""
    ordered_pairs: bool = False
    """It scores a -> b and b -> a apart."""
    bootstraps: int = 0
    full_prior_weight: float = 0.5
    """The automatic weight of a prior that the data clearly bear out."""


_THESIS = {"threshold": 0.1, "max_order": 5}
_SKELETON = {**_THESIS, "orientation": None}
_ENSEMBLE = (0.1, 0.2, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
_LITE = {**_SKELETON, "n_candidates": "auto"}

METHODS = {
    "consensus": Method(consensus, ordered_pairs=True),
    "relevance": Method(relevance),
    "clr": Method(clr),
    "aracne": Method(aracne),
    "mrnet": Method(mrnet),
    "ggm": Method(relevance, {"measure": "pcor"}),
    "pdcor": Method(relevance, {"measure": "pdcor"}),
    "mpdc": Method(relevance, {"measure": "mpdc"}),
    "pc": Method(pc, selects=True),
    "opc": Method(pc, {**_SKELETON, "variant": "ordered"}, selects=True),
    "pc_lite": Method(pc, {**_LITE, "variant": "original"}, selects=True),
    "opc_lite": Method(pc, {**_LITE, "variant": "ordered"}, selects=True),
    "pc_mpdc": Method(pc, {"test": "mpdc", "threshold": _ENSEMBLE, "max_order": 3, "orientation": None}, selects=True),
    "priorpc": Method(priorpc, _THESIS, selects=True, bootstraps=20),
    "hill_climb": Method(hill_climb, selects=True, full_prior_weight=1.0),
    "mmhc": Method(mmhc, selects=True, full_prior_weight=1.0),
}
DEFAULT_METHOD = "consensus"


def resolve(name: str, given: dict[str, Any]) -> tuple[Method, dict[str, Any]]:
    """The method and all of its options, defaults included."""
    check_choice("method", name, METHODS)
    method = METHODS[name]
    options = keyword_defaults(method.fit) | method.preset
    if "measure" in options:
        options |= keyword_defaults(find_measure(given.get("measure", options["measure"])).tiles)
    refuse_unknown(
        given, [key for key in options if key != "measure" or key not in method.preset], f"The method {name}"
    )
    if ("alpha" in given or callable(given.get("test"))) and "threshold" in method.preset:
        options["threshold"] = None
    return method, options | given
