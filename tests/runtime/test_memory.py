import sys

import psutil
import pytest

from grnbridge.errors import NotEnoughMemory
from grnbridge.runtime import memory

ROOM = 2**27
V1 = "5:cpu,cpuacct:/other\n4:memory:/slurm/job_7/step_0\n0::/\n"


@pytest.mark.parametrize(
    ("membership", "limited", "unlimited"),
    [
        (V1, "memory/slurm/job_7/memory.limit_in_bytes", "memory/slurm/job_7/step_0/memory.limit_in_bytes"),
        (V1, "memory/memory.limit_in_bytes", "memory/other/memory.limit_in_bytes"),
        ("0::/slurm/job:7/step_0\n", "slurm/job:7/memory.max", "slurm/job:7/step_0/memory.max"),
        ("0::/\n", "memory.max", "other/memory.max"),
    ],
)
def test_the_limit_of_a_control_group_counts(tmp_path, monkeypatch, membership, limited, unlimited):
    no_limit = "max" if unlimited.endswith("max") else 2**63 - 4096
    files = {"cgroup": membership, limited: psutil.Process().memory_info().rss + ROOM, unlimited: no_limit}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}".strip() + "\n")
    monkeypatch.setattr("grnbridge.runtime.cores._MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr("grnbridge.runtime.cores._GROUPS", tmp_path)
    assert memory.available_memory() == pytest.approx(ROOM, rel=0.2)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces it.")
def test_a_limit_on_addresses_counts():
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + ROOM, before[1]))
    try:
        with pytest.raises(NotEnoughMemory, match=r"0\.1 GB is free"):
            memory.require_memory(2 * ROOM, "This", "")
    finally:
        process.rlimit(psutil.RLIMIT_AS, before)
