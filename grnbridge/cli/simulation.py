"""The commands that simulate data."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

import grnbridge as gb
from grnbridge import choices
from grnbridge.cli import options as shared
from grnbridge.errors import InputError
from grnbridge.runtime.atomic import replacing

log = logging.getLogger("grnbridge")


def simulate(
    output: Annotated[Path, Option("--output", "-o", help="A folder for expression.tsv and gold.tsv.")] = Path(
        "simulation"
    ),
    n_genes: Annotated[int, Option("--n-genes", "--genes")] = 50,
    n_samples: Annotated[int, Option("--n-samples", "--samples")] = 1000,
    n_edges: Annotated[int | None, Option("--n-edges", "--edges", help="As many as genes by default.")] = None,
    model: Annotated[choices.Model | None, Option(help="skeleton by default, for linear links.")] = None,
    links: Annotated[choices.Links, Option(help="How a gene responds to a regulator.")] = "linear",
    margins: Annotated[choices.Margins, Option(help="Each gene's distribution.")] = "gaussian",
    noise: Annotated[float, Option(help="The standard deviation of added noise.")] = 0.0,
    seed: shared.Seed = 0,
    force: Annotated[bool, Option("--force", help="Replace those files if they exist.")] = False,
) -> None:
    """Simulate expression data and its true network."""
    from grnbridge.io.writers import write_delimited

    expression, gold = output / "expression.tsv", output / "gold.tsv"
    # The user did not choose these names, and real data may well have them.
    if not force and (expression.exists() or gold.exists()):
        raise InputError(f"{output} already has expression.tsv or gold.tsv. Choose another folder, or pass --force.")
    simulation = gb.simulate(
        n_genes, n_samples, n_edges=n_edges, model=model, links=links, margins=margins, noise=noise, seed=seed
    )
    output.mkdir(parents=True, exist_ok=True)
    with replacing(expression) as draft:
        write_delimited(simulation.expression.T.rename_axis("gene").reset_index(), draft)
    simulation.truth.write(gold)
    log.info(
        f"Wrote {expression} ({n_genes:,} genes x {n_samples:,} samples) and {gold} ({len(simulation.truth):,} edges)"
    )


def demo(seed: shared.Seed = 0) -> None:
    """Simulate data, infer its network and print the score."""
    simulation = gb.simulate(n_genes=100, n_samples=200, noise=0.3, seed=seed)
    print(f"Simulated 100 genes x 200 samples from {len(simulation.truth)} edges.\n")
    network = gb.infer(simulation.expression)
    print(network, gb.evaluate(network, simulation.truth, directed=False), sep="\n\n")
