"""The quick part of validation.forms: the answer does not depend on the form in which counts were saved."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from validation.forms.makers import Experiment, forms_of, make
from validation.forms.noise import Shape, alarms
from validation.forms.rankings import REFUSED, default_edges
from validation.forms.real import real_tables

KINDS = ("bulk", "cells")
CASES = [(kind, form) for kind in KINDS for form in forms_of(kind)]
NOISE = {"bulk": Shape("bulk", 24, 150, 50), "cells": Shape("cells", 150, 100, 0.3)}
RUNS = 10
# At a true rate of 1 in 10, a form exceeds this once in 600 tries, and any of them once in 20.
MOST_ALARMS = 4
NETWORKS = {"bulk": Shape("bulk", 100, 120, 200), "cells": Shape("cells", 600, 120, 0.7)}


@pytest.fixture(autouse=True)
def _rscript(needs):
    needs("Rscript")


@cache
def false_alarms(kind, form):
    found = alarms(NOISE[kind], form, RUNS)
    assert None not in found, REFUSED
    return sum(found)


@cache
def counted_network(kind):
    shape, random = NETWORKS[kind], np.random.default_rng(1)
    simulation = gb.simulate(shape.n_genes, shape.n_samples, model="structural", seed=1)
    x = simulation.expression
    levels = shape.typical_count * random.lognormal(0, 1, shape.n_genes)
    depths = random.lognormal(0, 0.5, (shape.n_samples, 1))
    counts = pd.DataFrame(random.poisson(levels * depths * np.exp2((x - x.mean()) / x.std())), columns=x.columns)
    return Experiment(counts.add_prefix("S", axis=0), kind, 1), simulation.truth


@cache
def aupr(kind, form):
    experiment, truth = counted_network(kind)
    edges = default_edges(make(form, experiment), list(experiment.counts.columns))
    assert edges is not None, REFUSED
    return gb.evaluate(edges, truth, directed=False, regulators=experiment.counts.columns).aupr


@pytest.mark.parametrize(("kind", "form"), CASES)
def test_noise_seldom_has_an_edge(kind, form):
    assert false_alarms(kind, form) <= MOST_ALARMS


def test_noise_has_an_edge_in_at_most_a_tenth_of_all_runs():
    assert sum(false_alarms(*case) for case in CASES) <= 0.1 * RUNS * len(CASES)


@pytest.mark.parametrize("kind", KINDS)
def test_the_counts_show_the_network_far_above_chance(kind):
    # There are as many edges as genes.
    chance = 2 / (NETWORKS[kind].n_genes - 1)
    assert aupr(kind, "counts") > 15 * chance


@pytest.mark.parametrize(("kind", "form"), [case for case in CASES if case[1] != "counts"])
def test_no_form_loses_the_network(kind, form):
    # Scaled to 10,000 reads, cells with a hundred keep little more than which genes they detect.
    assert aupr(kind, form) >= {"bulk": 0.9, "cells": 0.6}[kind] * aupr(kind, "counts")


def test_real_sets_keep_nine_tenths_of_the_aupr_on_average_in_every_form(shared_data):
    def auprs(name):
        tables = real_tables(shared_data, name)
        return {form: study.score(default_edges(study.x, study.regulators)).aupr for form, study in tables}

    found = pd.DataFrame(map(auprs, ["bladder_cit", "mhsc_string"]))
    assert found.div(found["counts"], axis=0).mean().min() >= 0.9
