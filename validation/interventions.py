"""AUPR of `ges` with and without the design, beside the default. Run `python -m validation.interventions DATA`."""

import sys
from pathlib import Path

import pandas as pd

from validation.datasets import design_of, markdown, panel_set

SETS = ("sachs", "dream3_ecoli1", "dream3_yeast1", "dream4_1", "dream4_2", "dream4_3")


def row(data: Path, name: str) -> dict[str, float]:
    found, design = panel_set(data, name), design_of(data, name)
    return {
        "`ges`": found.aupr("ges"),
        "`ges`, design": found.aupr("ges", design=design),
        "default": found.aupr(),
        "default, design": found.aupr(design=design),
    }


if __name__ == "__main__":
    print(markdown(pd.DataFrame({name: row(Path(sys.argv[1]), name) for name in SETS}).T))
