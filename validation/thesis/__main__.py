"""Rerun the experiments of chapters 3 to 5, and write their figures, tables and claims to a folder."""

import argparse
from pathlib import Path

import pandas as pd

from validation.thesis import chapter3, chapter4, chapter5
from validation.thesis.common import Run

CHAPTERS = {"3": chapter3, "4": chapter4, "5": chapter5}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, nargs="?", help="the folder with panel/ and raw/; without it, simulations only"
    )
    parser.add_argument("--output", type=Path, default=Path("results"))
    parser.add_argument("--repeats", type=int, default=3, help="simulations for each setting")
    parser.add_argument("--chapters", nargs="+", choices=CHAPTERS, default=list(CHAPTERS))
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for chapter in arguments.chapters:
        results = Run(arguments.data, arguments.output, arguments.repeats)
        CHAPTERS[chapter].run(results)
        results.table(
            f"{chapter}_claims", pd.DataFrame(results.claims, columns=["Claim", "Measured", "Holds"]).set_index("Claim")
        )
        print((arguments.output / f"{chapter}_claims.md").read_text(), flush=True)


if __name__ == "__main__":
    main()
