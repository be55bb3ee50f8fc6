"""Cross-checks, experiments and benchmarks; run each as `python -m validation.NAME`."""
