import os

import pytest
from hypothesis import settings
from toy import write_data

# Two test processes share the cores, and results are compared bit for bit.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A working directory that holds the toy data."""
    write_data(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path
