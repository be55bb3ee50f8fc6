"""The ten strongest shrunk partial correlations."""

from itertools import combinations

import grnbridge as gb
from grnbridge.compat import corpcor

x = gb.read_expression("simulation/expression.tsv")

partial = corpcor.pcor_shrink(x, verbose=False)
print(f"lambda {partial.attrs['lambda']:.8f}")

for a, b in sorted(combinations(x.columns, 2), key=lambda pair: -abs(partial.loc[pair]))[:10]:
    print(f"{a} {b} {partial.loc[a, b]:.8f}")
