import multiprocessing
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import grnbridge as gb
from grnbridge.measures import tiles
from grnbridge.runtime import portable

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def cluster():
    from distributed import Client, LocalCluster

    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": 50,
    }
    with LocalCluster(**settings) as workers, Client(workers, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def big():
    return gb.simulate(300, 200, model="structural").expression


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize(
    "work",
    [
        lambda x: gb.infer(x, top=2000).edges,
        lambda x: gb.infer(x.clip(0), top=2000, transform="none").edges,
        lambda x: gb.infer(x, "clr", top=2000).edges,
        lambda x: gb.association(x, "pcor"),
        lambda x: gb.association(np.tile(x.iloc[:, :20], (30, 1))),
        lambda x: gb.infer(x, "priorpc", bootstraps=4).edges,
        lambda x: gb.independence_test(x["G1"], x["G2"], "pdcor", given=x["G3"]),
        lambda x: gb.independence_test(x["G1"], x["G2"], "dcor"),
    ],
)
def test_a_cluster_gives_the_local_result(cluster, big, work):
    before = tasks_done(cluster)
    with gb.execution(scheduler=cluster.scheduler.address):
        remote = work(big)
    assert tasks_done(cluster) > before
    assert np.array_equal(np.array(remote, object), np.array(work(big), object))


def test_joblibs_own_setting_and_the_command_line_reach_the_cluster(cluster, big, cli):
    from joblib import parallel_config

    before = tasks_done(cluster)
    with cluster.as_current(), parallel_config(backend="dask", client=cluster):
        remote = gb.association(big, "kendall")
    assert remote.equals(gb.association(big, "kendall"))
    between = tasks_done(cluster)
    cli("simulate")
    assert cli("infer", "simulation/expression.tsv", "--scheduler", cluster.scheduler.address)[0] == 0
    assert before < between < tasks_done(cluster)


def test_a_worker_may_be_killed_midway(cluster, big, monkeypatch):
    monkeypatch.setattr(tiles, "_TILE_SECONDS", 1e-3)
    victim, finished, original = next(iter(cluster.run(os.getpid).values())), [], portable._save

    def kill_at_the_tenth(file, result):
        finished.append(file)
        if len(finished) == 10:
            os.kill(victim, signal.SIGKILL)
        return original(file, result)

    expected = gb.association(big, "dcor")
    monkeypatch.setattr(portable, "_save", kill_at_the_tenth)
    assert gb.association(big, "dcor", scheduler=cluster.scheduler.address).equals(expected)
    assert len(finished) > 40
    assert victim not in cluster.run(os.getpid, on_error="ignore").values()


@pytest.mark.parametrize(
    "method", ["--method relevance --measure kendall --top 500", "--method priorpc --bootstraps 300"]
)
def test_a_killed_run_resumes(cli, tmp_path, method):
    cli("simulate", "--genes", 800 if "kendall" in method else 100, "--samples", 400)
    arguments = ["infer", "simulation/expression.tsv", *method.split()]
    with subprocess.Popen(
        [sys.executable, "-m", "grnbridge", *arguments, "--checkpoint", "kept", "--threads", "1"]
    ) as process:
        while len(list(tmp_path.glob("kept/[!.]*.npz"))) < 3 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    kept = {file: file.stat().st_mtime_ns for file in tmp_path.glob("kept/[!.]*.npz")}
    damaged, _ = kept.popitem()
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert not (tmp_path / "network.tsv").exists()
    cli(*arguments, "--checkpoint", "kept")
    cli(*arguments, "--checkpoint", "fresh", "-o", "fresh.tsv")
    assert (tmp_path / "network.tsv").read_text() == (tmp_path / "fresh.tsv").read_text()
    assert kept == {file: file.stat().st_mtime_ns for file in kept}
    assert {file.name for file in tmp_path.glob("kept/[!.]*")} == {file.name for file in tmp_path.glob("fresh/*")}


def test_changed_data_or_options_reuse_nothing(x, tmp_path):
    nudged = x.copy()
    nudged.iloc[0, 0] += 1
    for data, options in (
        (x, {}),
        (nudged, {}),
        (x, {"threshold": 1}),
        (x, {"seed": 1}),
        (x, {"prior": [("G1", "G2")], "prior_weight": 1}),
    ):
        kept = gb.infer(data, "priorpc", bootstraps=2, checkpoint=tmp_path, **options)
        assert kept.edges.equals(gb.infer(data, "priorpc", bootstraps=2, **options).edges)
    for options in ({}, {"bins": 3}, {"miller_madow": False}):
        assert gb.association(x, "mi", checkpoint=tmp_path, **options).equals(gb.association(x, "mi", **options))
    assert len(list(tmp_path.iterdir())) == 13


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_starts_its_own_threads(big):
    expected = gb.association(big, "dcor")
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply_async(gb.association, (big, "dcor")).get(60).equals(expected)
