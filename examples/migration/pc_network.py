"""A PC network from an expression table with genes in rows."""

import grnbridge as gb
from grnbridge.compat import pcalg

x = gb.read_expression("simulation/expression.tsv")

fit = pcalg.pc({"C": x.corr(), "n": len(x)}, pcalg.gaussCItest, alpha=0.01, labels=x.columns)
arrows = fit.graph.as_matrix()

print("tests per order:", *fit.n_edgetests)
for source in arrows.index:
    for target in arrows.columns:
        if arrows.loc[source, target]:
            print(source, "--" if arrows.loc[target, source] else "->", target)
