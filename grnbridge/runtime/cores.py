"""How many cores this process may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def own_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, in cgroup v1 and v2."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (_GROUPS / (controller if controllers else "") / group for group in (own, *own.parents))


@cache
def _quotas() -> list[int]:
    """In whole cores, rounded up. joblib's count would miss a quota below the top group, as systemd sets them."""
    quotas = []
    for group in own_groups("cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            # No quota reads "max" in cgroup v2, and -1 in v1.
            with suppress(OSError, ValueError):
                quota, period = (int(word) for file in files for word in (group / file).read_text().split())
                if quota > 0:
                    quotas.append(-(-quota // period))
    return quotas


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # OpenMP takes a list, whose first number is for the outermost threads.
    asked = (os.environ.get(name, "").split(",")[0].strip() for name in ("SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS"))
    return min([cores, *_quotas(), *(int(text) for text in asked if text.isdecimal() and int(text))])
