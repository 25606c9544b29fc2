import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Program:
    """The built program, run in a test's own empty directory."""

    def __init__(self, directory):
        self.path = Path(os.environ.get("CLUSTERSIM", ROOT / "build" / "clustersim")).resolve()
        self.directory = directory

    def __call__(self, *arguments, status=0, **options):
        """Runs it to its end and checks the exit status. Options go to subprocess.run: input="..." is stdin."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.directory, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run([self.path, *map(str, arguments)], encoding="utf-8", timeout=300, **options)
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        """What it prints with --json, which must be strict JSON."""
        return json.loads(self(*arguments, "--json", **options).stdout, parse_constant=pytest.fail)

    def start(self, *arguments, **options):
        return subprocess.Popen([self.path, *map(str, arguments)], cwd=self.directory, **options)


@pytest.fixture
def clustersim(tmp_path):
    return Program(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def small(tmp_path):
    """A scenario of one job that holds half of the GPUs for 10 s."""
    path = tmp_path / "small.yaml"
    path.write_text(
        "name: small\n"
        "cluster: {nodes: {compute: {server: dgx-h100, count: 2}}}\n"
        "jobs:\n"
        "  hold: {kind: fixed, gpus: 8, duration: 10 s}\n"
    )
    return path


@pytest.fixture
def stream(tmp_path):
    """A scenario of 20,000 jobs, so that its tables outgrow one chunk."""
    path = tmp_path / "stream.yaml"
    path.write_text(
        "cluster: {nodes: {compute: {server: dgx-h100, count: 1}}}\n"
        "jobs:\n"
        "  many:\n"
        "    kind: stream\n"
        "    count: 20000\n"
        "    arrival: {kind: poisson, rate: 1 /s}\n"
        "    mix: {one: {weight: 1, job: {kind: fixed, gpus: 1, duration: 2 s}}}\n"
    )
    return path
