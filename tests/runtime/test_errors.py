"""Errors whose cause is not the input have classes of their own."""

import sys

import pytest

import grnbridge as gb


def test_work_that_cannot_fit_is_refused():
    with pytest.raises(gb.NotEnoughMemory, match="Use fewer genes"):
        gb.simulate(10**7)


def test_missing_packages_are_named(monkeypatch, tmp_path):
    for package in ("anndata", "distributed"):
        monkeypatch.setitem(sys.modules, package, None)
    (tmp_path / "cells.h5ad").write_bytes(b"\x89HDF")
    with pytest.raises(gb.MissingDependency, match="pip install anndata"):
        gb.read_expression(tmp_path / "cells.h5ad")
    with pytest.raises(gb.MissingDependency, match="needs Dask"), gb.execution(scheduler="never used"):
        pass


def test_a_scheduler_that_does_not_answer(monkeypatch):
    def silent(address, timeout):
        raise OSError("timed out")

    monkeypatch.setattr("distributed.Client", silent)
    with pytest.raises(gb.ClusterError, match="at nowhere: timed out"), gb.execution(scheduler="nowhere"):
        pass
