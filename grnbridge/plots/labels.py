"""The names under which genes are shown."""

from collections import Counter

from grnbridge.core.network import Network


def labels_of(network: Network) -> dict[str, str]:
    """The symbol of each gene that is named by an id, with the id too where genes share the symbol."""
    uses = Counter(network.symbols.get(gene, gene) for gene in network.genes)
    return {gene: symbol if uses[symbol] == 1 else f"{symbol} ({gene})" for gene, symbol in network.symbols.items()}
