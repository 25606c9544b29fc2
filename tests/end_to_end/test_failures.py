"""Failures and restarts, against cases worked on paper and Daly's model."""

import json
import math

import h5py
import pytest
from pytest import approx

HOLD = {"kind": "fixed", "gpus": 16, "duration": "1000 s", "checkpoint": {"interval": "100 s", "overhead": "10 s"}}


@pytest.fixture
def run(clustersim):
    def run(nodes, job, failures, fabric=None, options=(), **keys):
        cluster = {"nodes": {"compute": {"server": "dgx-h100", "count": nodes}}, "fabric": fabric or {}}
        scenario = {"cluster": cluster, "jobs": {"job": job}, "failures": failures, **keys}
        summary = clustersim.json("run", "-", *options, input=json.dumps(scenario))
        assert sum(summary["cluster"]["gpu_time"].values()) == approx(1, abs=1e-9)
        return {**summary, **summary["jobs"]["job"]}
    return run


def gpu_seconds(summary):
    whole = summary["cluster"]["gpus"] * summary["makespan_s"]
    return {part: share * whole for part, share in summary["cluster"]["gpu_time"].items() if share}


@pytest.mark.parametrize("what, down", [({"gpu": 3}, 1), ({"node": 1}, 8), ({"link": {"from": "node0/nic2"}}, 1)])
def test_a_failure_on_paper(run, what, down):
    # Saved at 220 s, hit at 325 s while saving again, repaired at 525 s, and at work from 555 s with 800 s left.
    done = run(2, HOLD, {"restart": "30 s", "events": [{"at": "325 s", "repair": "200 s", **what}]})
    assert done["end_s"] == 555 + 800 + 70
    assert done["interruptions"] == {"failures": 1, "preemptions": 0, "lost_s": 135, "requeued_s": 200, "mtbf_s": None}
    assert done["goodput"] == approx(1000 / 1425)
    assert gpu_seconds(done) == approx({"computing": 16000, "checkpoint": 16 * 90, "lost_to_failure": 16 * 135,
                                        "down": down * 200, "idle_with_jobs_waiting": (16 - down) * 200})


def test_a_spare_saves_the_wait_for_repair(run):
    done = run("auto", HOLD, {"restart": "30 s", "spares": 1, "events": [{"at": "325 s", "node": 0}]})
    assert (done["cluster"]["nodes"], done["end_s"]) == (3, 355 + 870)
    assert gpu_seconds(done)["spare"] == approx(8 * 325)


def test_a_job_that_ends_as_its_gpu_fails_is_complete(run):
    assert run(2, HOLD, {"events": [{"at": "1090 s", "gpu": 0}]})["status"] == "completed"


def test_a_job_without_working_gpus_is_reported(run):
    done = run(2, HOLD, {"events": [{"at": "250 s", "gpu": 0}]})
    assert (done["status"], done["progress"], done["end_s"]) == ("waiting", 0.2, None)
    assert "never repaired" in done["warnings"][0]


def test_a_job_that_never_gets_anywhere_is_given_up(run):
    done = run(2, {**HOLD, "checkpoint": None}, {"node": {"mtbf": "10 s", "repair": "1 s"}, "give_up_after": 7})
    assert (done["status"], done["interruptions"]["failures"]) == ("failed", 7)


@pytest.mark.parametrize("law", [{"gpu": "160 h"}, {"node": "20 h"}, {"gpu": "320 h", "link": "320 h"}])
def test_waste_is_dalys(run, law):
    mtbf, restart, overhead, interval, work = 36000, 1800, 600, 7200, 7200 * 40000
    job = {**HOLD, "duration": f"{work} s", "checkpoint": {"interval": f"{interval} s", "overhead": f"{overhead} s"}}
    done = run(2, job, {"restart": f"{restart} s", **{part: {"mtbf": each, "repair": 0} for part, each in law.items()}})
    expected = mtbf * math.exp(restart / mtbf) * math.expm1((interval + overhead) / mtbf) * work / interval
    assert done["interruptions"]["mtbf_s"] == approx(mtbf)
    assert done["interruptions"]["failures"] == approx(expected / mtbf, rel=0.035)  # three standard errors
    assert 1 - done["goodput"] == approx(1 - work / expected, rel=0.025)


def test_the_best_interval_beats_a_third_and_three_times_of_it(run):
    def with_interval(interval):
        job = {**HOLD, "duration": "300 d", "checkpoint": {"interval": interval, "overhead": "60 s"}}
        return run(2, job, {"node": {"mtbf": "6.2 h", "repair": 0}, "restart": 0})

    best = with_interval("auto")
    interval = best["checkpoint"]["interval_s"]
    assert interval == approx(min(range(600, 2000), key=lambda t: math.expm1((t + 60) / 11160) / t), abs=1)
    assert best["goodput"] > max(with_interval(f"{interval * factor} s")["goodput"] for factor in (1 / 3, 3)) + 0.03


def test_idle_hardware_is_down_for_its_share_of_the_time(run):
    law = {"mtbf": "9 h", "repair": {"exponential": "1 h"}}
    done = run(16, {**HOLD, "submit": "101 d"}, {"node": law}, simulation={"until": "100 d"})
    assert done["cluster"]["gpu_time"]["down"] == approx(0.1, rel=0.07)


ACROSS = {"kind": "collective", "op": "send-recv", "size": "1 GB", "gpus": 2, "repeat": 100,
          "placement": {"node_ids": [0, 1]}}
THIN = {"nodes_per_leaf": 1, "uplinks": {"count": 4, "rate": "1 GB/s"}}


def test_a_failed_uplink_slows_traffic_until_it_is_repaired(run):
    events = [{"at": "5 s", "link": {"from": "leaf0", "to": "spine0", "cables": 1}, "repair": "10 s"}]
    done = run(2, ACROSS, {"events": events}, THIN, simulation={"calibration": "none"})
    assert done["end_s"] == approx(25 + 10 / 4, rel=0.01)
    assert done["interruptions"]["failures"] == 0


def test_a_failed_leaf_takes_its_gpus_down(run):
    events = [{"at": "5 s", "link": {"from": "leaf1"}, "repair": "10 s"}]
    done = run(2, ACROSS, {"events": events, "restart": 0}, THIN, simulation={"calibration": "none"})
    assert done["end_s"] == approx(15 + 25)
    assert gpu_seconds(done)["down"] == approx(80)


def wired(leaves, **cables):
    """Node n is on the switch `leaves[n]`, and `ab=4` is a cable of 4 GB/s between the switches a and b."""
    links = [{"from": f"node{node}", "to": leaf} for node, leaf in enumerate(leaves)]
    links += [{"from": a, "to": b, "rate": f"{rate} GB/s"} for (a, b), rate in cables.items()]
    return {"kind": "custom", "switches": sorted(set("".join(cables))), "links": links}


def outage(at, repair, *ends):
    return {"at": f"{at} s", "repair": f"{repair} s", "link": dict(zip(["from", "to"], ends))}


@pytest.mark.parametrize("routing", ["adaptive", "ecmp"])
def test_traffic_takes_a_detour_around_a_failed_cable(run, tmp_path, routing):
    # 20 GB go straight by 5 s, 10 GB through c by 15 s, and the other 70 GB straight again.
    ring = {**wired("abc", ab=4, ac=1, cb=1), "routing": routing}
    done = run(3, ACROSS, {"events": [outage(5, 10, "a", "b")]}, ring, ["-o", tmp_path / "t.h5"],
               simulation={"calibration": "none"})
    assert done["end_s"] == approx(15 + 70 / 4)
    with h5py.File(tmp_path / "t.h5") as trace:
        links = zip(trace["links/capacity_bytes_per_s"], trace["links/bytes"])
        carried = sorted(sent for capacity, sent in links if capacity <= 4e9)
    assert carried == approx([10e9] * 4 + [90e9] * 2, abs=1e9)  # the message under way counts where it ends


def test_a_detour_is_found_again_when_it_fails_too(run):
    # From 5 s through c and d at 2 GB/s, from 10 s through d alone, and from 15 s straight again.
    events = [outage(5, 10, "a", "b"), outage(10, 50, "c", "b")]
    done = run(4, ACROSS, {"events": events}, wired("abcd", ab=4, ac=1, cb=1, ad=1, db=1),
               simulation={"calibration": "none"})
    assert done["end_s"] == approx(15 + (100 - 20 - 10 - 5) / 4)


def test_the_other_spines_take_a_failed_spines_traffic(run):
    done = run(2, ACROSS, {"events": [outage(5, 10, "s")]}, wired("ab", at=1, bt=1, **{"as": 3, "bs": 3}),
               simulation={"calibration": "none"})
    assert done["end_s"] == approx(15 + 70 / 4)


def test_the_smaller_part_of_a_split_fabric_is_down(run):
    chain = wired("abcde", ab=4, bc=4, cd=4, de=4)
    done = run(5, ACROSS, {"events": [outage(5, 10, "c", "d")]}, chain, simulation={"calibration": "none"})
    assert (done["end_s"], gpu_seconds(done)["down"]) == approx((25, 2 * 8 * 10))


def test_a_failed_spine_costs_ecmp_its_share_of_a_pods_uplinks(run):
    # A pod of 8-port switches has 16 uplinks on four spines, so no transfer can take more than 4/3 as long.
    job = {"kind": "collective", "op": "all-to-all", "size": "1 GB", "gpus": 64}
    fabric = {"switch_ports": 8, "routing": "ecmp"}
    whole, hit = (run(8, job, {"events": events}, fabric)["end_s"] for events in ([], [outage(0, 100, "spine0")]))
    assert whole < hit <= whole * 4 / 3


def test_a_job_that_restarts_elsewhere_goes_at_the_pace_of_its_new_gpus(run):
    job = {"kind": "training", "model": "llama-3.1-8b", "gpus": 32, "parallel": {"tensor": 8, "pipeline": 2},
           "seq_len": 4096, "global_batch": 8, "steps": 100}
    fabric = {"nodes_per_leaf": 2, "uplinks": {"count": 1, "rate": "10 GB/s"}}
    events = [{"at": "5 s", "node": 0, "repair": "1 s"}, {"at": "10 s", "node": 3}, {"at": "15 s", "node": 4}]
    moved = run(6, job, {"restart": 0, "events": events}, fabric)
    there, first = (run(6, {**job, "placement": {"node_ids": nodes}}, {}, fabric)
                    for nodes in ([0, 1, 2, 5], [0, 1, 2, 3]))
    assert moved["interruptions"]["failures"] == 3
    for key in ["step_time_s", "scaling_efficiency"]:
        assert moved[key] == approx(there[key], rel=1e-9) and moved[key] != approx(first[key], rel=0.01)


def test_lost_steps_are_not_done(run):
    job = {"kind": "training", "model": "llama-3.1-8b", "gpus": 8, "seq_len": 2048, "global_batch": 8, "steps": 1000}
    done = run(1, job, {"events": [{"at": "10 s", "gpu": 0}]})
    assert (done["steps_done"], done["progress"]) == (0, 0)


def test_a_service_goes_on_without_a_failed_gpu(run):
    requests = {"duration": "60 s", "arrival": {"kind": "poisson", "rate": "2 /s"},
                "input_tokens": 100, "output_tokens": 20}
    service = {"kind": "serving", "model": "llama-3.1-8b", "replicas": 2, "requests": requests}
    done = run(1, service, {"events": [{"at": "10 s", "gpu": 1, "repair": "20 s"}]})
    assert (done["status"], done["interruptions"]["failures"]) == ("completed", 0)
    assert done["completed"] == run(1, service, {})["completed"]
    assert gpu_seconds(done)["down"] == approx(20)


def test_a_service_that_loses_every_replica_reports_what_it_served(run):
    requests = {"count": 60, "arrival": {"kind": "gamma", "rate": "1 /s", "cv": 0},
                "input_tokens": 100, "output_tokens": 20}
    service = {"kind": "serving", "model": "llama-3.1-8b", "requests": requests}
    done = run(1, service, {"events": [{"at": "10.5 s", "node": 0}]})
    assert (done["status"], done["completed"]) == ("running", 10)
    assert any("never repaired" in warning for warning in done["warnings"])


def test_the_time_to_train_counts_failures(run):
    train = {"kind": "training", "model": "llama-3.2-1b", "gpus": 8, "seq_len": 2048, "global_batch": 64, "steps": 1000}
    unharmed = run(1, train, {})
    done = run(1, train, {"restart": "30 s", "events": [{"at": "100 s", "gpu": 0, "repair": "200 s"}]})
    assert done["time_to_train_s"] == approx(100 + 200 + 30 + unharmed["time_to_train_s"])


@pytest.mark.parametrize("failures, words", [
    ("{events: [{at: 1 s, gpu: 16}]}", "there is no GPU 16"),
    ("{events: [{at: 1 s, node: 2}]}", "there is no node 2"),
    ("{events: [{at: 1 s}]}", "gpu"),
    ("{events: [{at: 1 s, link: {from: leaf9}}]}", "there is no device 'leaf9'"),
    ("{events: [{at: 1 s, link: {from: node0/gpu0}}]}", "has no cable of the fabric"),
    ("{spares: 2}", "it has only 2"),
])
def test_impossible_failures_are_refused(clustersim, small, failures, words):
    assert words in clustersim("check", small, "--set", f"failures={failures}", status=2).stderr
