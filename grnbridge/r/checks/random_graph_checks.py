"""The cross-checks of `randDAG`: the graph itself where it follows R's stream, and otherwise its properties."""

from typing import Any

import numpy as np

from grnbridge.compat import runif
from grnbridge.compat.pcalg_random import Model, randDAG
from grnbridge.r.checks.check import Check
from grnbridge.r.checks.compat_checks import _check


def _same_graph(variant: str, r_arguments: str, *arguments: Any, **options: Any) -> Check:
    call = f"pcalg::randDAG(ncol(x), {r_arguments})"
    return _check(call, lambda x: randDAG(x.shape[1], *arguments, **options), variant, genes=40)


def _same_properties(method: Model, **ranges: tuple[float, float]) -> Check:
    """Whether the means over 4 graphs lie in the model's ranges, which allow for chance on both sides."""
    bounds = {"degree": (3.4, 4.6), "weight": (0.5, 0.6), "cycles": (0, 0)} | ranges

    def properties() -> list[float]:
        weights = randDAG(120, 4, method).weights
        linked = 1.0 * (weights + weights.T != 0)
        degrees, paths = linked.sum(axis=0), linked @ linked
        found = {
            "degree": degrees.mean(),
            "weight": weights[weights != 0].mean(),
            "cycles": np.linalg.matrix_power(weights, 128).any(),
            "spread": degrees.std(ddof=1),
            "least": degrees.min(),
            "triangles": (paths * linked).sum() / 6,
            # Two islands give two large eigenvalues.
            "division": np.divide(*np.linalg.eigvalsh(linked)[-2:]),
        }
        return [float(found[name]) for name in bounds]

    def line(_: np.ndarray) -> dict[str, bool]:
        means = np.mean([properties() for _ in range(4)], axis=0)
        return {name: low <= mean <= high for (name, (low, high)), mean in zip(bounds.items(), means, strict=True)}

    verdicts = ", ".join(
        f'{name} = m[["{name}"]] >= {low} && m[["{name}"]] <= {high}' for name, (low, high) in bounds.items()
    )
    call = f"""pcalg::randDAG(120, 4, "{method}") |> as("matrix") |> (function(w) {{
    a <- (w + t(w) != 0) * 1; k <- rowSums(a); far <- w; for (i in 1:7) far <- far %*% far
    c(degree = mean(k), weight = mean(w[w != 0]), cycles = any(far != 0), spread = sd(k), least = min(k),
      triangles = sum(a %*% a * a) / 6, division = Reduce("/", eigen(a)$values[2:1])) }})() |>
    replicate(n = 4) |> rowMeans() |> (function(m) list({verdicts}))()"""
    return _check(call, line, f"{method}, by properties and not edge by edge", exact=True)


CHECKS: list[Check] = [
    _same_graph("er", "2.5", 2.5),
    _same_graph("er, undirected", "2, DAG = FALSE, weighted = FALSE", 2, DAG=False, weighted=False),
    _same_graph("er, own weights", "3, wFUN = list(runif, -2, 2)", 3, wFUN=[runif, -2, 2]),
    _same_graph("geometric", '3, "geometric", 5', 3, "geometric", 5),
    _same_graph("geometric, geo", '3, "geometric", 3, "geo"', 3, "geometric", 3, "geo"),
    _same_properties("regular", degree=(4, 4), spread=(0, 0), triangles=(0.5, 10)),
    _same_properties("watts", degree=(4, 4), spread=(1.45, 2), triangles=(3, 18)),
    _same_properties("power", degree=(2.5, 5), spread=(4, 11), least=(1, 1)),
    _same_properties("bipartite", spread=(1.6, 2.3), triangles=(0, 0)),
    _same_properties("barabasi", degree=(3.9, 4.1), spread=(2.7, 4), least=(2, 2)),
    _same_properties("interEr", spread=(1.6, 2.3), triangles=(5, 28), division=(0.81, 0.92)),
]
