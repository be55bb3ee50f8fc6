import os
import subprocess
import sys

import pytest

from grnbridge.r import diagnosis


def findings():
    return {finding.item: finding for finding in diagnosis.diagnose()}


@pytest.fixture
def no_packages(monkeypatch):
    """Loading them takes seconds."""
    monkeypatch.setattr(diagnosis, "RECORDED_PACKAGES", ())
    monkeypatch.setattr(diagnosis, "DEBIAN_PACKAGES", {})


def test_a_wrong_r_home_is_named_and_rpy2_is_not_blamed(r, no_packages, monkeypatch, tmp_path):
    right = r.call("R.home")
    monkeypatch.setenv("R_HOME", str(tmp_path))
    found = findings()
    assert str(tmp_path) in found["R_HOME"].state
    assert found["R_HOME"].fix == f"unset R_HOME, or set it to {right}"
    assert [item for item, finding in found.items() if finding.fix and not finding.optional] == ["R_HOME"]


def test_a_call_names_a_wrong_r_home(tmp_path):
    program = "from grnbridge import r; r.call('sum', 1)"
    environment = os.environ | {"R_HOME": str(tmp_path)}
    ended = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert f"RUnavailable: R is not available (R_HOME is {str(tmp_path)!r}" in ended.stderr


def test_the_r_of_r_home_is_found_off_the_path_and_gets_its_code_in_a_file(r, no_packages, monkeypatch):
    commands, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda command, **more: commands.append(command) or run(command, **more))
    monkeypatch.setattr(diagnosis.shutil, "which", lambda name, path=None: path and str(path / name))
    monkeypatch.setenv("R_HOME", r.call("R.home"))
    found = findings()
    assert found["R"].state == r.package_version("base")
    assert "R_HOME" not in found
    (arguments,) = (command[1:] for command in commands if command[0].endswith("Rscript"))
    assert arguments == [str(diagnosis.REFERENCE / "probe.R")]


@pytest.mark.parametrize(("r_version", "held_back"), [("4.2.2", True), ("4.5.0", False), ("4.10.1", False)])
def test_only_an_old_r_is_told_to_take_an_old_rpy2(monkeypatch, r_version, held_back):
    monkeypatch.setattr(diagnosis, "_installed", lambda name: None)
    assert ("<3.6" in diagnosis._rpy2(r_version, "/R").fix) == held_back


def test_a_missing_package_gets_its_name_in_debian(monkeypatch):
    monkeypatch.setattr(diagnosis, "find_rscript", lambda: None)
    monkeypatch.setattr(diagnosis.shutil, "which", lambda name: name)
    found = findings()
    assert found["limma"].fix == "sudo apt-get install r-bioc-limma"
    assert found["energy"].fix == "sudo apt-get install r-cran-energy"
