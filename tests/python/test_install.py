"""Each way to install, outside the checkout and in a clean environment."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support import ROOT, run

pytestmark = pytest.mark.install


@pytest.fixture(autouse=True)
def without_the_build_tree(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "phdim").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


def in_one_build_folder():
    """With the same paths each time, ccache serves all builds but the first."""
    shutil.rmtree(ROOT / "build/pip", ignore_errors=True)
    return "--config-settings=build-dir=build/pip"


def install(*what):
    run(sys.executable, "-m", "venv", "clean")
    run("clean/bin/pip", "install", *what, in_one_build_folder())
    run("clean/bin/python", "-c", "import phdim; assert phdim.ph_dimension(range(99)).value > 0")


def quickstart(status=0):
    one_cell = ["--set=grid.seed=0,1", "--set=run.lr=0.1", "--set=run.batch_size=32"]
    return run("clean/bin/phdim", "study", "quickstart", "--out=out", *one_cell, status=status)


def test_a_wheel():
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, in_one_build_folder())
    install(*Path().glob("phdim-*.whl"))
    assert "Report:" in quickstart().stdout


def test_from_git_against_the_users_pytorch(monkeypatch):
    import torch

    monkeypatch.setenv("CCACHE_BASEDIR", tempfile.gettempdir())  # where pip clones

    install(
        f"git+{ROOT.as_uri()}",
        f"--config-settings=cmake.define.PHDIM_TORCH_PYTHON={sys.executable}",
    )
    quickstart()
    record = json.loads(next(Path("out/runs").glob("*.json")).read_text())
    assert torch.__version__.startswith(record["versions"]["torch"]) and record["status"] == "ok"


def test_against_a_pytorch_inside_the_checkout():
    import torch

    assert Path(torch.__file__).is_relative_to(ROOT)
    install(ROOT, f"--config-settings=cmake.define.PHDIM_TORCH_PYTHON={sys.executable}")
    assert torch.__version__.split("+")[0] in run("clean/bin/phdim-train", "--version").stdout


def test_without_libtorch():
    install(ROOT, "--config-settings=cmake.define.PHDIM_TRAINER=OFF")
    assert "apt install libtorch-dev" in quickstart(status=2).stderr


@pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba is not on PATH")
def test_from_conda_forge(tmp_path):
    run("micromamba", "create", "-y", "-p", tmp_path / "clean", "-f", ROOT / "environment.yml")
    run("micromamba", "run", "-p", tmp_path / "clean", "pip", "install", ROOT)
    assert "Report:" in quickstart().stdout
    assert str(tmp_path / "clean/lib/libtorch_cpu") in run(
        "ldd", "clean/bin/phdim-train"
    ).stdout.replace("bin/../", "")
    run("clean/bin/python", "-c", "import phdim")
