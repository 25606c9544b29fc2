"""Sweeps on a real Dask scheduler and two worker processes, all on 127.0.0.1."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import clustersim

WORKER = """
import asyncio, sys
from distributed import Worker

async def main():
    async with Worker(sys.argv[1], host="127.0.0.1", nthreads=1, dashboard=False, dashboard_address="127.0.0.1:0",
                      local_directory=sys.argv[2]) as worker:
        await worker.finished()

asyncio.run(main())
"""

# A worker's program: the real one, but it logs each shard, and holds or fails it on request.
PROGRAM = """#!/bin/sh
here=$(dirname "$0")
echo "$3" >> "$here/started"
while [ -e "$here/hold" ] && [ "$(wc -l < "$here/started")" -gt 3 ]; do touch "$here/held"; sleep 0.05; done
if [ -e "$here/../full" ] && [ "$3" = --shard=11/12 ]; then sleep 0.5; echo "No space left." >&2; exit 1; fi
if [ -e "$here/../differs" ]; then set -- "$@" --seed=99; fi
exec "{program}" "$@"
"""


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
        (home / "clustersim").write_text(PROGRAM.format(program=os.environ["CLUSTERSIM"]))
        (home / "clustersim").chmod(0o755)
        environment = {**os.environ, "CLUSTERSIM": str(home / "clustersim"), "TMPDIR": str(home)}
        self.workers.append(subprocess.Popen([sys.executable, "-c", WORKER, self.client.scheduler.address, home],
                                             env=environment, cwd=home))

    def take_started(self):
        """The shards that each worker has started since this was last asked."""
        logs = sorted(self.directory.glob("worker*/started"))
        started = [log.read_text().replace("--shard=", "").split() for log in logs]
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
    for switch in ["full", "differs"]:
        (running.directory / switch).unlink(missing_ok=True)


@pytest.fixture
def study(queue):
    """Twelve runs with random arrivals, of which four are invalid."""
    stream = {"kind": "stream", "count": 50, "arrival": {"kind": "poisson", "rate": "1 /s"},
              "mix": {"one": {"job": {"kind": "fixed", "gpus": 2, "duration": {"exponential": "3 s"}}}}}
    return {**queue, "jobs": {**queue["jobs"], "many": stream},
            "sweep": {"grid": {"jobs.first.gpus": [1, 8, 16]}, "replications": 4}}


def test_a_failed_sweep_resumes_but_not_onto_another_scenario(cluster, study):
    Path("study.json").write_text(json.dumps(study))
    (cluster.directory / "full").touch()
    with pytest.raises(clustersim.ProgramError, match="No space left"):
        clustersim.sweep("study.json", "dask.h5", client=cluster.client)
    done = len(os.listdir("dask.h5.shards"))
    (cluster.directory / "full").unlink()
    with pytest.raises(clustersim.InputError, match="restart=True"):
        clustersim.sweep("study.json", "dask.h5", client=cluster.client, seed=2)

    wait_until(lambda: not any(cluster.client.run(lambda dask_worker: dask_worker.state.executing_count).values()))
    cluster.take_started()
    clustersim.sweep("study.json", "dask.h5", client=cluster.client)
    assert len(sum(cluster.take_started(), [])) == 12 - done < 12
    clustersim.sweep("study.json", "local.h5")
    assert Path("dask.h5").read_bytes() == Path("local.h5").read_bytes()
    assert sorted(os.listdir()) == ["dask.h5", "local.h5", "study.json"]


def test_a_misspelt_path_is_raised_before_any_worker_runs(cluster, study):
    with pytest.raises(clustersim.InputError, match="Did you mean 'duration'"):
        clustersim.sweep(study, grid={"jobs.first.duraton": ["1 s"]}, client=cluster.client)
    assert cluster.take_started() == [[], []]


def test_workers_that_would_run_another_sweep_are_refused(cluster, study):
    (cluster.directory / "differs").touch()
    with pytest.raises(clustersim.InputError, match="A worker has another"):
        clustersim.sweep(study, client=cluster.client, shards=1)


def test_with_a_worker_killed_half_way_the_table_equals_the_local_one(cluster, study):
    # Each worker stops in its fourth shard, when six of the twelve are done.
    homes = list(cluster.directory.glob("worker?"))
    for home in homes:
        (home / "hold").touch()
    with ThreadPoolExecutor() as threads:
        sweeping = threads.submit(clustersim.sweep, study, "dask.h5", client=cluster.client)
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
    assert len(by_doomed) == 4 and by_doomed[-1] in by_survivor
    local = clustersim.sweep(study, "local.h5")
    assert local.points["makespan_s"].nunique() > 4
    pd.testing.assert_frame_equal(remote.points, local.points, check_exact=True)
    assert Path("dask.h5").read_bytes() == Path("local.h5").read_bytes()
