"""Choose the sources of a network among an experiment's genes."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from grnbridge.core.dataset import Dataset
from grnbridge.core.experiment import GENES_LEFT_OUT, Experiment
from grnbridge.core.names import log, match_names, name_order
from grnbridge.errors import InputError, some

# A panel's genes were chosen, and any of them may be meant as a regulator.
_LEAST_GENOME, _LEAST_FACTORS = 2000, 20


def default_regulators(experiment: Experiment, also: Iterable[str]) -> pd.Index | None:
    """For a genome of a known organism, its transcription factors and the sources that are known otherwise."""
    if len(experiment.genes) < _LEAST_GENOME:
        return None
    factors = experiment.gene_names.transcription_factors().intersection(experiment.data.genes)
    if len(factors) < _LEAST_FACTORS:
        return None
    others = pd.Index(list(also), dtype=factors.dtype).difference(factors)
    log.info(
        f"No regulators were given, so they are the {len(factors):,} usable {experiment.organism} transcription factors"
        + (f", and {len(others):,} other genes that are perturbed or sources in the prior" if len(others) else "")
        + '. With organism (--organism) "none", any gene may regulate'
    )
    return factors.append(others)


def with_regulators(experiment: Experiment, wanted: pd.Index | None, stand_ins: Iterable[str] = ()) -> Dataset:
    """The data with the regulators first. `stand_ins` are sources even without values, if they are wanted."""
    data, absent = experiment.data, pd.Index(list(stand_ins), dtype=experiment.genes.dtype).unique()
    absent = absent.difference(data.genes) if wanted is None else absent.intersection(wanted).difference(data.genes)
    listed = np.ones(data.n_genes, bool)
    if wanted is not None:
        match_names(wanted, experiment.genes.union(absent, sort=False), experiment.samples, "regulators")
        listed = data.genes.isin(wanted)
    if not listed.any() and absent.empty:
        causes = (reason for key, reason in GENES_LEFT_OUT.items() if wanted.isin(experiment.left_out[key]).any())  # type: ignore[union-attr]
        raise InputError(f"Nearly every regulator is {' or '.join(causes) or 'incomplete'}: {some(wanted)}.")  # type: ignore[arg-type]
    if len(absent):
        log.info(f"{len(absent):,} sources have no usable values, and are known by their targets: {some(absent)}")
        data, listed = data.with_unmeasured(absent[name_order(absent)]), np.append(listed, np.ones(len(absent), bool))
    unseen = tuple(gene for key in GENES_LEFT_OUT for gene in experiment.left_out[key])
    return replace(data.with_genes(np.argsort(~listed, kind="stable"), int(listed.sum())), constant=unseen)
