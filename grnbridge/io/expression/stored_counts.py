"""Find the counts that a container keeps beside a processed main matrix."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from grnbridge.core.names import log, plain

MAIN = "X"
"""The `layer` that asks for the main matrix, in any format."""
_COUNTS = re.compile(r"(raw|umi|read|rna)?counts?(raw|rna)?|umis?|raw")
_LOOKED_AT = 2**18


def wants_counts(options: Mapping[str, Any]) -> bool:
    """`transform="none"` and `values` both speak of the main matrix."""
    return options.get("transform") != "none" and options.get("values") in (None, "auto")


def named_like_counts(layers: Iterable[str]) -> list[str]:
    return sorted((name for name in layers if _COUNTS.fullmatch(plain(str(name)))), key=lambda name: name != "counts")


def _some_values(matrix: Any) -> np.ndarray:
    """Of a dense or sparse matrix, in memory or in an HDF5 file."""
    matrix = getattr(matrix, "group", matrix)
    if hasattr(matrix, "tocsr"):
        return matrix.data[:_LOOKED_AT]
    if not hasattr(matrix, "shape"):
        return matrix["data"][:_LOOKED_AT]
    return np.asarray(matrix[:: min(matrix.size // _LOOKED_AT, len(matrix) // 2) or 1], float)


def _holds_counts(matrix: Any) -> bool:
    values = _some_values(matrix)
    return not ((values < 0) | (values > np.floor(values))).any()


def counts_instead_of(main: str, candidates: list[str], matrix: Callable[[str], Any]) -> str | None:
    """The candidate to use in place of the main matrix, if that is processed."""
    if not candidates or main in candidates or _holds_counts(matrix(main)):
        return None
    # Estimated counts are fractions, and then the name must vouch for them. A mere "raw" usually holds logs.
    vouched = (name for name in candidates if "count" in name.lower())
    found = next((name for name in candidates if _holds_counts(matrix(name))), next(vouched, None))
    if found is not None:
        log.info(
            f'The main matrix is processed, so the counts in {found!r} are used; layer (--layer) "{MAIN}" keeps it'
        )
    return found
