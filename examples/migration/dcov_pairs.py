"""Distance correlation and its permutation test for each pair of six genes."""

from itertools import combinations

import grnbridge as gb
from grnbridge.compat import energy, set_seed

x = gb.read_expression("simulation/expression.tsv")
set_seed(7)

strength = gb.association(x, "dcor")
for a, b in combinations(x.columns[:6], 2):
    test = energy.dcov_test(x[a], x[b], R=199)
    print(f"{a} {b} dcor {strength.loc[a, b]:.8f} p {test.p_value:.3f}")
