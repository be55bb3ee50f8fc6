"""The DAGs that a partly directed graph allows, in pcalg's order. `arrows[i, j]` allows i -> j."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from grnbridge.compat.pcalg_orientation import _extension
from grnbridge.errors import InputError

_MOST_DAGS = 100_000


def reach(arrows: np.ndarray, start: list[int]) -> np.ndarray:
    """Which genes a path from `start` can get to, with those of `start`."""
    found = np.zeros(len(arrows), bool)
    found[start] = True
    new = found.copy()
    while new.any():
        new = arrows[new].any(axis=0) & ~found
        found |= new
    return found


def components(arrows: np.ndarray, genes: list[int]) -> list[list[int]]:
    """The parts, connected by undirected edges, that hold these genes; each depth first from the first of them."""
    from scipy.sparse.csgraph import depth_first_order

    found: list[list[int]] = []
    for gene in genes:
        if not any(gene in part for part in found):
            found.append(depth_first_order(arrows & arrows.T, gene, return_predecessors=False).tolist())
    return found


def dags_of(arrows: np.ndarray) -> list[np.ndarray]:
    """Take sinks away in every way, lowest first (Dor and Tarsi 1992), and keep each DAG once."""
    if _extension(arrows) is None:
        return []
    size, loose, directed = len(arrows), arrows & arrows.T, arrows & ~arrows.T
    near, siblings, children = (
        [sum(1 << gene for gene in np.flatnonzero(row).tolist()) for row in matrix]
        for matrix in (arrows | arrows.T | np.eye(size, dtype=bool), loose, directed)
    )
    found: list[np.ndarray] = []
    # A gene that was passed over waits for a neighbour to go, or the same DAG would come up again.
    stack: list[tuple[int, int, list[int]]] = [((1 << size) - 1, 0, [])]
    while stack:
        left, waiting, gone = stack.pop()
        if not any(left >> gene & 1 and siblings[gene] & left for gene in range(size)):
            rank = np.full(size, size)
            rank[gone] = range(len(gone))
            found.append(directed | (loose & (rank[:, None] > rank)))
            if len(found) > _MOST_DAGS:
                raise InputError(f'The graph allows over {_MOST_DAGS:,} DAGs; use method="local" or type="pdag".')
            continue
        steps = []
        for sink in range(size):
            if not (left & ~waiting) >> sink & 1 or children[sink] & left:
                continue
            around, open_ends = near[sink] & left, siblings[sink] & left
            if all(not around & ~near[gene] for gene in range(size) if open_ends >> gene & 1):
                steps.append((left & ~(1 << sink), waiting & ~near[sink], [*gone, sink]))
                if not open_ends:
                    break
                waiting |= 1 << sink
        stack += reversed(steps)
    return found


def _subsets(members: list[int], linked: np.ndarray) -> list[tuple[int, ...]]:
    """By size. Parents that are not linked would be a new collider."""
    found: list[tuple[int, ...]] = [()]
    for chosen in found:
        found += [(*chosen, m) for m in members if m > max(chosen, default=-1) and linked[m, list(chosen)].all()]
    return found


def local_dags(arrows: np.ndarray, genes: list[int]) -> Iterator[np.ndarray]:
    """One DAG for each way to direct the edges at these genes (Perkovic, Kalisch and Maathuis 2017)."""
    linked, loose, directed = arrows | arrows.T, arrows & arrows.T, arrows & ~arrows.T
    apart = ~linked & ~np.eye(len(arrows), dtype=bool)
    choices = [
        [(i, parent) for i, parents in enumerate(choice) for parent in parents]
        for choice in product(*(_subsets(np.flatnonzero(loose[gene]).tolist(), linked) for gene in genes))
    ]
    for choice in sorted(choices, key=lambda edges: (len(edges), edges)):
        trial = arrows.copy()
        trial[:, genes] = directed[:, genes]
        for i, parent in choice:
            trial[parent, genes[i]] = True
        among = trial[np.ix_(genes, genes)]
        if not np.array_equal(among ^ among.T, linked[np.ix_(genes, genes)]):
            continue
        trial[genes] &= ~trial[:, genes].T
        new = np.argwhere(trial & ~trial.T & loose)
        if any((apart[tail] & trial[:, head] & ~trial[head]).any() for tail, head in new):
            continue
        if (dag := _extension(trial)) is not None:
            yield dag
