"""Input, checkpoints and loading against closed forms, on the textbook machine."""

import json
import math

import pytest
from pytest import approx

GB = 1e9
PCIE = 16 * 16e9 / 8 * 128 / 130  # 16 lanes of generation 4
SERVER = {
    "gpu": {"memory": "80 GB", "memory_bandwidth": "1000 TB/s", "flops": {"bf16": "1 TFLOP/s"}},
    "gpus": 2, "interconnect": "nvswitch", "nics": {"count": 1, "rate": "80 Gb/s"}, "memory": "1 TB",
    "cpu": {"cores": 8, "memory_bandwidth": "1000 GB/s"}, "pcie": {"generation": 4, "switches": 1},
    "storage": {"bandwidth": "4 GB/s", "write_bandwidth": "1 GB/s", "capacity": "2 TB"},
}
JOB = {"kind": "training", "gpus": 4, "seq_len": 1024, "global_batch": 40, "steps": 100, "zero": 0,
       "model": {"layers": 8, "hidden": 1024, "ffn": 4096, "heads": 16, "vocab": 1024}}


@pytest.fixture
def run(clustersim):
    def simulate(*sets, jobs=None, status=0, **keys):
        text = json.dumps({
            "cluster": {"nodes": {"all": {"server": SERVER, "count": 4}},
                        "storage": {"bandwidth": "5 GB/s", "write_bandwidth": "2 GB/s"}},
            "simulation": {"calibration": "none"},
            "jobs": {name: {**JOB, **own} for name, own in (jobs or {"a": keys}).items()},
        })
        flags = [word for one in sets for word in ("--set", one.replace("server.", "cluster.nodes.all.server."))]
        if status:
            return clustersim("run", "-", *flags, input=text, status=status).stderr
        results = clustersim.json("run", "-", *flags, input=text)["jobs"]
        return results if jobs else results["a"]
    return simulate


FAST = "cluster.storage.bandwidth=1 TB/s"


@pytest.mark.parametrize(
    "keys, sets, seconds",
    [
        ({"sample_size": "10 GB"}, [], 400 / 5),
        ({"sample_size": "10 GB", "cached": "75%"}, [], 100 / 5),
        ({"sample_size": "10 GB", "from": "local"}, [], 200 / 4),
        ({"sample_size": "50 GB", "from": "memory"}, [], 1000 * GB / PCIE),  # two GPUs share their switch's uplink
        ({"sample_size": "10 GB"}, [FAST, "cluster.storage.node_bandwidth=2 GB/s"], 200 / 2),
        ({"sample_size": "50 GB"}, [FAST], 1000 * GB / PCIE),
        ({"sample_size": "10 GB"}, [FAST, "server.cpu.memory_bandwidth=8 GB/s"], 2 * 200 / 8),
        ({"cpu_time": "20 s"}, [], 20 * 20 / 8),
        ({"cpu_time": "20 s", "workers": 2}, [], 10 * 20 / 2),
        ({"cpu_time": "20 s", "workers": 64}, [], 20 * 20 / 8),
        ({"cpu_time": "1 s", "samples_per_file": 2, "workers": 5}, ["cluster.storage.latency=38 s"], 10 * 20 / 5),
        ({"cpu_time": "1 s", "decoded_size": "20 GB"}, [], 400 * GB / PCIE),
    ],
)
def test_the_slowest_stage_of_the_input_sets_the_step(run, keys, sets, seconds):
    unfed, job = run(), run(*sets, input=keys)
    assert job["step_time_s"] == approx(seconds, rel=1e-6)
    assert job["breakdown_s"]["input"] == approx(seconds - unfed["step_time_s"], rel=1e-3)
    assert sum(job["breakdown_s"].values()) == approx(seconds, rel=1e-6)


def test_input_that_keeps_up_costs_nothing_unless_it_is_not_prefetched(run):
    keys = {"sample_size": "100 MB", "cpu_time": "0.4 s"}
    step = run()["step_time_s"]
    assert run(input=keys)["breakdown_s"]["input"] == 0
    stall = run(input={**keys, "prefetch": False})["step_time_s"] - step
    assert stall == approx(4 / 5 + 20 * 0.4 / 8 + 2 * GB / PCIE, rel=1e-6)


def test_a_stall_does_not_swallow_the_bubble(run):
    unfed, job = run(parallel={"pipeline": 4}), run(parallel={"pipeline": 4}, input={"cpu_time": "20 s"})
    assert job["step_time_s"] == approx(40 * 20 / 4)  # only the first stage's GPU has workers
    assert job["breakdown_s"]["bubble"] == approx(unfed["breakdown_s"]["bubble"], rel=1e-6)


@pytest.mark.parametrize(
    "key, read, rate", [("network=compute", 1000 * GB, 10 * GB), ("gpudirect=true", 500 * GB, PCIE)]
)
def test_reading_shares_a_nic_or_a_gpus_link_with_the_gradients(run, key, read, rate):
    job = run(FAST, f"cluster.storage.{key}", input={"sample_size": "50 GB"})
    ring = 2 * 3 / 4 * job["memory_bytes"]["gradients"]
    assert job["step_time_s"] == approx((read + ring) / rate, rel=1e-5)


def test_jobs_share_the_file_system(run):
    jobs = run(jobs={name: {"input": {"sample_size": "10 GB"}} for name in "ab"})
    assert [job["step_time_s"] for job in jobs.values()] == approx([800 / 5] * 2)


@pytest.mark.parametrize(
    "keys, stall, write",
    [
        ({}, 20 / 2, 20 / 2),
        ({"to": "local", "overhead": "3 s"}, 10 / 1 + 3, 10 / 1 + 3),
        ({"to": "memory"}, 10 * GB / PCIE, 10 * GB / PCIE),
        ({"async": True}, 10 * GB / PCIE, 10 * GB / PCIE + 20 / 2),
        ({"size": 0, "overhead": "7 s"}, 7, 7),
    ],
)
@pytest.mark.parametrize("fast_forward", ["true", "false"])
def test_checkpoints_hold_the_job_up(run, keys, stall, write, fast_forward):
    work = run()["end_s"]
    job = run(f"simulation.fast_forward={fast_forward}", checkpoint={"every_steps": 25, "size": "20 GB", **keys})
    assert [job["checkpoint"]["stall_s"], job["checkpoint"]["write_s"]] == approx([stall, write])
    assert [job["end_s"], job["time_to_train_s"]] == approx([work + 3 * stall] * 2, rel=1e-7)
    assert job["goodput"] == approx(work / job["end_s"])


def test_a_background_write_holds_up_the_next_checkpoint(run):
    step = run()["step_time_s"]
    job = run(checkpoint={"every_steps": 1, "size": "200 GB", "async": True}, steps=5)
    assert job["end_s"] == approx(2 * step + 4 * 100 * GB / PCIE + 3 * 200 / 2, rel=1e-7)


def test_a_checkpoint_has_14_bytes_a_parameter_and_comes_after_whole_steps(run):
    job = run(checkpoint={"interval": "2 min"})
    assert job["checkpoint"]["size_bytes"] == 14 * job["parameters"]
    assert job["checkpoint"]["every_steps"] == round(120 / job["step_time_s"])


def test_a_checkpoint_of_adapters_holds_only_those(run):
    job = run(checkpoint={"every_steps": 10}, finetune="lora", lora_rank=4)
    assert 0 < job["checkpoint"]["size_bytes"] < 0.01 * 14 * job["parameters"]


def test_checkpoints_that_coincide_share_the_file_system(run):
    jobs = run(jobs={name: {"checkpoint": {"every_steps": 50, "size": "20 GB"}} for name in "ab"})
    assert [job["checkpoint"]["stall_s"] for job in jobs.values()] == approx([40 / 2] * 2)


def test_loading_slows_a_job_that_was_being_skipped(run):
    jobs = run(jobs={"a": {"input": {"sample_size": "10 GB"}}, "b": {"load_from": "shared", "submit": "1000 s"}})
    weights = 2 * jobs["b"]["parameters"]
    assert jobs["b"]["load_s"] == approx(weights / 2.5e9, rel=1e-6)
    assert jobs["a"]["end_s"] - 100 * 400 / 5 == approx(weights / 5e9, rel=1e-4)


def test_skipping_agrees_when_background_writes_contend_with_the_steps(run):
    sets = ["cluster.storage.network=compute", "cluster.storage.write_bandwidth=1 TB/s", "server.nics.rate=1 Gb/s"]
    job = {"checkpoint": {"every_steps": 30, "size": "10 GB", "async": True}}
    skipped, simulated = (run(*sets, f"simulation.fast_forward={on}", **job) for on in ("true", "false"))
    assert skipped["end_s"] == approx(simulated["end_s"], rel=1e-3)
    assert skipped["step_time_s"] > 1.01 * run(*sets)["step_time_s"]


def test_skipping_agrees_when_a_job_with_jitter_takes_checkpoints(run):
    job = {"checkpoint": {"every_steps": 20}, "jitter": "5%", "steps": 2000}
    skipped, simulated = (run(f"simulation.fast_forward={on}", **job) for on in ("true", "false"))
    assert skipped["end_s"] == approx(simulated["end_s"], rel=3 * 0.05 / math.sqrt(48))
    assert skipped["end_s"] != simulated["end_s"]


@pytest.mark.parametrize(
    "keys, into_the_write, steps_kept",
    [({}, 11, 50), ({}, 9, 25), ({"async": True}, 11, 50), ({"async": True}, 9, 25)],
)
def test_a_restart_goes_on_from_the_last_checkpoint_that_was_written(run, keys, into_the_write, steps_kept):
    step = run()["step_time_s"]
    stall = 10 * GB / PCIE if keys else 20 / 2
    failure = 50 * step + stall + into_the_write
    job = run(f"failures={{restart: 60 s, events: [{{at: {failure} s, node: 0}}]}}",
              checkpoint={"every_steps": 25, "size": "20 GB", **keys})
    rest = (100 - steps_kept) * step + (75 - steps_kept) / 25 * stall
    assert job["load_s"] == approx(20 / 5)
    assert job["end_s"] == approx(failure + 60 + 20 / 5 + rest)
    assert job["steps_done"] == 100
    assert job["goodput"] == approx(100 * step / job["end_s"])


def test_the_automatic_interval_is_close_to_youngs(run):
    job = run("failures.node.mtbf=200 d", checkpoint={"size": "20 GB"})
    assert job["checkpoint"]["interval_s"] == approx(math.sqrt(2 * 10 * 100 * 86400), rel=2e-3)


def test_each_replica_of_a_service_loads_its_weights(clustersim):
    text = json.dumps({
        "cluster": {"nodes": {"all": {"server": "dgx-h100"}}, "storage": {"bandwidth": "2 GB/s"}},
        "simulation": {"calibration": "none"},
        "jobs": {"a": {"kind": "serving", "model": "llama-3.1-8b", "replicas": 4, "load_from": "shared", "requests": {
            "count": 1, "arrival": {"kind": "at-once"}, "input_tokens": 10, "output_tokens": 10}}},
    })
    job = clustersim.json("run", "-", input=text)["jobs"]["a"]
    assert job["load_s"] == approx(4 * 2 * 8.03 / 2, rel=1e-3)
    assert 0 < job["end_s"] - job["load_s"] < 1
    cut_short = clustersim.json("run", "-", "--set", "jobs.a.time_limit=5 s", input=text)["jobs"]["a"]
    assert (cut_short["load_s"], cut_short["completed"]) == (5, 0)


@pytest.mark.parametrize(
    "keys, sets, message",
    [
        ({"input": {"from": "shared"}}, ["cluster.storage=null"], "no shared file system"),
        ({"load_from": "local"}, ["server.storage.bandwidth=0"], "has no drives"),
        ({"input": {"cpu_time": "1 ms"}}, ["server.cpu.cores=0"], "cores of node0 are not known"),
        ({"checkpoint": {"size": "5 TB", "to": "local"}}, [], "takes 2.5 TB of node0's storage"),
        ({"checkpoint": {"size": "5 TB", "async": True}}, [], "of node0's memory"),
        ({"checkpoint": {"size": "5 TB"}}, ["cluster.storage.capacity=1 TB"], "of the file system"),
        ({"checkpoint": {"interval": "1 h", "every_steps": 5}}, [], "every_steps"),
    ],
)
def test_says_what_is_missing(run, keys, sets, message):
    assert message in run(*sets, status=2, **keys)


@pytest.mark.parametrize("name, job, stage", [("cpu", "train", "prepare_s"), ("storage", "vision", "read_s")])
def test_the_examples_are_bound_as_they_say(clustersim, root, name, job, stage):
    job = clustersim.json("run", root / "scenarios" / "examples" / f"{name}-bound-input.yaml")["jobs"][job]
    assert job["breakdown_s"]["input"] > 0.1 * job["step_time_s"]
    assert math.isclose(job["step_time_s"], job["input"][stage], rel_tol=0.01)
