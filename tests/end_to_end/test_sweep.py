import csv
import itertools
import math
import os
import signal
import subprocess
import time

import h5py
import pytest
import scipy.stats

QUEUE = """
base: small.yaml
jobs:
  hold: null
  many:
    kind: stream
    count: 200
    arrival: {kind: poisson, rate: 1 /s}
    mix: {one: {weight: 1, job: {kind: fixed, gpus: 4, duration: {exponential: 3 s}}}}
sweep:
  grid: {cluster.nodes.compute.count: [2, 3, 4]}
  replications: 4
"""


@pytest.fixture
def study(small, tmp_path):
    """Writes study.yaml: the small scenario with this `sweep`."""
    def write(sweep):
        (tmp_path / "study.yaml").write_text(f"base: small.yaml\nsweep: {sweep}\n")
        return "study.yaml"
    return write


@pytest.fixture
def queue(small, tmp_path):
    (tmp_path / "queue.yaml").write_text(QUEUE)
    return "queue.yaml"


def column(result, name):
    return [row[name] for row in result["points"]]


def test_cases_are_crossed_with_the_grid_and_the_last_path_varies_fastest(clustersim, study):
    result = clustersim.json("sweep", study("""
      {cases: {as-is: {}, bigger: {cluster.nodes.compute.count: 4}},
       grid: {jobs.hold.gpus: [4, 16], jobs.hold.duration: [1 min, 500 ms]}}"""))
    expected = list(itertools.product([("as-is", 16), ("bigger", 32)], [4, 16], [60, 0.5]))
    assert column(result, "point") == list(range(8))
    for row, ((case, cluster), gpus, duration) in zip(result["points"], expected):
        assert (row["case"], row["jobs.hold.gpus"], row["jobs.hold.duration"]) == (case, gpus, duration)
        assert (row["status"], row["makespan_s"]) == ("ok", duration)
        assert row["cluster.allocation"] == pytest.approx(gpus / cluster)


@pytest.mark.parametrize("text, values", [
    ("{from: 8 s, to: 33 s, step: 8 s}", [8, 16, 24, 32]),
    ("{from: 100 ms, to: 300 ms, step: 100 ms}", [0.1, 0.2, 0.3]),
    ("{from: 1 ms, to: 1 s, times: 10}", [0.001, 0.01, 0.1, 1]),
    ("{from: 1 s, to: 2 s, count: 5}", [1, 1.25, 1.5, 1.75, 2]),
    ("{from: 1 s, to: 100 s, count: 3, scale: log}", [1, 10, 100]),
])
def test_a_range_gives_its_values(clustersim, study, text, values):
    result = clustersim.json("sweep", study(f"{{grid: {{jobs.hold.duration: {text}}}}}"))
    assert column(result, "jobs.hold.duration") == column(result, "makespan_s") == values


def test_a_latin_hypercube_has_one_sample_in_each_stratum(clustersim, study):
    name = study("""{latin_hypercube: {samples: 16, ranges:
      {jobs.hold.duration: {from: 1 s, to: 17 s}, jobs.hold.gpus: {from: 1, to: 16, step: 1}}}}""")
    result = clustersim.json("sweep", name)
    strata = [math.floor(value) for value in column(result, "makespan_s")]
    gpus = column(result, "jobs.hold.gpus")
    assert sorted(strata) == sorted(gpus) == list(range(1, 17))
    assert strata != gpus
    assert column(clustersim.json("sweep", name, "--seed", 2), "jobs.hold.gpus") != gpus


def test_points_share_their_seeds_and_each_row_runs_again_alone(clustersim, queue):
    result = clustersim.json("sweep", queue)
    seeds = column(result, "seed")
    assert seeds == seeds[:4] * 3 and len(set(seeds)) == 4 and seeds[0] == 1
    row = result["points"][6]
    alone = clustersim.json("run", queue, "--set", "cluster.nodes.compute.count=3", "--seed", row["seed"])
    assert alone["jobs"]["many"]["job_wait_s"]["mean"] == row["jobs.many.job_wait_s.mean"]
    assert alone["makespan_s"] == row["makespan_s"]


def test_intervals_are_students_and_differences_are_paired(clustersim, queue):
    result = clustersim.json("sweep", queue)
    spans = column(result, "makespan_s")
    row, = (row for row in result["intervals"] if (row["point"], row["result"]) == (2, "makespan_s"))
    differences = [late - early for early, late in zip(spans[:4], spans[8:])]
    for samples, mean, width in [(spans[8:], "mean", "half_width"),
                                 (differences, "difference", "difference_half_width")]:
        interval = scipy.stats.t.interval(0.95, 3, sum(samples) / 4, scipy.stats.sem(samples))
        assert (row[mean] - row[width], row[mean] + row[width]) == pytest.approx(interval, rel=1e-8)


def test_the_file_the_csv_and_the_traces_agree(clustersim, queue, tmp_path):
    printed = clustersim("sweep", queue, "-o", "out.h5", "--csv", "out.csv", "--traces", "traces").stdout
    assert clustersim("show", "out.h5").stdout == printed
    assert clustersim("export", "out.h5").stdout == (tmp_path / "out.csv").read_text()
    rows = list(csv.DictReader((tmp_path / "out.csv").open()))
    with h5py.File(tmp_path / "out.h5") as file:
        assert list(rows[0]) == list(file["points"])
        assert {len(dataset) for dataset in file["points"].values()} == {12}
        assert file["points/jobs.many.job_wait_s.p99"].attrs["units"] == "s"
        assert list(file["points/makespan_s"]) == [float(row["makespan_s"]) for row in rows]
    assert len(os.listdir(tmp_path / "traces")) == 12
    assert clustersim.json("show", "traces/point-1-2.h5")["makespan_s"] == float(rows[6]["makespan_s"])


def test_units_are_the_declared_ones_whatever_jobs_are_named(clustersim, tmp_path):
    (tmp_path / "names.yaml").write_text("""
      cluster: {nodes: {rack_w: {server: dgx-h100, count: 1}}}
      jobs:
        v1.mfu_s: {kind: fixed, gpus: 2, duration: 10 s}
      sweep:
        cases:
          held: {}
          reduced: {jobs: {v1.mfu_s: {kind: collective, op: all-reduce, size: 1 MB, gpus: 2}}}""")
    printed = clustersim("sweep", "names.yaml", "-o", "whole.h5").stdout
    for shard in "01":
        clustersim("sweep", "names.yaml", "--shard", f"{shard}/2", "-o", f"{shard}.h5")
    assert clustersim("merge", "0.h5", "1.h5", "-o", "merged.h5").stdout == printed
    assert clustersim("show", "merged.h5").stdout == printed and "bus bandwidth" in printed and "GB/s" in printed
    assert (tmp_path / "merged.h5").read_bytes() == (tmp_path / "whole.h5").read_bytes()
    job = 'jobs."v1.mfu_s".'
    expected = {job + "gpus": "1", job + "cost": "1", job + "progress": "1", job + "time_s": "s",
                job + "bus_bandwidth_bytes_per_s": "B/s", "cluster.node_groups.rack_w.count": "1",
                "site.groups.rack_w.racks": "1", "site.groups.rack_w.rack_power_w": "W"}
    with h5py.File(tmp_path / "whole.h5") as file:
        assert {name: file["points"][name].attrs["units"] for name in expected} == expected


def test_a_point_that_is_invalid_or_does_not_fit_is_a_row(clustersim, study):
    result = clustersim.json("sweep", study("""
      cases:
        negative: {jobs.hold.gpus: -1}
        too-many: {jobs.hold.gpus: 17}
        too-big: {jobs.hold: {kind: training, model: llama-3.1-405b, gpus: 8, seq_len: 128, global_batch: 8, steps: 1}}
        fine: {}"""))
    assert column(result, "status") == ["invalid"] * 3 + ["ok"]
    assert column(result, "makespan_s") == [None] * 3 + [10]
    for reason, word in zip(column(result, "reason"), ["-1", "17", "GB"]):
        assert word in reason


@pytest.mark.parametrize("sweep, message", [
    ("{grid: {jobs.hold.gpu: [1, 2]}}", "gpus"),
    ("{cases: {a: {}, b: {cluster.fabric.oversubscripton: 2}}}", "oversubscription"),
    ("{grid: {jobs.hodl.gpus: [1, 2]}}", "hodl"),
    ("{grid: {jobs.hold.gpus: []}}", "list of values"),
    ("{grid: {jobs.hold.gpus: {from: 1, to: 4}}}", "step"),
    ("{grid: {jobs.hold.gpus: {from: 1, to: 1e9, step: 1}}}", "1,000,000"),
    ("{gird: {jobs.hold.gpus: [1]}}", "grid"),
])
def test_a_wrong_sweep_is_refused_before_anything_runs(clustersim, study, tmp_path, sweep, message):
    error = clustersim("sweep", study(sweep), "-o", "out.h5", "--traces", "traces", status=2).stderr
    assert error.startswith("study.yaml:2:") and message in error.splitlines()[0]
    assert sorted(os.listdir(tmp_path)) == ["small.yaml", "study.yaml"]


def test_the_table_names_a_job_that_did_not_finish_or_misses_its_slo(clustersim):
    rows = clustersim("sweep", "-", input="""
      cluster: {nodes: {compute: {server: dgx-h100, count: 1}}}
      simulation: {until: 1 min}
      jobs:
        hold: {kind: fixed, gpus: 1, duration: 1 s}
        chat: {kind: serving, model: llama-3.1-8b, replicas: 1, slo: {ttft: 10 s},
               requests: {count: 5, arrival: {kind: at-once}, input_tokens: 100, output_tokens: 5}}
      sweep: {cases: {fine: {}, long: {jobs.hold.duration: 1 h}, strict: {jobs.chat.slo.ttft: 1 us}}}""").stdout
    tables = rows.split("\n\n")[1:]
    assert [table.splitlines()[0] for table in tables] == ["Job chat", "Job hold", "The whole run"]
    for table in tables:
        fine, long, strict = (line for line in table.splitlines() if line.split()[:1] in (["0"], ["1"], ["2"]))
        assert ":" not in fine and long.endswith("hold: still running") and strict.endswith("chat: misses its SLO")


def test_threads_and_shards_do_not_change_a_byte(clustersim, queue, tmp_path):
    clustersim("sweep", queue, "-j", 1, "-o", "one.h5")
    clustersim("sweep", queue, "-j", 5, "-o", "five.h5")
    for shards in (5, 13):  # of 12 runs, so one shard is empty
        for i in range(shards):
            clustersim("sweep", queue, "--shard", f"{i}/{shards}", "-o", f"{i}.h5")
        clustersim("merge", *(f"{i}.h5" for i in reversed(range(shards))), "-o", f"merged-{shards}.h5")
    assert len({(tmp_path / f"{name}.h5").read_bytes() for name in ("one", "five", "merged-5", "merged-13")}) == 1


def test_merge_names_missing_doubled_and_foreign_shards(clustersim, queue, tmp_path):
    clustersim("sweep", queue, "--shard", "0/4", "-o", "a.h5")
    clustersim("sweep", queue, "--shard", "2/4", "-o", "b.h5")
    clustersim("sweep", queue, "--shard", "1/4", "--seed", 9, "-o", "foreign.h5")
    error = clustersim("merge", "foreign.h5", "a.h5", "b.h5", "a.h5", "-o", "out.h5", status=2).stderr
    assert "'foreign.h5' is of another sweep" in error
    assert "both shard 0/4" in error
    assert "Missing shards: 1/4, 3/4." in error
    assert not (tmp_path / "out.h5").exists()
    assert "from 0" in clustersim("sweep", queue, "--shard", "4/4", status=2).stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_resumes_with_the_runs_that_were_done(clustersim, queue, tmp_path, how):
    command = ("sweep", queue, "--set", "jobs.many.count=4000", "-j", 1, "--traces", "traces", "-o", "out.h5")
    journal = tmp_path / "out.h5.partial"
    with clustersim.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        while process.poll() is None and not (journal.exists() and journal.read_text().count("\n") > 2):
            time.sleep(0.001)
        process.send_signal(how)
    assert process.returncode == -how and not (tmp_path / "out.h5").exists()
    with journal.open("a") as file:
        file.write('{"makespan_s":1')  # as if it died in mid-line

    assert "has changed" in clustersim(*command, "--set", "jobs.many.count=4001", status=2).stderr
    (tmp_path / "traces/point-0-0.h5").unlink()
    assert "Resuming" in clustersim(*command).stderr
    assert len(os.listdir(tmp_path / "traces")) == 11, "the first run was done again, or a temporary file is left"
    assert not journal.exists()
    clustersim(*command[:4], "-o", "whole.h5")
    assert (tmp_path / "out.h5").read_bytes() == (tmp_path / "whole.h5").read_bytes()
