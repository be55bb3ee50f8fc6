"""Three pruning methods against a gold standard."""

import numpy as np

import grnbridge as gb
from grnbridge.compat import minet

x = gb.read_expression("simulation/expression.tsv")
truth = (
    gb.read_network("simulation/gold.tsv")
    .to_matrix(values=None)
    .reindex(index=x.columns, columns=x.columns, fill_value=0)
)
truth = np.maximum(truth, truth.T)

mim = minet.build_mim(x, estimator="pearson")
networks = {"clr": minet.clr(mim), "aracne": minet.aracne(mim), "mrnet": minet.mrnet(mim)}
for name, network in networks.items():
    table = minet.validate(network, truth)
    print(f"{name} AUPR {minet.auc_pr(table):.6f} AUROC {minet.auc_roc(table):.6f}")
