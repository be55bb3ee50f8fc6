"""Run the accuracy benchmark and print Markdown tables."""

import argparse
import warnings
from pathlib import Path

import grnbridge as gb
from validation.accuracy import constants, designs, distance, priorpc, priors, ranking, raw
from validation.datasets import markdown

TABLES = {
    table.__name__: table
    for table in (
        ranking.bulk,
        ranking.single_cells,
        ranking.shortcuts,
        raw.made_raw,
        raw.few_samples,
        raw.junk_genes,
        raw.false_alarms,
        priors.prior_protocol,
        priors.new_genes,
        priors.poor_priors,
        priors.real_priors,
        priorpc.priorpc_alone,
        priorpc.priorpc_half_false,
        designs.knockouts,
        designs.real_perturbations,
        designs.time_series,
        designs.batches,
        constants.constants,
        constants.left_out_settings,
        distance.distance_measures,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds panel/, cells/, mammals/ and the other sets")
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; all by default")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", gb.DataWarning)
    for name in arguments.tables or TABLES:
        print(f"{name}\n\n{markdown(TABLES[name](arguments.data), None)}", flush=True)


if __name__ == "__main__":
    main()
