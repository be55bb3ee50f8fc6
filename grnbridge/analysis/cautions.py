"""What makes a network's scores against a gold standard easy to misread."""

import pandas as pd

from grnbridge.core.network import Network
from grnbridge.errors import some

# In a network smaller than this, genes that are only targets are no sign of a list.
_LEAST_MERE_TARGETS = 20


def apparent_regulators(network: Network) -> pd.Index | None:
    """The sources of a network without a record, if it looks made with a list of regulators.

    With a list, many genes are only ever targets, and the sources are few or have many edges each.
    """
    edges = network.edges
    sources = pd.Index(edges["source"].unique()).union(edges["target"][~edges["directed"]].unique(), sort=False)
    mere_targets = len(pd.Index(edges["target"].unique()).difference(sources, sort=False))
    few_or_busy = 2 * len(sources) <= mere_targets or 10 * len(sources) <= len(edges)
    return sources if mere_targets >= _LEAST_MERE_TARGETS and few_or_busy else None


def about_apparent_regulators(count: int) -> str:
    return (
        f"The network has no record of its regulators, and only {count:,} genes are sources in it, so only their "
        "pairs are scored. Give regulators (--regulators) to choose the pairs, above all when comparing networks."
    )


def about_names(network: Network, gold: Network) -> str | None:
    genes, known = pd.Index(network.genes), pd.Index(gold.genes)
    absent = known[~known.isin(genes)]
    shared = len(known) - len(absent)
    # Without a record a network knows only its genes with edges, which may be few and all well named.
    if 2 * shared >= (len(known) if network.method else min(len(known), len(genes))):
        return None
    return (
        f"Only {shared:,} of the gold standard's {len(known):,} genes are in the network (not {some(absent, 3)}), "
        "so the scores say little. Check that both use the same identifiers and letter case."
    )


def about_prior(n_given: int, n_found: int) -> str | None:
    if 2 * n_given <= n_found:
        return None
    return (
        f"Of the {n_found:,} true edges that the network lists, {n_given:,} were in its prior, so the scores mostly "
        "measure the prior. Use another gold standard, or leave the prior's pairs out: evaluate(exclude=prior)."
    )
