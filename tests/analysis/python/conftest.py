import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]

os.environ["CLUSTERSIM"] = str(Path(os.environ.get("CLUSTERSIM", ROOT / "build" / "clustersim")).resolve())
sys.path.insert(0, str(Path(os.environ["CLUSTERSIM"]).with_name("python")))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))
os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def queue():
    """One server. `first` holds it from 0 to 10 s, and `second` waits from 4 s and holds half until 30 s."""
    return {
        "cluster": {"nodes": {"n": {"server": "dgx-h100", "count": 1}}},
        "jobs": {
            "first": {"kind": "fixed", "gpus": 8, "duration": "10 s"},
            "second": {"kind": "fixed", "gpus": 4, "duration": "20 s", "submit": "4 s"},
        },
    }


@pytest.fixture
def service(queue):
    """Requests of which about a quarter are too long to serve."""
    requests = {"count": 200, "arrival": {"kind": "poisson", "rate": "20 /s"},
                "input_tokens": {"choice": {100: 3, 10_000_000: 1}}, "output_tokens": {"uniform": [2, 20]}}
    chat = {"kind": "serving", "model": "llama-3.1-8b", "replicas": 1, "requests": requests}
    return {**queue, "jobs": {"chat": chat}}
