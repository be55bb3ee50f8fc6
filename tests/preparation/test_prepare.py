import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnbridge as gb
from grnbridge.methods.table import METHODS
from validation.accuracy.raw_data import poisson_noise, with_unlogged_sample

pytestmark = pytest.mark.filterwarnings("ignore:Left out genes", "ignore:Constant genes")


@pytest.fixture(scope="module")
def study():
    return gb.simulate(80, 200, model="structural")


@pytest.fixture(scope="module")
def logs(study):
    return 0.6 * study.expression / study.expression.std() + np.random.default_rng(0).normal(8, 1.5, 80)


@pytest.fixture(scope="module")
def counts(logs):
    random = np.random.default_rng(0)
    return pd.DataFrame(random.poisson(2**logs * random.lognormal(0, 0.6, (200, 1))), logs.index, logs.columns)


def test_each_kind_of_value_is_recognised(logs, counts):
    umi = poisson_noise(200, 80, 0.2, 0)
    shares = umi.div(umi.sum(axis=1), axis=0)
    for x, kind, transform in [
        (counts, "counts", "depth"),
        (counts.mask(counts < 40, 0) * 0.93, "estimated or normalised counts", "depth"),
        (umi, "UMI counts", "depth"),
        (counts.div(counts.sum(axis=1), axis=0) * 1e6, "TPM or CPM", "depth"),
        (shares, "TPM or CPM", "depth"),
        (2**logs, "intensities", "depth"),
        (np.exp(2 * (logs - logs.mean()) - 1), "skewed positive values", "log"),
        (logs, "logs or similar", "none"),
        (np.log1p(100 * shares), "logs or similar", "none"),
        (np.log2(counts + 1), "logs or similar", "shift"),
        ((logs - logs.mean()) / logs.std(), "z-scores", "none"),
    ]:
        details = gb.infer(x, "relevance", top=1).details
        assert (details["values"], details["transform"]) == (kind, transform)


def test_counts_do_nearly_as_well_as_the_clean_values(study, logs, counts):
    def aupr(x, **options):
        return gb.evaluate(gb.infer(x, **options), study.truth, directed=False).aupr

    assert aupr(counts) > 0.9 * aupr(logs) > aupr(counts, transform="none")
    pd.testing.assert_frame_equal(gb.infer(sparse.csr_array(counts), top=50).edges, gb.infer(counts, top=50).edges)


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("opc", "pc_mpdc")])
def test_repressions_keep_their_sign_in_counts_of_unequal_depth(study, counts, method):
    found = gb.infer(counts, method, top=60, bootstraps=0).arrows(both_ways=True)
    signs = found.merge(study.truth.edges.query("sign < 0"), on=["source", "target"])["sign_x"]
    assert len(signs) > 5
    assert (signs < 0).all()


def test_a_plot_shows_the_prepared_values(study, counts):
    from matplotlib.figure import Figure

    source, target = study.truth.edges.query("sign < 0").iloc[0, :2]
    points = gb.plot_edge(counts, source, target, Figure().subplots()).collections[0].get_offsets()
    assert np.corrcoef(points.T)[0, 1] < 0 < counts[source].corr(counts[target])


def test_rare_genes_are_left_out_and_named(counts):
    once = np.arange(200) == 3
    x = counts.assign(lone=500 * once, twin=300 * once, faint=1 * (np.arange(200) % 20 == 0))
    with pytest.warns(gb.DataWarning, match="too rarely.*faint, lone, twin"):
        network = gb.infer(x)
    assert network.details["rare_genes"] == ["faint", "lone", "twin"]
    assert {"lone", "twin"} < set(network.genes) - set(network.edges["source"])
    assert set(gb.infer(x, "relevance", measure="spearman", transform="none").edges.iloc[0, :2]) == {"lone", "twin"}
    with pytest.raises(gb.InputError, match="every regulator is too rarely detected"):
        gb.infer(x, regulators=["lone"])


@pytest.mark.parametrize(
    ("scale", "spoil"),
    [
        ("logs", np.exp2),
        ("logs", lambda sample: 0 * sample),
        ("logs", lambda sample: sample - sample.mean()),
        ("counts", lambda sample: 0 * sample),
        ("counts", np.log2),
    ],
)
def test_a_spoilt_sample_is_named_and_changes_nothing(request, scale, spoil):
    x = request.getfixturevalue(scale).astype(float)
    spoilt = x.copy()
    spoilt.loc["S7"] = spoil(x.loc["S7"])
    with pytest.warns(gb.DataWarning, match="empty or on another scale: S7\\."):
        network = gb.infer(spoilt, top=100)
    pd.testing.assert_frame_equal(network.edges, gb.infer(x.drop("S7"), top=100).edges)


def test_a_knockout_or_rare_condition_is_not_spoilt(logs):
    x = 0.1 * logs + 0.9 * logs.mean()
    x.iloc[0, 0] = 0
    x.iloc[1] += np.random.default_rng(0).normal(0, 1.5, 80)
    assert gb.infer(x, top=1).details["n_samples"] == 200


def test_halves_on_two_scales_are_refused(logs):
    with pytest.raises(gb.InputError, match="on one scale"):
        gb.infer(pd.concat([logs[:120], 2 ** logs[120:]]))


def test_pasting_samples_in_again_changes_nothing(logs):
    with pytest.warns(gb.DataWarning, match="repeat others"):
        pasted = gb.infer(pd.concat([logs[:12]] * 3))
    pd.testing.assert_frame_equal(pasted.edges, gb.infer(logs[:12]).edges)


def test_a_logarithm_can_be_asked_for(study):
    network = gb.infer(with_unlogged_sample(study.expression, 0)[:50].iloc[:, :10], "relevance", transform="log")
    assert network.details["transform"] == "log"
    assert network.edges["score"].between(0, 1, "neither").all()
