"""What a cross-check is, and how its two results are compared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from grnbridge.core.network import Network
from grnbridge.errors import some
from grnbridge.methods.inference import infer

TOLERANCE = 1e-10
# Debian has no package of these, so their outputs are also on record.
RECORDED_PACKAGES = ("pcalg", "minet", "infotheo", "HHG", "GeneNet", "ppcor")
Result = dict[str, np.ndarray]


@dataclass(frozen=True)
class Remedy:
    """How to get the right value from R where R itself is wrong."""

    difference: str
    code: str = "x <- tame(x); {r}"


@dataclass(frozen=True)
class Check:
    name: str
    function: str
    """The R function on trial, as package::name; a bare name is in r_reference/methods.R."""
    r: str
    """R code on the samples x genes matrix `x`, giving numbers or a list of them."""
    native: Callable[[np.ndarray], Any]
    remedy: Remedy | None = None
    exact: bool = False
    relative: bool = False
    """Differences count in units of R's largest value, for results that have no fixed scale."""
    network: str = "graph"
    """The output, if there is one of this name, whose cells are a network's edges."""
    genes: int = 12
    samples: int = 300
    """R is slow, so larger data is cut down to this."""
    also_needs: tuple[str, ...] = ()
    """Further R packages that the code calls."""
    unfit: Callable[[np.ndarray], str | None] = lambda x: None
    """Why the data cannot settle this check, if it cannot."""
    explain: Callable[[np.ndarray, Result, Result, bool], str] | None = None
    given: Callable[[np.ndarray], np.ndarray] | None = None
    """Numbers of ours that the R code starts from, as `given`."""

    @property
    def package(self) -> str:
        return self.function.partition("::")[0] if "::" in self.function else "base"

    @property
    def tolerance(self) -> float:
        return 0.0 if self.exact else TOLERANCE

    def subset(self, x: np.ndarray, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The part of the data to check, and which genes it has."""
        # This generator's stream is frozen, so the recording's subsets stay valid under later NumPy versions.
        random = np.random.RandomState(seed)
        if len(x) > self.samples:
            x = x[np.sort(random.choice(len(x), self.samples, replace=False))]
        genes = np.flatnonzero(np.ptp(x, axis=0) > 0)
        genes = np.sort(random.choice(genes, min(self.genes, len(genes)), replace=False))
        return x[:, genes], genes


def as_result(value: Any) -> Result:
    parts = (
        value if isinstance(value, dict) else dict(enumerate(value)) if isinstance(value, list) else {"value": value}
    )
    return {str(name): np.squeeze(np.asarray(part, float)) for name, part in parts.items()}


def largest_difference(ours: Result, theirs: Result, relative: bool = False) -> float:
    """Infinite if the shapes differ, if only one side has a number somewhere, or if there is nothing to compare."""
    if not theirs or ours.keys() != theirs.keys() or any(ours[name].shape != theirs[name].shape for name in ours):
        return np.inf
    largest = 0.0
    for name, expected in theirs.items():
        differs = (ours[name] != expected) & ~(np.isnan(ours[name]) & np.isnan(expected))
        gaps = np.nan_to_num(np.abs(ours[name][differs] - expected[differs]), nan=np.inf, posinf=np.inf)
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0) if relative else 1
        largest = max(largest, float(gaps.max(initial=0) / (scale or 1)))
    return largest


def _effect_on_network(check: Check, ours: Result, theirs: Result, n_genes: int) -> str:
    # The consensus is checked with all genes but one as regulators.
    shapes = (n_genes, n_genes), (n_genes - 1, n_genes)
    matrices = [name for name, part in theirs.items() if name in ours and part.shape == ours[name].shape in shapes]
    if check.network in matrices:
        changed = ours[check.network] != theirs[check.network]
        pairs = [f"G{i + 1} - G{j + 1}" for i, j in np.argwhere(np.triu(changed | changed.T))]
        return f"the network differs at {some(pairs)}" if pairs else "the network is the same"
    if not matrices:
        return "this check compares no network"
    for name in matrices:
        off_diagonal = np.eye(len(theirs[name]), n_genes) == 0
        mine, expected = ours[name][off_diagonal], theirs[name][off_diagonal]
        rounding = check.tolerance * (np.abs(expected).max() if check.relative else 1)
        if not (np.diff(mine[np.lexsort((mine, expected))]) >= -rounding).all():
            return "gene pairs rank differently, so a network can differ"
    return "gene pairs rank the same, so a network of the top pairs is the same"


def describe_difference(check: Check, ours: Result, theirs: Result, n_genes: int) -> str:
    """Which outputs differ, and what that does to the network."""
    found = []
    for name in {**ours, **theirs}:
        if name not in ours or name not in theirs:
            found.append(f"only {'grnbridge' if name in ours else 'R'} gives '{name}'")
        elif ours[name].shape != theirs[name].shape:
            found.append(f"'{name}' has {ours[name].size} numbers and R's {theirs[name].size}")
        elif (gap := largest_difference({name: ours[name]}, {name: theirs[name]}, check.relative)) > check.tolerance:
            found.append(f"'{name}' differs by {gap:.1e}")
    return f"{', '.join(found)}; {_effect_on_network(check, ours, theirs, n_genes)}"


def infer_as_given(x: np.ndarray, *method: Any, **options: Any) -> Network:
    """R gets the values as they are, so the checks leave preparation out."""
    return infer(x, *method, transform="none", **options)
