"""Run the forms benchmark and print Markdown tables. Making the forms needs scanpy, and R with edgeR and DESeq2."""

import argparse
from pathlib import Path

from joblib import parallel_config

from validation.datasets import markdown
from validation.forms.continuity import continuity
from validation.forms.noise import noise
from validation.forms.real import real

TABLES = {
    "noise": lambda arguments: noise(arguments.runs, arguments.cache),
    "real": lambda arguments: real(arguments.data, arguments.cache),
    "continuity": lambda arguments: continuity(arguments.data, arguments.orders),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds panel/, cells/ and mammals/")
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; all by default")
    parser.add_argument("--runs", type=int, default=40, help="draws of noise for each form and shape")
    parser.add_argument("--orders", type=int, default=3, help="orders of the samples, for continuity")
    parser.add_argument("--cache", type=Path, help="a folder to keep the made forms in; empty it if a maker changes")
    parser.add_argument("--jobs", type=int, default=2, help="processes")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.tables if name not in TABLES]:
        parser.error(f"no such table: {', '.join(unknown)}")
    with parallel_config(n_jobs=arguments.jobs):
        for name in arguments.tables or TABLES:
            print(f"{name}\n\n{markdown(TABLES[name](arguments))}", flush=True)


if __name__ == "__main__":
    main()
