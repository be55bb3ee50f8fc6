"""Measure every test's false positive rate on independent data, and print a Markdown table."""

import numpy as np

import grnbridge as gb

LAWS = {
    "Gaussian": lambda random, shape: random.normal(size=shape),
    "log-normal": lambda random, shape: random.lognormal(size=shape),
    "counts, 70% zeros": lambda random, shape: random.poisson(0.35, size=shape),
}
EDGE_TESTS = {"pearson": {}, "spearman": {}, "dcor": {}, "pcor": {"shrinkage": 0}}
PAIR_TESTS = [
    ("pcor", "fisher_z"),
    ("dcor", "dcor_t"),
    *((name, "permutation") for name in ("dcor", "pdcor", "mpdc", "hhg", "mic")),
]


def main() -> None:
    print(
        "| Test | Data | p ≤ 0.05 | p ≤ 0.01 | p ≤ 0.0001 | Runs with an edge at FDR 0.05 |\n|---|---|--:|--:|--:|--:|"
    )
    random = np.random.default_rng(0)
    for law, draw in LAWS.items():
        for measure, options in EDGE_TESTS.items():
            runs = [
                gb.infer(
                    draw(random, (100, 50)), "relevance", measure=measure, p_values=True, transform="none", **options
                ).edges
                for _ in range(400)
            ]
            p = np.concatenate([run["p_value"] for run in runs])
            found = np.mean([run["q_value"].min() <= 0.05 for run in runs])
            print(
                f"| edges, `{measure}` | {law} | {np.mean(p <= 0.05):.3f} | {np.mean(p <= 0.01):.4f} "
                f"| {np.mean(p <= 1e-4):.5f} | {found:.3f} |"
            )
    for measure, test in PAIR_TESTS:
        p = np.empty(2000)
        for seed in range(len(p)):
            x, y, z = random.normal(size=(3, 50))
            given = z if measure in ("pcor", "pdcor", "mpdc") else None
            p[seed] = gb.independence_test(x, y, measure, given=given, test=test, permutations=99, seed=seed).p_value
        print(
            f"| one pair, `{measure}`, `{test}` | Gaussian | {np.mean(p <= 0.05):.3f} | {np.mean(p <= 0.01):.4f} | | |"
        )


if __name__ == "__main__":
    main()
