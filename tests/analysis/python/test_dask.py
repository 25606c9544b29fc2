"""Sweeps on a real Dask scheduler and two worker processes, all on 127.0.0.1."""

import json
import math
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import clustersim
from clustersim.workers import Workers

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # as for a notebook's functions

WORKER = """
import asyncio, sys
from distributed import Worker

async def main():
    async with Worker(sys.argv[1], host="127.0.0.1", nthreads=1, dashboard=False, dashboard_address="127.0.0.1:0",
                      local_directory=sys.argv[2]) as worker:
        await worker.finished()

asyncio.run(main())
"""


def watched(directory):
    """A FIFO policy that logs each run in its worker's own directory, and holds or fails it on request."""
    def fifo(queue):
        if not queue.state():
            queue.state()["logged"] = True
            with open("started", "a") as log:
                log.write("x")
            while Path("hold").exists() and Path("started").stat().st_size > 3:
                Path("held").touch()
                time.sleep(0.02)
            if (directory / "full").exists() and Path("started").stat().st_size > 3:
                raise OSError("No space left")
        while queue.waiting() and queue.try_start(queue.waiting()[0]):
            pass
    return {"overrides": {"scheduler.policy": "mine"}, "scheduling_policies": {"mine": fifo}}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Cluster:
    def __init__(self, directory, client):
        self.directory, self.client, self.workers = directory, client, []

    def add_worker(self):
        home = self.directory / f"worker{len(self.workers)}"
        home.mkdir()
        (home / "started").touch()
        self.workers.append(subprocess.Popen([sys.executable, "-c", WORKER, self.client.scheduler.address, home],
                                             cwd=home))

    def take_started(self):
        """How many runs each worker has started since this was last asked."""
        logs = sorted(self.directory.glob("worker*/started"))
        started = [len(log.read_text()) for log in logs]
        for log in logs:
            log.write_text("")
        return started


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dask")
    with LocalCluster(n_workers=0, host="127.0.0.1", scheduler_port=0, local_directory=directory,
                      dashboard_address=None, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as scheduler:
        with Client(scheduler) as client:
            cluster = Cluster(directory, client)
            try:
                yield cluster
            finally:
                for worker in cluster.workers:
                    worker.kill()
                    worker.wait()


@pytest.fixture
def cluster(running):
    while sum(worker.poll() is None for worker in running.workers) < 2:
        running.add_worker()
    running.client.wait_for_workers(2, timeout=120)
    running.take_started()
    yield running
    (running.directory / "full").unlink(missing_ok=True)


@pytest.fixture
def study(queue):
    """Sixteen runs with random arrivals, of which four are invalid."""
    stream = {"kind": "stream", "count": 50, "arrival": {"kind": "poisson", "rate": "1 /s"},
              "mix": {"one": {"job": {"kind": "fixed", "gpus": 2, "duration": {"exponential": "3 s"}}}}}
    return {**queue, "jobs": {**queue["jobs"], "many": stream},
            "sweep": {"grid": {"jobs.first.gpus": [1, 4, 8, 16]}, "replications": 4}}


def test_a_failed_sweep_resumes_but_not_onto_another_scenario(cluster, study):
    Path("study.json").write_text(json.dumps(study))
    policy = watched(cluster.directory)
    (cluster.directory / "full").touch()
    with pytest.raises(clustersim.PolicyError, match="'mine' failed: OSError: No space left"):
        clustersim.sweep("study.json", "dask.h5", client=cluster.client, shards=12, **policy)
    done = Path("dask.h5.partial").read_text().count('"status":"ok"')
    wait_until(lambda: not any(cluster.client.run(lambda dask_worker: dask_worker.state.executing_count).values()))
    (cluster.directory / "full").unlink()
    with pytest.raises(clustersim.InputError, match="--restart"):
        clustersim.sweep("study.json", "dask.h5", client=cluster.client, seed=2, **policy)

    cluster.take_started()
    clustersim.sweep("study.json", "dask.h5", client=cluster.client, **policy)
    assert sum(cluster.take_started()) == 12 - done
    clustersim.sweep("study.json", "local.h5", **policy)
    assert Path("dask.h5").read_bytes() == Path("local.h5").read_bytes()
    assert sorted(os.listdir()) == ["dask.h5", "local.h5", "started", "study.json"]


def test_a_misspelt_path_is_raised_before_any_worker_runs(cluster, study):
    with pytest.raises(clustersim.InputError, match="Did you mean 'duration'"):
        clustersim.sweep(study, grid={"jobs.first.duraton": ["1 s"]}, client=cluster.client,
                         **watched(cluster.directory))
    assert cluster.take_started() == [0, 0]


def test_workers_that_would_run_another_sweep_are_refused(cluster, study, monkeypatch):
    Path("base.json").write_text(json.dumps(study))
    submit = cluster.client.submit

    def edit_and_submit(*arguments, **options):
        Path("base.json").write_text(json.dumps({**study, "seed": 99}))
        return submit(*arguments, **options)

    monkeypatch.setattr(cluster.client, "submit", edit_and_submit)
    with pytest.raises(clustersim.InputError, match="A worker has another"):
        clustersim.sweep({"base": "base.json"}, client=cluster.client, shards=1)


def test_short_runs_travel_in_few_tasks():
    workers = Workers(None, None, "", None)
    assert [workers.task_size(196, 4, 0, run_s) for run_s in (math.inf, 0.001, 0.01, 3, 600)] == [1, 100, 49, 10, 1]


def test_with_a_worker_killed_half_way_the_table_equals_the_local_one(cluster, study):
    # Each worker stops in its fourth run.
    homes = list(cluster.directory.glob("worker?"))
    policy = watched(cluster.directory)
    for home in homes:
        (home / "hold").touch()
    with ThreadPoolExecutor() as threads:
        sweeping = threads.submit(clustersim.sweep, study, "dask.h5", client=cluster.client, shards=16, **policy)
        try:
            wait_until(lambda: all((home / "held").exists() for home in homes) or sweeping.done())
            assert not sweeping.done()
            cluster.workers[0].kill()
            cluster.workers[0].wait()
        finally:
            for home in homes:
                (home / "hold").unlink()
        remote = sweeping.result(timeout=120)

    by_doomed, by_survivor = cluster.take_started()
    assert by_doomed == 4 and by_survivor >= 12 - 3
    local = clustersim.sweep(study, "local.h5", **policy)
    assert local.points["makespan_s"].nunique() > 4
    pd.testing.assert_frame_equal(remote.points, local.points, check_exact=True)
    assert Path("dask.h5").read_bytes() == Path("local.h5").read_bytes()
