import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import grnbridge as gb
from grnbridge.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the benchmark data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def needs():
    """Skip without a program, except in CI, where that would hide a check."""

    def find(program):
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
        return shutil.which(program)

    return find


@pytest.fixture(scope="session")
def r(needs):
    needs("R")
    from grnbridge import r

    return r


@pytest.fixture(scope="session")
def sim():
    return gb.simulate(14, 120, n_edges=18, model="structural", seed=3)


@pytest.fixture
def x(sim):
    return sim.expression.copy()


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in a scratch folder; returns the exit code and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def dream4(shared_data):
    folder = shared_data / "panel" / "dream4_steady"
    return gb.read_expression(folder / "expression.tsv.gz"), gb.read_network(folder / "gold.tsv")


@pytest.fixture
def write(tmp_path):
    def save(text, name="table.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def wide():
    random = np.random.default_rng(5)
    return pd.DataFrame(random.normal(size=(15, 4)) @ random.normal(size=(4, 40)) + random.normal(size=(15, 40)))
