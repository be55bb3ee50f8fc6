"""pcalg's Gaussian scores, and the fitted DAGs and essential graphs that go with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.compat.graph import Graph, as_graph, numbered
from grnbridge.compat.values import numbers, position, positions
from grnbridge.errors import InputError, check_range, some


def target_mask(targets: Sequence[Any], size: int) -> np.ndarray:
    """Variables x targets."""
    mask = np.zeros((size, len(targets)), bool)
    for column, target in enumerate(targets):
        try:
            mask[positions("An intervention target", target, size), column] = True
        except TypeError:
            raise InputError(f"An intervention target holds positions from 1 to {size}; got {target!r}.") from None
    return mask


class EssGraph(Graph):
    """An essential graph: a `Graph` with the methods of R's class. An undirected edge sets both cells."""

    @property
    def in_edges(self) -> list[list[int]]:
        """R's `.in.edges`: for each node, the positions of those with an edge into it."""
        return [(np.flatnonzero(column) + 1).tolist() for column in self.weights.T]

    def node_count(self) -> int:
        return len(self.nodes)

    def edge_count(self) -> int:
        """As in R, an undirected edge counts twice."""
        return int(np.count_nonzero(self.weights))


@dataclass(eq=False, repr=False)
class GaussParDAG(EssGraph):
    """A DAG with each node's error variance, intercept and slopes in `params`."""

    params: list[np.ndarray]

    def weight_mat(self) -> pd.DataFrame:
        slopes = np.zeros(self.weights.shape)
        slopes.T[self.weights.T != 0] = np.concatenate([each[2:] for each in self.params])
        return Graph(slopes, self.nodes).as_matrix()

    def err_var(self) -> np.ndarray:
        return np.array([each[0] for each in self.params])

    def intercept(self) -> np.ndarray:
        return np.array([each[1] for each in self.params])


class GaussL0penIntScore:
    """The penalised likelihood of samples with interventions, as `new("GaussL0penIntScore", ...)`.

    Parameters
    ----------
    data : matrix
        Samples x variables. Unlike in R, a constant variable is an error.
    targets : list of list of int
        The variables of each kind of intervention, from 1; an empty list stands for no intervention.
    target_index : list of int, optional
        For each sample, the position of its intervention in `targets`, from 1.
    lambda_ : float, optional
        The penalty for each parameter; log(n) / 2, the default, gives the BIC.
    intercept : bool
        Fit a mean for each variable. pcalg does so by default, though its manual says otherwise.
    use_cpp : bool
        Has no effect.
    nodes : list of str, optional
        The names of the variables, if not those of the columns.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(40, 3)).cumsum(axis=1)
    >>> score = GaussL0penIntScore(x, [[], [2]], [1] * 30 + [2] * 10)
    >>> score.local_score(2, [1]) > score.local_score(2, [])
    True
    """

    def __init__(
        self,
        data: Any,
        targets: Sequence[Any] = ((),),
        target_index: Any = None,
        lambda_: float | None = None,
        intercept: bool = True,
        use_cpp: bool = True,
        nodes: Sequence[str] | None = None,
    ) -> None:
        self.data = numbers(data, "data")
        if self.data.ndim != 2:
            raise InputError("data must be a matrix of samples x variables.")
        n, size = self.data.shape
        self.nodes = list(map(str, getattr(data, "columns", numbered(size)) if nodes is None else nodes))
        index = [0] * n if target_index is None else positions("target_index", target_index, len(targets))
        if len(index) != n or len(self.nodes) != size:
            raise InputError(f"target_index needs one item for each of the {n} samples, and nodes {size} names.")
        self.targets, self.perturbed = list(targets), target_mask(targets, size)[:, index]
        self.lambda_, self.intercept = float(np.log(n) / 2) if lambda_ is None else lambda_, intercept
        check_range("lambda_", self.lambda_, 0, np.inf)
        free = zip(self.nodes, self.data.T, ~self.perturbed, strict=True)
        if flat := [name for name, values, kept in free if not kept.any() or not np.ptp(values[kept])]:
            raise InputError(f"Leave out the variables that are constant, or always intervened on: {some(flat)}.")

    def getNodes(self) -> list[str]:
        return self.nodes

    def getTargets(self) -> list[Any]:
        return self.targets

    def local_fit(self, vertex: int, parents: Any) -> np.ndarray:
        """The error variance, the intercept and the slopes."""
        child = position("vertex", vertex, len(self.nodes))
        values = self.data[:, [child, *positions("parents", parents, len(self.nodes))]][~self.perturbed[child]]
        means = values.mean(axis=0) * self.intercept
        # Equal lengths keep variables on a small scale from counting as zero.
        lengths = np.linalg.norm(values - means, axis=0)
        unit = (values - means) / np.where(lengths > 0, lengths, 1)
        slopes, _, rank, _ = np.linalg.lstsq(unit[:, 1:], unit[:, 0], rcond=None)
        if rank < len(slopes):
            raise InputError(f"The data are singular: the parents of {self.nodes[child]} are collinear.")
        variance = np.mean((unit[:, 0] - unit[:, 1:] @ slopes) ** 2) * lengths[0] ** 2
        slopes *= lengths[0] / lengths[1:]
        return np.array([variance, means[0] - means[1:] @ slopes, *slopes])

    def local_score(self, vertex: int, parents: Any) -> float:
        fit = self.local_fit(vertex, parents)
        n = np.count_nonzero(~self.perturbed[int(vertex) - 1])
        return float(-n / 2 * (1 + np.log(fit[0])) - self.lambda_ * (len(fit) - 1))

    def _families(self, dag: Any) -> list[tuple[int, np.ndarray]]:
        weights = as_graph(dag).weights
        if len(weights) != len(self.nodes):
            raise InputError(f"The DAG must have {len(self.nodes)} nodes, as the data have.")
        return [(child, np.flatnonzero(column) + 1) for child, column in enumerate(weights.T, 1)]

    def global_fit(self, dag: Any) -> list[np.ndarray]:
        return [self.local_fit(*family) for family in self._families(dag)]

    def global_score(self, dag: Any) -> float:
        return sum(self.local_score(*family) for family in self._families(dag))


class GaussL0penObsScore(GaussL0penIntScore):
    """The penalised likelihood of observational samples, as `new("GaussL0penObsScore", ...)`.

    Parameters
    ----------
    data, lambda_, intercept, use_cpp, nodes
        See `GaussL0penIntScore`.

    Examples
    --------
    >>> score = GaussL0penObsScore(np.random.default_rng(0).normal(size=(40, 3)).cumsum(axis=1))
    >>> score.local_score(2, [1]) > score.local_score(2, [])
    True
    """

    def __init__(
        self,
        data: Any,
        lambda_: float | None = None,
        intercept: bool = True,
        use_cpp: bool = True,
        nodes: Sequence[str] | None = None,
    ) -> None:
        super().__init__(data, lambda_=lambda_, intercept=intercept, nodes=nodes)
