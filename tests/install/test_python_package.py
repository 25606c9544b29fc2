"""The Python package, installed by pip into a fresh environment with no network, and used outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLUSTERSIM", ROOT / "build" / "clustersim")).resolve().parent

SCENARIO = {"cluster": {"nodes": {"n": {"server": "dgx-h100", "count": 1}}},
            "jobs": {"hold": {"kind": "fixed", "gpus": 8, "duration": "1 min"}}}
USE = """
import clustersim, xarray
print(clustersim.__file__)
print(clustersim.simulate("hold.json")["makespan_s"])
clustersim.run("hold.json", "hold.h5")
print(xarray.open_dataset("hold.h5", group="jobs", engine="clustersim")["name"].item())
"""


def pip(python, command, *arguments):
    """The engine comes from the build that is being tested: compiling it again would take minutes."""
    subprocess.run([python, "-m", "pip", "--isolated", "--disable-pip-version-check", "--no-cache-dir", command,
                    "--no-index", "--no-deps", "--no-build-isolation", *arguments], check=True,
                   env={**os.environ, "CLUSTERSIM_BUILD": str(BUILD)})


@pytest.fixture
def checkout(tmp_path):
    """A copy, since a build writes beside its source."""
    shutil.copytree(ROOT / "analysis/python", tmp_path / "checkout/analysis/python",
                    ignore=shutil.ignore_patterns("build", "*.egg-info", "__pycache__"))
    for name in ["pyproject.toml", "setup.py"]:
        shutil.copy(ROOT / name, tmp_path / "checkout", follow_symlinks=False)
    return tmp_path / "checkout"


def check_installed(requirement, checkout):
    home = checkout.with_name("home")
    subprocess.run([sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", home], check=True)
    pip(home / "bin/python", "install", requirement)
    shutil.rmtree(checkout)
    (home / "hold.json").write_text(json.dumps(SCENARIO))

    def output(*command):
        return subprocess.check_output(command, cwd=home, env={"PATH": str(home / "bin")}, text=True)

    package, *printed = output("python", "-c", USE).splitlines()
    assert home in Path(package).parents and printed == ["60.0", "hold"]
    assert {"py.typed", "_engine.pyi", "licences"} < set(os.listdir(Path(package).parent))
    assert json.loads(output("clustersim", "run", "hold.json", "--json"))["makespan_s"] == 60


def test_a_wheel_installs_and_runs_a_scenario(checkout, tmp_path):
    pip(sys.executable, "wheel", "--wheel-dir", tmp_path, checkout / "analysis/python")
    (wheel,) = tmp_path.glob("clustersim-*-cp3*.whl")
    check_installed(wheel, checkout)


@pytest.mark.parametrize("ending", ["", "#subdirectory=analysis/python"])
def test_a_git_url_installs_and_runs_a_scenario(checkout, monkeypatch, ending):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)  # in a hook they name the real repository
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for command in [["init"], ["add", "."], ["commit", "-m", "Copy"]]:
        subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=", *command], cwd=checkout, check=True)
    check_installed(f"git+{checkout.as_uri()}{ending}", checkout)
