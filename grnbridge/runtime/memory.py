"""Refuse work that cannot fit, before it starts."""

from collections.abc import Iterator
from contextlib import suppress

from grnbridge.errors import NotEnoughMemory
from grnbridge.runtime import gpu
from grnbridge.runtime.cores import own_groups

_ALWAYS_FITS = 2**26
# Sparse data with no more cells than this is simply made dense.
DENSE_CELLS = 2**24


def _group_limits() -> Iterator[int]:
    for group in own_groups("memory"):
        for file in ("memory.max", "memory.limit_in_bytes"):
            # A container sees only some of the groups, and "max" means no limit.
            with suppress(OSError, ValueError):
                yield int((group / file).read_text())


def available_memory() -> int:
    """Free bytes, within the limits of a container, a cluster job and `ulimit -v`."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    free = [psutil.virtual_memory().available, *(limit - used.rss for limit in _group_limits())]
    if hasattr(process, "rlimit") and (addresses := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        free.append(addresses - used.vms)
    return max(int(min(free)), 0)


def require_memory(n_bytes: float, work: str, way_out: str, device: str = "cpu") -> None:
    if n_bytes > _ALWAYS_FITS and n_bytes > (free := available_memory() if device == "cpu" else gpu.free_memory()):
        where = "" if device == "cpu" else " on the GPU"
        raise NotEnoughMemory(
            f"{work} needs about {n_bytes / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free{where}. {way_out}"
        )
