"""Any result of `compat` as a flat dict of numbers, as `as_numbers` in r_reference/bridge.R does for R's."""

from typing import Any

from grnbridge.compat.graph import Graph, PcAlgo


def as_numbers(value: Any) -> dict[str, Any]:
    if isinstance(value, PcAlgo):
        slots = (
            (x, y, given) for x, row in value.sepset.items() for y, given in sorted(row.items()) if given is not None
        )
        sets = [0, *(number for x, y, given in slots for number in (x, y, *sorted(given), 0))]
        return {
            "graph": value.graph.weights,
            "pMax": value.pMax,
            "max_ord": value.max_ord,
            "n_edgetests": value.n_edgetests,
            "sepset": sets,
        }
    if isinstance(value, Graph):
        return {"value": value.weights}
    if isinstance(value, dict):
        parts = {name: part for name, part in value.items() if not isinstance(part, str)}
        return {name: part.weights if isinstance(part, Graph) else part for name, part in parts.items()}
    attributes = getattr(value, "attrs", {})
    return {"value": value} | {
        name.replace(".", "_"): attributes[name] for name in ("lambda", "lambda.var", "spv") if name in attributes
    }
