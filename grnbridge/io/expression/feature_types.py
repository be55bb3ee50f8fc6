"""Tell genes from the antibodies, hashtags, guides and peaks that are stored beside them."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.names import log, plain
from grnbridge.errors import some

_TYPE_COLUMN = re.compile(r"(feature|library)?types?|modality|assay")
_GENE_TYPE = re.compile(r"geneexpression|gex|rna")
_GENE_ASSAY = re.compile(
    r"(sc|sn|m)?rna(seq)?\d*|gex|geneexpression|sct|integrated|sketch|originalexp|spatial.*|xenium|vizgen|nanostring"
)
_OTHER_ASSAY = re.compile(r".*(hto|hash|cmo|adt|cite|antibod|prot|atac|peak|crispr|guide|grna|gdo|motif|chromvar).*")


def gene_rows(features: pd.DataFrame) -> tuple[np.ndarray, str]:
    """Which features are genes, and a note on the others, which is empty if there are none."""
    for name, types in features.items():
        if not _TYPE_COLUMN.fullmatch(key := plain(str(name))):
            continue
        labels = [label for label in types.dropna().unique() if _GENE_TYPE.fullmatch(plain(str(label)))]
        # Such a column may hold biotypes instead, of which "RNA" is one.
        if any(plain(label) != "rna" or key in ("modality", "assay") for label in labels):
            is_gene = (types.isin(labels) | types.isna()).to_numpy(bool)
            if not is_gene.all():
                return is_gene, f"left out {(~is_gene).sum():,} features of {some(types[~is_gene].unique())}"
    return np.ones(len(features), bool), ""


def gene_assays(names: list[str], active: str) -> list[str]:
    """Seurat's assays that hold genes, the active one first. Only their names say what they hold."""
    ordered = sorted(names, key=lambda name: (name != active, name != "RNA"))
    known = [name for name in ordered if _GENE_ASSAY.fullmatch(plain(name))]
    return known or [name for name in ordered if not _OTHER_ASSAY.fullmatch(plain(name))] or [active]


def without_other_features(x: Any, var: pd.DataFrame) -> Any:
    """The genes of an `Annotated`, whose features are the rows of `var`."""
    is_gene, note = gene_rows(var)
    if not note:
        return x
    log.info(f"AnnData: {note}")
    values = x.X.tocsr() if getattr(x.X, "format", "") == "coo" else x.X
    return replace(x, X=values[:, np.flatnonzero(is_gene)], var_names=x.var_names[is_gene])
