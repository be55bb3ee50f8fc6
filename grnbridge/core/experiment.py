"""Expression data after every decision about them has been made."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.dataset import Dataset
from grnbridge.core.names import GeneLookup
from grnbridge.errors import some
from grnbridge.runtime.memory import require_memory
from grnbridge.runtime.tasks import spans

TRANSFORMS = {
    "none": "taken as they are",
    "shift": "freed of the level that all genes of a sample share",
    "log": "put on a log scale",
    "depth": "corrected for depth and put on a log scale",
}
SAMPLES_LEFT_OUT = {
    "spoilt_samples": "nearly empty, or on another scale than the rest",
    "repeated_samples": "an exact copy of an earlier sample",
}
GENES_LEFT_OUT = {
    "rare_genes": "too rarely detected to judge",
    "constant_genes": "the same in every sample, or explained by the covariates",
}


class ReadOnly(Mapping[str, Any]):
    """Unlike a MappingProxyType, it can be pickled."""

    def __init__(self, items: Mapping[str, Any]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> Any:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


@dataclass(frozen=True, eq=False, repr=False)
class Experiment:
    """Prepared expression data; make one with `prepare`. It has its own copy of the values, and never changes.

    Parameters
    ----------
    values : str
        What the values were taken for, such as "counts".
    reason : str
        Why.
    transform : {"none", "shift", "log", "depth"}
        What was done to them.
    genes, samples : Index
        All that were given, those left out included.
    left_out : mapping
        The names of the `spoilt_samples`, `repeated_samples`, `rare_genes` and `constant_genes`.
    options : mapping
        The options that it was made with.
    regulators : tuple of str, optional
        What `infer` uses unless it is given others.
    data, table, inputs, gene_names
        For the package's own use: the usable values, all that is known of the samples, the files they came from, and
        the genes' other names.

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.prepare(gb.simulate(10, 50).expression).to_frame().shape
    (50, 10)
    """

    values: str
    reason: str
    transform: str
    genes: pd.Index
    samples: pd.Index
    left_out: Mapping[str, tuple[str, ...]]
    options: Mapping[str, Any]
    regulators: tuple[str, ...] | None
    data: Dataset
    table: pd.DataFrame
    inputs: tuple[str, ...]
    gene_names: GeneLookup

    @property
    def organism(self) -> str | None:
        """The organism that was stated or recognised, if any."""
        return self.gene_names.organism

    @property
    def kept(self) -> np.ndarray:
        """The positions of the usable samples among all."""
        return self.data.design.positions

    @property
    def design(self) -> pd.DataFrame:
        """A copy of what is known about the usable samples."""
        return self.table.iloc[self.kept].copy()

    def to_frame(self) -> pd.DataFrame:
        """The values as every method sees them.

        Returns
        -------
        DataFrame
            Usable samples x usable genes, transformed and adjusted for the covariates.

        Examples
        --------
        >>> import grnbridge as gb
        >>> gb.prepare(gb.simulate(3, 50).expression).to_frame().columns.tolist()
        ['G1', 'G2', 'G3']
        """
        data = self.data
        require_memory(16 * data.n_genes * data.n_samples, "This table", "Prepare fewer genes or samples.")
        return pd.DataFrame(data.block(slice(None)).T, data.design.names, data.genes)

    @cached_property
    def signature(self) -> list[float]:
        """Two numbers that tell these values from others, in any order of samples and genes, and reveal none."""
        values = self.data.values
        weights = np.random.default_rng(0).normal(size=values.shape[0])
        mixed = sum(weights[rows] @ values[rows] for rows in spans(0, len(weights), 1024))
        mixed = np.asarray(mixed, float)
        return [float(f"{moment:.6g}") for moment in (np.sqrt(np.mean(mixed**2)), mixed.std())]

    def details(self) -> dict[str, Any]:
        """What a network's record keeps of the preparation.

        Returns
        -------
        dict

        Examples
        --------
        >>> import grnbridge as gb
        >>> gb.prepare(gb.simulate(3, 50).expression).details()["n_samples"]
        50
        """
        found: dict[str, Any] = {"n_samples": self.data.n_samples, "constant_genes": []}
        found |= {"values": self.values} if self.options["transform"] != "none" else {}
        found |= {"transform": self.transform, **{key: list(names) for key, names in self.left_out.items() if names}}
        found |= {"organism": self.organism} if self.organism else {}
        design = self.data.design.summary()
        return found | ({"design": design} if design else {}) | {"signature": self.signature}

    def __repr__(self) -> str:
        lines = [
            f"Experiment: {self.data.n_samples:,} samples x {self.data.n_genes:,} genes",
            f"Values: {self.values}, since {self.reason}; {TRANSFORMS[self.transform]}",
        ]
        lines += [f"Organism: {self.organism}, with {self.gene_names.kind}"] if self.organism else []
        lines += [f"Layer: {self.options['layer']}"] if "layer" in self.options else []
        for role, facts in self.data.design.summary().items():
            lines.append(f"Design, {role}: {', '.join(f'{name} {value}' for name, value in facts.items())}")
        for noun, reasons in (("samples", SAMPLES_LEFT_OUT), ("genes", GENES_LEFT_OUT)):
            for key, reason in reasons.items():
                if names := self.left_out.get(key):
                    lines.append(f"Left out, {len(names):,} of the {noun} ({reason}): {some(names)}")
        return "\n  ".join(lines)


def has_signature(experiment: Experiment, signature: list[float]) -> bool:
    """Whether a record's signature is that of these values, up to their rounding in a file."""
    return np.allclose(signature, experiment.signature, rtol=1e-4, atol=0)
