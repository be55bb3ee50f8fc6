"""scanpy's usual steps on tables of samples x genes. It is imported late, since cached forms do not need it."""

import warnings

import numpy as np
import pandas as pd


def _annotated(x: pd.DataFrame, **about_samples: np.ndarray) -> object:
    from anndata import AnnData

    return AnnData(x.to_numpy(np.float32, copy=True), pd.DataFrame(about_samples, x.index), x.columns.to_frame()[[]])


def normalised_logs(counts: pd.DataFrame) -> pd.DataFrame:
    import scanpy as sc

    data = _annotated(counts)
    sc.pp.normalize_total(data, target_sum=1e4)
    sc.pp.log1p(data)
    return data.to_df()


def scaled(logs: pd.DataFrame) -> pd.DataFrame:
    import scanpy as sc

    data = _annotated(logs)
    sc.pp.scale(data, max_value=10)
    return data.to_df()


def regressed_out(logs: pd.DataFrame, **covariates: np.ndarray) -> pd.DataFrame:
    import scanpy as sc

    data = _annotated(logs, **covariates)
    with warnings.catch_warnings():
        # Numba says this of scanpy's kernel.
        warnings.filterwarnings("ignore", ".*faster on contiguous arrays")
        sc.pp.regress_out(data, list(covariates))
    return data.to_df()


def pearson_residuals(counts: pd.DataFrame) -> pd.DataFrame:
    import scanpy as sc

    data = _annotated(counts)
    # A gene without reads has residuals of 0 / 0.
    sc.pp.filter_genes(data, min_cells=1)
    sc.experimental.pp.normalize_pearson_residuals(data)
    return data.to_df()
