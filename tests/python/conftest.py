import os

import pytest

from support import ROOT


@pytest.fixture(scope="session")
def shared():
    """Published tables, data sets and reference trajectories, which are not part of the project."""
    folder = ROOT.parent / "shared"
    if not (folder / "tables").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{folder} is missing")
    return folder


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """No test writes to the checkout or the user's cache, or downloads a data set."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PHDIM_DATA_MIRROR", (tmp_path / "no-mirror").as_uri())
