from dataclasses import replace

import numpy as np
import pytest

import grnbridge as gb
from grnbridge.analysis import activity_scores, driver_table, group_model
from grnbridge.analysis.set_test import Regulons
from grnbridge.core.design import Design
from grnbridge.preparation import depth
from grnbridge.r.checks import recording, validation
from grnbridge.r.checks.size_checks import log_sizes

BY_NAME = {check.name: check for check in validation.CHECKS}
PAIRED = ["paired groups, against a reference", "paired groups, against the rest"]
SETS = ["set test, correlation 0", "set test, correlation 0.01"]
SIZES = "size factors, most genes unchanged"
OTHERS = ["drivers, q-values", "ulm", "ulm of a contrast", SIZES]


def status(name, case="large", spoil=lambda value: value):
    check = BY_NAME[name]
    check = replace(check, native=lambda x: spoil(BY_NAME[name].native(x)))
    return validation.run_check(check, recording.cases()[case], case)["status"]


@pytest.mark.parametrize("case", ["large", "large offsets", "tiny scales"])
@pytest.mark.parametrize(
    ("name", "output"),
    [
        *((name, output) for name in PAIRED for output in ("coefficients", "t", "p")),
        *((name, "log_p") for name in SETS),
        *((name, None) for name in OTHERS),
    ],
)
def test_each_output_is_checked_to_a_millionth(r, name, output, case):
    def spoil(value):
        return value | {output: value[output] * (1 + 1e-6)} if output else value * (1 + 1e-6)

    assert (status(name, case), status(name, case, spoil)) == ("pass", "fail")


@pytest.mark.parametrize(
    ("names", "owner", "attribute", "spoil"),
    [
        (["drivers, q-values"], driver_table, "q_values", lambda real: lambda p: real(p) / 100),
        (PAIRED, Design, "basis", lambda _: property(lambda self: np.zeros((len(self.names), 0)))),
        (PAIRED[:1], group_model, "known_group", lambda _: lambda members, reference: 0),
        (PAIRED, group_model, "moderated", lambda real: lambda variances, freedom, levels: real(variances, freedom)),
        (SETS[1:], Regulons, "inflation", lambda real: lambda self, correlation: real(self, 0)),
        ([*SETS, "ulm", "ulm of a contrast"], Regulons, "t_from", lambda real: lambda *given: -real(*given)),
        (["ulm"], activity_scores, "ulm", lambda real: lambda data, weights: real(data, weights.sign())),
        ([SIZES], depth, "log_sizes", lambda _: lambda survey, kind: np.log(survey.totals)),
    ],
    ids=["q / 100", "unpaired", "other reference", "no trend", "no correlation", "sign", "no weights", "totals"],
)
def test_a_fault_in_the_product_fails_validation(r, monkeypatch, names, owner, attribute, spoil):
    monkeypatch.setattr(owner, attribute, spoil(getattr(owner, attribute)))
    table = gb.validate(recording.cases()["large"], only=names).table.set_index("check")
    assert set(table.loc[names, "status"]) == {"fail"}


@pytest.mark.parametrize("shape", [(8, 5), (9, 3000), (400, 30)])
def test_the_checks_take_counts_of_any_shape(r, shape):
    random = np.random.default_rng(0)
    x = random.poisson(random.lognormal(3, 1, shape[1]), shape)
    assert set(gb.validate(x, only=PAIRED + SETS + OTHERS).table["status"]) == {"pass"}


@pytest.mark.filterwarnings("ignore:Left out genes that are detected too rarely")
@pytest.mark.parametrize(
    "code", ["DESeq2::estimateSizeFactorsForMatrix(t(x))", "rowSums(x) * edgeR::calcNormFactors(t(x))"]
)
def test_sizes_of_noisy_counts_are_within_three_percent_of_r(r, code):
    random = np.random.default_rng(0)
    means = np.outer(random.lognormal(0, 0.5, 12), random.lognormal(5, 1.5, 5000))
    means[6:, :250] *= 8
    counts = random.poisson(means * random.gamma(25, 1 / 25, means.shape)).astype(float)
    theirs = np.log(np.ravel(r.call(f"function(x) unname({code})", counts)))
    assert np.abs(log_sizes(counts) - (theirs - theirs.mean())).max() < 0.03
    assert np.ptp(np.log(counts.sum(axis=1)) - theirs) > 0.2
