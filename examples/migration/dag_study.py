"""How well PC recovers random DAGs, and one causal effect in each."""

from grnbridge.compat import pcalg, set_seed

set_seed(42)

for n in (50, 200, 1000):
    dag = pcalg.randomDAG(12, prob=0.2)
    x = pcalg.rmvDAG(n, dag)
    fit = pcalg.pc({"C": x.corr(), "n": n}, pcalg.gaussCItest, alpha=0.05, p=12, maj_rule=True, solve_confl=True)
    truth = pcalg.dag2cpdag(dag)
    rates = pcalg.compareGraphs(fit.graph, dag)
    effects = pcalg.ida(2, 12, x.cov(), truth)
    print(f"n {n} shd {pcalg.shd(fit.graph, truth)} tpr {rates.tpr:.6f} effect {max(abs(effects)):.6f}")
