"""The package as users get it: from a wheel or a git URL, outside the checkout, and as the docs show it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parents[1]
matplotlib.use("Agg")


def pip(*arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", *map(str, arguments), "-q", "--no-deps"], check=True, capture_output=True
    )


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in ("grnbridge", "r_reference"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm test"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_runs_with_and_without_r(r, source, tmp_path, way):
    site = tmp_path / "site"
    if way == "wheel":
        pip("wheel", source, "-w", tmp_path)
    pip(
        "install",
        "--no-compile",
        "--target",
        site,
        next(tmp_path.glob("*.whl")) if way == "wheel" else f"git+{source.as_uri()}",
    )
    assert {path.name for path in site.iterdir() if "dist-info" not in path.name} == {"grnbridge", "bin"}
    assert {path.relative_to(source) for path in source.glob("grnbridge/**/*.*")} <= {
        path.relative_to(site) for path in site.rglob("*")
    }
    # Not even root can write a cache here, so this stands for a read-only package folder.
    for package in site.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    inherited = {name: value for name, value in os.environ.items() if name not in ("R_HOME", "NUMBA_CACHE_DIR")}
    environment = inherited | {
        "PYTHONPATH": str(site),
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }

    def run(arguments, **more):
        command = [sys.executable, site / "bin" / "grnbridge", *arguments.split()]
        return subprocess.run(
            command, cwd=tmp_path, env=environment | more, capture_output=True, text=True, check=True
        ).stdout

    run("simulate --genes 20", PATH="")
    run("infer simulation/expression.tsv --method ggm", PATH="")
    assert "AUROC 1.0000" in run("evaluate network.tsv simulation/gold.tsv --undirected", PATH="")
    assert "PASSED: 1 pass" in run("validate simulation/expression.tsv --only mvtnorm::dmvnorm")
    assert list(tmp_path.rglob("*.nbi"))


def test_the_import_loads_nothing_heavy():
    program = (
        "import sys, grnbridge, grnbridge.cli.main; print(*{'numpy', 'pandas', 'numba', 'rpy2'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.strip() == ""
    )


def code_blocks(page):
    return re.findall(r"```(python|sh)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/migration.md", "docs/priors.md"])
def test_the_code_in_the_docs_runs(page, cli, tmp_path):
    names, ran = {}, 0
    blocks = code_blocks(page)
    # The tutorial's first step makes the files that the README starts from.
    for language, code in code_blocks("docs/tutorial.md")[: page == "README.md"] + blocks:
        if language == "python":
            exec(code, names)
            ran += 1
        for arguments in re.findall(
            r"^grnbridge ((?:infer|simulate|evaluate|report|activity|compare)\b[^#\n]*)", code, re.MULTILINE
        ):
            exit_code, printed = cli(*arguments.split())
            assert exit_code == 0, printed
    assert ran
    assert page not in ("README.md", "docs/tutorial.md") or "Top regulators" in (tmp_path / "report.html").read_text()
