"""edgeR and DESeq2, in one R process that lasts as long as this one."""

import atexit
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd


@cache
def _process() -> subprocess.Popen:
    script = Path(__file__).with_suffix(".R")
    process = subprocess.Popen(["Rscript", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(process.communicate)
    return process


def transformed(tool: str, counts: pd.DataFrame) -> pd.DataFrame:
    """Apply one of the `tools` of bioconductor.R."""
    process = _process()
    with TemporaryDirectory() as folder:
        file = Path(folder) / "table"
        # Samples x genes by rows is R's genes x samples by columns.
        counts.to_numpy(float).tofile(file)
        print(tool, *counts.shape[::-1], file, sep="\t", file=process.stdin, flush=True)
        if "done\n" not in process.stdout:
            _process.cache_clear()
            raise RuntimeError(f"R stopped in {tool}; its message is above. It needs edgeR and DESeq2.")
        return pd.DataFrame(np.fromfile(file).reshape(counts.shape), counts.index, counts.columns)
