import subprocess
import sys

import pytest

# In a process of its own, to see all that Dask prints.
LOSE_AND_RESUME = """
import logging, os, sys
from distributed import LocalCluster
import grnbridge as gb
from grnbridge.measures import tiles
from grnbridge.runtime import cluster, portable

lost, kept = sys.argv[1:]
tiles._TILE_SECONDS, cluster._WORKER_WAIT_SECONDS = 1e-3, 1
x, saved, save = gb.simulate(300, 200, model="structural").expression, [], portable._save
local = LocalCluster(
    n_workers=1, threads_per_worker=1, processes=False, protocol="tcp://", host="127.0.0.1",
    dashboard_address="127.0.0.1:0",
)
# On a real cluster these write to logs of their own.
for server in ("scheduler", "worker", "core"):
    logging.getLogger(f"distributed.{server}").disabled = True

async def crash():
    local.scheduler.stop()
    for connection in local.scheduler.client_comms.values():
        connection.abort()

def lose_at_the_third(file, result):
    saved.append(file)
    if len(saved) == 3:
        local.sync(crash if lost == "scheduler" else local.workers[0].close)
    return save(file, result)

portable._save = lose_at_the_third
try:
    gb.association(x, "dcor", scheduler=local.scheduler_address, checkpoint=kept)
except gb.ClusterError as error:
    print(error, flush=True)
assert gb.association(x, "dcor", checkpoint=kept).equals(gb.association(x, "dcor"))
assert len(saved) > 20 and [saved.count(file) for file in saved[:3]] == [1, 1, 1]
os._exit(0)  # Closing a crashed cluster is slow.
"""


@pytest.mark.parametrize("lost", ["worker", "scheduler"])
def test_losing_the_cluster_is_a_plain_error_and_the_run_resumes(tmp_path, lost):
    command = [sys.executable, "-c", LOSE_AND_RESUME, lost, tmp_path]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=90, check=True)
    assert lost in ended.stdout
    assert "resume" in ended.stdout
    assert "Traceback" not in ended.stderr
