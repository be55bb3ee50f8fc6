"""Edges as arrays of gene positions, and their ranking."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.runtime.gpu import device_of, moved
from grnbridge.runtime.tasks import interruptible

# Columns whose names start with this mark the edges that one kind of evidence supports.
EVIDENCE = "supported by "


@dataclass
class Edges:
    source: np.ndarray
    target: np.ndarray
    score: np.ndarray
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    """Further values per edge. `directed` and `sign` are filled in later if a method leaves them out."""
    details: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.score)

    def take(self, chosen: np.ndarray) -> "Edges":
        columns = {name: values[chosen] for name, values in self.columns.items()}
        return Edges(self.source[chosen], self.target[chosen], self.score[chosen], columns, self.details)

    def moved(self, device: str) -> "Edges":
        if device_of(self.score) == device:
            return self
        columns = {name: moved(values, device) for name, values in self.columns.items()}
        source, target, score = (moved(values, device) for values in (self.source, self.target, self.score))
        return Edges(source, target, score, columns, self.details)


def concatenate(parts: list[Edges]) -> Edges:
    if len(parts) == 1:
        return parts[0]
    source, target, score = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("source", "target", "score")
    )
    columns = {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns}
    return Edges(source, target, score, columns)


def oriented(edges: Edges, directed: np.ndarray, flip: np.ndarray) -> Edges:
    """Mark which edges are directed, and swap the ends of those to `flip`."""
    source, target = np.where(flip, edges.target, edges.source), np.where(flip, edges.source, edges.target)
    return replace(edges, source=source, target=target, columns={**edges.columns, "directed": directed})


def _name_key(edges: Edges, chosen: np.ndarray, data: Dataset) -> np.ndarray:
    rank = moved(data.name_rank, device_of(chosen))
    return rank[edges.source[chosen]] * len(rank) + rank[edges.target[chosen]]


def best(edges: Edges, top: int | None, data: Dataset) -> Edges:
    """The `top` best edges in no particular order; names decide among ties."""
    if top is None or len(edges) <= top:
        return edges
    cut = np.partition(edges.score, -top)[-top]
    above, tied = np.flatnonzero(edges.score > cut), np.flatnonzero(edges.score == cut)
    return edges.take(np.concatenate([above, tied[np.argsort(_name_key(edges, tied, data))[: top - len(above)]]]))


def ranked(edges: Edges, data: Dataset) -> Edges:
    """Best first, and ties in name order."""
    order = interruptible((-edges.score).argsort, quick=len(edges) < 2**22)
    scores = edges.score[order]
    same = scores[1:] == scores[:-1]
    if same.any():
        tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
        group = np.cumsum(np.append(0, ~same))[tied]
        key = _name_key(edges, order[tied], data)
        fits = int(group[-1] + 1) * data.n_genes**2 < 2**63
        order[tied] = order[tied[np.argsort(group * data.n_genes**2 + key) if fits else np.lexsort((key, group))]]
    return edges.take(order)


def name_the_evidence(edges: Edges) -> None:
    """Turn the marks of the kinds of evidence into the one column `evidence`, such as "expression+time"."""
    marks = {
        name.removeprefix(EVIDENCE): edges.columns.pop(name)
        for name in list(edges.columns)
        if name.startswith(EVIDENCE)
    }
    if marks:
        marks |= {"prior": edges.columns["prior"] > 0.5} if "prior" in edges.columns else {}
        names = ["+".join(kind for bit, kind in enumerate(marks) if code >> bit & 1) for code in range(2 ** len(marks))]
        codes = sum(marked * (1 << bit) for bit, marked in enumerate(marks.values()))
        edges.columns["evidence"] = np.array(["none", *names[1:]], object)[codes]
