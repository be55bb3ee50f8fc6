import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_limits

import grnbridge as gb
from grnbridge.runtime import blas, cores, progress, tasks


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """64 cores, and control groups under tmp_path."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cores, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)
    monkeypatch.setattr(cores, "_quotas", cores._quotas.__wrapped__)
    for name in ("SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/user/job", {"user/cpu.max": "250000 100000", "user/job/cpu.max": "800000 100000"}, 3),
        ("4:cpu,cpuacct:/docker/a\n0::/", {"cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"}, 4),
        ("4:cpu:/job", {"cpu/job/cpu.cfs_quota_us": "-1", "cpu/job/cpu.cfs_period_us": "100"}, 64),
    ],
)
def test_threads_follow_cpu_quotas(machine, membership, files, expected):
    for name, text in {"cgroup": membership, **files}.items():
        (machine / name).parent.mkdir(parents=True, exist_ok=True)
        (machine / name).write_text(text + "\n")
    assert tasks.thread_count() == expected


@pytest.mark.parametrize(("slurm", "omp", "expected"), [("4", "", 4), ("4", "3,2", 3), ("0", "x", 64), ("", "99", 64)])
def test_threads_follow_the_environment_unless_given(machine, monkeypatch, slurm, omp, expected):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", slurm)
    monkeypatch.setenv("OMP_NUM_THREADS", omp)
    assert tasks.thread_count() == expected
    with gb.execution(threads=7):
        assert tasks.thread_count() == 7


def blas_threads():
    return {library.num_threads for library in blas.blas_libraries()}


class LimitPerThread(threading.local):
    """As MKL and OpenMP builds behave."""

    num_threads = 2

    def set_num_threads(self, count):
        self.num_threads = count


@pytest.fixture(params=["installed", "per thread"])
def two_blas_threads(request, monkeypatch):
    if request.param == "per thread":
        libraries = [LimitPerThread()]
        monkeypatch.setattr(blas, "blas_libraries", lambda: libraries)
    monkeypatch.setattr(blas, "_this_thread", threading.local())
    blas.blas_libraries()
    blas._process_limit.cache_clear()
    tasks._pool.cache_clear()
    with threadpool_limits(2):
        yield
    blas._process_limit.cache_clear()
    tasks._pool.cache_clear()


def test_blas_has_one_thread_in_tasks_and_in_calls_from_any_thread(two_blas_threads):
    def call():
        before = blas_threads()
        with gb.execution(threads=2):
            assert [blas_threads(), *tasks.run_all([blas_threads] * 4)] == [{1}] * 5
        assert blas_threads() == before

    with ThreadPoolExecutor(1) as second:
        call()
        second.submit(call).result()
    assert blas_threads() == {2}


def test_the_blas_limit_outlasts_an_overlapping_call(two_blas_threads):
    later = blas.one_blas_thread()
    with ThreadPoolExecutor(1) as second:
        with gb.execution():
            second.submit(later.__enter__).result()
        during = second.submit(blas_threads).result()
        second.submit(later.__exit__, None, None, None).result()
    assert (during, blas_threads()) == ({1}, {2})


@pytest.mark.parametrize(
    ("steps", "count", "seconds", "lines"),
    [(1, 100, 0.01, range(1)), (1, 60, 1, range(5, 13)), (1, 3600, 1, range(15, 40)), (1800, 2, 1, range(15, 80))],
)
def test_progress_in_a_log_is_a_few_plain_lines(monkeypatch, capsys, steps, count, seconds, lines):
    finished, written = [], []
    monkeypatch.setattr(progress, "monotonic", lambda: len(finished) * seconds)
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    with gb.execution(progress=True):
        for _ in range(steps):
            for _ in tasks.run([lambda: finished.append(1)] * count, count, "Tiles", serial=True):
                written += capsys.readouterr().err.splitlines()
    assert capsys.readouterr() == ("", "")
    assert len(written) in lines
    if count == 60:
        assert (written[0], written[-1]) == ("[0:00:05] Tiles: 5 of 60", "[0:01:00] Tiles: 60 of 60")
