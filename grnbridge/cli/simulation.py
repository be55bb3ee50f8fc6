"""The commands that simulate data."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import grnbridge as gb
from grnbridge import choices
from grnbridge.cli import options as shared
from grnbridge.errors import InputError, some
from grnbridge.runtime.atomic import check_output, replacing

log = logging.getLogger("grnbridge")


def simulate(
    output: Annotated[
        Path, Option("--output", "-o", help="A folder for expression.tsv, gold.tsv and any samples.tsv.")
    ] = Path("simulation"),
    n_genes: Annotated[int, Option("--n-genes", "--genes")] = 50,
    n_samples: Annotated[int, Option("--n-samples", "--samples", help="Unperturbed, at steady state.")] = 1000,
    n_edges: Annotated[int | None, Option("--n-edges", "--edges", help="As many as genes by default.")] = None,
    model: Annotated[
        choices.Model | None, Option(help="skeleton by default; structural for nonlinear links or a design.")
    ] = None,
    links: Annotated[choices.Links, Option(help="How a gene responds to a regulator.")] = "linear",
    margins: Annotated[choices.Margins, Option(help="Each gene's distribution.")] = "gaussian",
    noise: Annotated[float, Option(help="The standard deviation of added noise.")] = 0.0,
    knockouts: Annotated[str, Option(metavar="N|all", help="How many genes to knock out, one at a time.")] = "0",
    replicates: Annotated[int, Option(help="Samples of each knockout.")] = 1,
    series: Annotated[int, Option(help="How many time series.")] = 0,
    time_points: Annotated[int, Option(help="Samples in each series.")] = 10,
    batches: Annotated[int, Option(help="How many batches.")] = 0,
    batch_effect: Annotated[float, Option(help="A batch's typical shift of a gene, in standard deviations.")] = 1.0,
    seed: shared.Seed = 0,
    force: Annotated[bool, Option("--force", help="Replace those files if they exist.")] = False,
) -> None:
    """Simulate expression data and its true network."""
    from grnbridge.io.tables.writers import write_delimited

    expression, gold, samples = output / "expression.tsv", output / "gold.tsv", output / "samples.tsv"
    n_knockouts: Any = shared.parsed(knockouts)
    files = [expression, gold, samples] if n_knockouts or series or batches else [expression, gold]
    # The user did not choose these names, and real data may well have them.
    if not force and (taken := [file.name for file in files if file.exists()]):
        raise InputError(f"{output} already has {some(taken)}. Choose another folder, or pass --force.")
    simulation = gb.simulate(
        n_genes,
        n_samples,
        n_edges=n_edges,
        model=model,
        links=links,
        margins=margins,
        noise=noise,
        knockouts=n_knockouts,
        replicates=replicates,
        series=series,
        time_points=time_points,
        batches=batches,
        batch_effect=batch_effect,
        seed=seed,
    )
    output.mkdir(parents=True, exist_ok=True)
    for file in files:
        check_output(file)
    with replacing(expression) as draft:
        write_delimited(simulation.expression.T.rename_axis("gene").reset_index(), draft)
    simulation.truth.write(gold)
    size = f"{n_genes:,} genes x {len(simulation.expression):,} samples"
    log.info(f"Wrote {expression} ({size}) and {gold} ({len(simulation.truth):,} edges)")
    if simulation.design is not None:
        with replacing(samples) as draft:
            write_delimited(simulation.design.reset_index(), draft)
        log.info(f"Wrote {samples} ({some(simulation.design.columns)})")
    elif samples.exists():
        log.warning(f"Warning: {samples} was there before, and does not describe these samples.")


def demo(seed: shared.Seed = 0) -> None:
    """Simulate data, infer its network and print the score."""
    simulation = gb.simulate(n_genes=100, n_samples=200, noise=0.3, seed=seed)
    print(f"Simulated 100 genes x 200 samples from {len(simulation.truth)} edges.\n")
    network = gb.infer(simulation.expression)
    print(network, gb.evaluate(network, simulation.truth, directed=False), sep="\n\n")
