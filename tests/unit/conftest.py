"""Unit tests run in this process, on data that they make."""

import subprocess

import pytest


@pytest.fixture(autouse=True)
def forbid_external_resources(request, monkeypatch):
    assert "shared" not in request.fixturenames, "a test that reads ../shared belongs in tests/integration"

    def reject_subprocess(self, argv, *args, **kwargs):
        pytest.fail(f"a test that runs {argv} belongs in tests/integration")

    monkeypatch.setattr(subprocess.Popen, "__init__", reject_subprocess)
