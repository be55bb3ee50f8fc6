"""Refuse work that cannot fit, before it starts."""

from pathlib import Path

from grnbridge.errors import NotEnoughMemory
from grnbridge.runtime import gpu

_ALWAYS_FITS = 2**26
# Sparse data with no more cells than this is simply made dense.
DENSE_CELLS = 2**24


def available_memory() -> int:
    """Free bytes, within the limit of the container or cluster job if there is one."""
    import psutil

    free = psutil.virtual_memory().available
    membership = Path("/proc/self/cgroup")
    if membership.exists():
        own_group = Path("/sys/fs/cgroup" + membership.read_text().split(":")[-1].strip())
        for limit in (group / "memory.max" for group in (own_group, *own_group.parents)):
            if limit.exists() and limit.read_text().strip().isdigit():
                free = min(free, int(limit.read_text()) - psutil.Process().memory_info().rss)
    return int(free)


def require_memory(n_bytes: float, work: str, way_out: str, device: str = "cpu") -> None:
    if n_bytes > _ALWAYS_FITS and n_bytes > (free := available_memory() if device == "cpu" else gpu.free_memory()):
        where = "" if device == "cpu" else " on the GPU"
        raise NotEnoughMemory(
            f"{work} needs about {n_bytes / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free{where}. {way_out}"
        )
