"""The data sets of the cross-check grid: ordinary ones, and the kinds that break careless code."""

import numpy as np

from grnbridge.simulation.data import simulate


def make_cases() -> dict[str, np.ndarray]:
    """Samples x genes. The recording stores these, so that its outputs never outlive their inputs."""
    random = np.random.default_rng(0)

    def linked(n_genes: int, n_samples: int) -> np.ndarray:
        seed = int(random.integers(2**31))
        return simulate(
            n_genes, n_samples, n_edges=3 * n_genes // 2, model="structural", seed=seed
        ).expression.to_numpy(copy=True)

    def sparse(single: list[int]) -> np.ndarray:
        """A few counts per gene. The `single` genes have one, all in the same cell."""
        counts = random.poisson(np.exp(random.normal(size=(100, 1)) + np.linspace(-3.5, 0, 12))).astype(float)
        counts[random.choice(100, 12, replace=False), range(12)] += 1
        counts[:, single] = np.arange(100)[:, None] == 7
        return counts

    def with_factors() -> np.ndarray:
        """As in bulk compendia, hidden conditions leave pairs that no set of final neighbours separates."""
        return random.normal(size=(150, 2)) @ random.normal(size=(2, 12)) + random.normal(size=(150, 12))

    collinear = linked(10, 60)
    collinear[:, [5, 9]] = collinear[:, [4, 0]] + 0.02 * random.normal(size=(60, 2))
    return {
        "small": linked(8, 32),
        "large": linked(40, 300),
        "more genes than samples": linked(40, 14),
        "ties": np.round(linked(10, 60) * 2) / 10,
        "counts with many zeros": random.poisson(np.exp(linked(10, 80) - 1)).astype(float),
        "heavy tails": linked(10, 60) * random.standard_t(1.5, (60, 10)),
        "near-collinear genes": collinear,
        "large offsets": linked(10, 60) + 1e8,
        "tiny scales": linked(10, 60) * 1e-9,
        "shared factors": with_factors(),
        "sparse counts": sparse([]),
        "a gene with one count": sparse([1]),
        "copied genes": sparse([5, 7]),
    }
