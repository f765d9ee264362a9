import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.postgres import department, postgres  # noqa: F401

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own settings or archive."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DI_DESKTOP_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    """Real radiographs, which may not be part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture(scope="session")
def analyser():
    from di_desktop.analysis.analyser import Analyser

    return Analyser("cpu")
