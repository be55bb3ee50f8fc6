"""Which regulators descend from which in a changing DAG, as one row of bits per regulator, itself included."""

import numpy as np

from grnbridge.runtime.jit import inlined, kernel


@kernel
def without_edges(n_regulators: int) -> np.ndarray:
    below = np.zeros((n_regulators, (n_regulators + 63) // 64), np.int64)
    for gene in range(n_regulators):
        below[gene, gene >> 6] = 1 << (gene & 63)
    return below


@inlined
def leads_to(below: np.ndarray, gene: int, regulator: int) -> bool:
    return gene < len(below) and below[gene, regulator >> 6] >> (regulator & 63) & 1 != 0


@inlined
def _inherit(below: np.ndarray, gene: int, child: int) -> None:
    for word in range(below.shape[1]):
        below[gene, word] |= below[child, word]


@kernel
def add_edge(below: np.ndarray, parent: int, child: int) -> None:
    for gene in range(len(below) if child < len(below) else 0):
        if leads_to(below, gene, parent) and not leads_to(below, gene, child):
            _inherit(below, gene, child)


@kernel
def rebuilt(parents: np.ndarray, n_parents: np.ndarray, n_regulators: int) -> np.ndarray:
    """From each gene's list of parents, children first."""
    below, n_children = without_edges(n_regulators), np.zeros(n_regulators, np.int64)
    for child in range(n_regulators):
        for slot in range(n_parents[child]):
            n_children[parents[child, slot]] += 1
    ready, n_ready = np.empty(n_regulators, np.int64), 0
    for gene in range(n_regulators):
        ready[n_ready] = gene
        n_ready += n_children[gene] == 0
    while n_ready:
        n_ready -= 1
        child = ready[n_ready]
        for slot in range(n_parents[child]):
            parent = parents[child, slot]
            _inherit(below, parent, child)
            n_children[parent] -= 1
            ready[n_ready] = parent
            n_ready += n_children[parent] == 0
    return below
