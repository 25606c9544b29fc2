"""The queue and placement, against schedules worked on paper, textbook algorithms and queueing theory."""

import json
import math
import random
from collections import defaultdict

import h5py
import pytest
from pytest import approx


def fixed(gpus, seconds, submit=0, limit=None, **keys):
    limits = {"time_limit": f"{limit} s"} if limit else {}
    return {"kind": "fixed", "gpus": gpus, "duration": f"{seconds} s", "submit": f"{submit} s", **limits, **keys}


def servers(count, server="dgx-h100", **keys):
    return {"nodes": {"compute": {"server": server, "count": count, **keys}}}


@pytest.fixture
def run(clustersim):
    def run(cluster, jobs, *options, **keys):
        cluster = servers(cluster) if isinstance(cluster, int) else cluster
        summary = clustersim.json("run", "-", *options, input=json.dumps({"cluster": cluster, "jobs": jobs, **keys}))
        assert sum(summary["cluster"]["gpu_time"].values()) == approx(1, abs=1e-9)
        return summary
    return run


@pytest.fixture
def starts(run):
    return lambda *arguments, **keys: [job["start_s"] for job in run(*arguments, **keys)["jobs"].values()]


@pytest.fixture
def table(tmp_path):
    def table(name):
        with h5py.File(tmp_path / "t.h5") as trace:
            return [dict(zip(trace[name], row)) for row in zip(*(column[:] for column in trace[name].values()))]
    return table


@pytest.fixture
def nodes_of_last(run, table):
    def nodes_of_last(cluster, jobs, per_node=8):
        run(cluster, jobs, "-o", "t.h5")
        return sorted({row["gpu"] // per_node for row in table("placements") if row["job"] == len(jobs) - 1})
    return nodes_of_last


# On four nodes. `d` fits at once, and delays `c` but not `b`; `e` delays nobody.
PAPER = {"a": fixed(24, 100), "b": fixed(16, 100, 1), "c": fixed(32, 50, 2), "d": fixed(8, 300, 3),
         "e": fixed(8, 20, 4)}


@pytest.mark.parametrize("policy, expected", [
    ("fifo", [0, 100, 200, 250, 250]),
    ("shortest-first", [0, 150, 100, 150, 4]),
    ("easy-backfill", [0, 100, 303, 3, 100]),
    ("conservative-backfill", [0, 100, 200, 250, 4]),
])
def test_a_schedule_on_paper(starts, policy, expected):
    assert starts(4, PAPER, scheduler={"policy": policy}) == expected


@pytest.mark.parametrize("policy", ["easy-backfill", "conservative-backfill"])
@pytest.mark.parametrize("limit, start", [(98, 2), (98.000000001, 60)])
def test_backfill_plans_on_limits_to_the_nanosecond(starts, policy, limit, start):
    jobs = {"a": fixed(4, 50, limit=100), "head": fixed(8, 10, 1), "small": fixed(4, 5, 2, limit=limit)}
    assert starts(1, jobs, scheduler={"policy": policy}) == [0, 50, start]


@pytest.mark.parametrize("policy", ["easy-backfill", "conservative-backfill"])
def test_backfill_protects_a_whole_node_and_not_a_count(starts, policy):
    # At 100 s there would be 8 GPUs free beside `long`, but on two nodes.
    jobs = {"a": fixed(4, 100), "b": fixed(6, 1000), "head": fixed(8, 10, 1), "long": fixed(2, 500, 2),
            "longer": fixed(3, 500, 3)}
    assert starts(2, jobs, scheduler={"policy": policy}) == [0, 0, 100, 2, 110]


def test_backfill_looks_only_so_deep(starts):
    jobs = {"a": fixed(4, 100), "b": fixed(8, 10, 1), "c": fixed(8, 10, 2), "d": fixed(1, 1, 3)}
    assert starts(1, jobs, scheduler={"policy": "easy-backfill", "backfill_depth": 3})[3] == 3
    assert starts(1, jobs, scheduler={"policy": "easy-backfill", "backfill_depth": 2})[3] == 120


def textbook_backfill(jobs, size, protected):
    """Start times of (submit, width, run, limit) on `size` like processors, by counting alone."""
    start = {}
    now = -1
    while len(start) < len(jobs):
        now = min(t for t in [job[0] for job in jobs] + [start[i] + jobs[i][2] for i in start] if t > now)
        busy = [(start[i], start[i] + jobs[i][3], jobs[i][1]) for i in start if start[i] + jobs[i][2] > now]
        promised = 0
        for i, (submit, width, _, limit) in enumerate(jobs):
            if i in start or submit > now:
                continue

            def fits(at):
                moments = [at] + [begin for begin, _, _ in busy if at < begin < at + limit]
                return all(width + sum(w for begin, end, w in busy if begin <= t < end) <= size for t in moments)

            if fits(now):
                start[i] = now
                busy.append((now, now + limit, width))
            elif promised < protected:
                promised += 1
                at = min(end for _, end, _ in busy if fits(end))
                busy.append((at, at + limit, width))
    return [start[i] for i in range(len(jobs))]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("policy, protected, nodes", [
    ("easy-backfill", 1, 1), ("easy-backfill", 1, 8), ("conservative-backfill", math.inf, 1)])
def test_backfill_is_the_textbook_algorithm(starts, seed, policy, protected, nodes):
    draw = random.Random(seed)
    runs = [draw.randint(1, 400) for _ in range(50)]
    submits = sorted(draw.randint(0, 4000) for _ in runs)
    jobs = [(at, draw.choice([1, 1, 2, 3, 4, 6, 8]), run, run * draw.randint(1, 1 + seed % 3))
            for at, run in zip(submits, runs)]
    named = {f"j{i}": fixed(width * nodes, run, at, limit) for i, (at, width, run, limit) in enumerate(jobs)}
    assert starts(nodes, named, scheduler={"policy": policy}) == textbook_backfill(jobs, 8, protected)


def random_jobs(seed, **keys):
    draw = random.Random(seed)
    return {f"j{i}": fixed(draw.choice([1, 2, 3, 4, 8, 12, 16, 24]), draw.randint(1, 300), i * 12, **keys)
            for i in range(40)}


@pytest.mark.parametrize("placement", ["pack", "spread", "random", "topology-aware"])
def test_later_jobs_never_delay_earlier_ones_under_conservative_backfill(starts, placement):
    jobs = random_jobs(1, placement={"policy": placement})
    scheduler = {"policy": "conservative-backfill"}
    together = starts(4, jobs, scheduler=scheduler)
    assert together != sorted(together)
    for count in range(4, 40, 5):
        alone = starts(4, dict(list(jobs.items())[:count]), scheduler=scheduler)
        assert together[:count] == alone


@pytest.mark.parametrize("policy", ["fifo", "shortest-first", "easy-backfill", "conservative-backfill"])
def test_no_gpu_is_held_twice_or_while_down_and_all_work_is_done(run, table, policy):
    jobs = random_jobs(2, checkpoint={"interval": "30 s", "overhead": "1 s"})
    for i, job in enumerate(jobs.values()):
        job.update(priority=i % 3, user=f"u{i % 4}",
                   placement={"policy": ["pack", "spread", "topology-aware"][i % 5 % 3]})
    summary = run(5, jobs, "-o", "t.h5",
                  scheduler={"policy": policy, "preemption": True, "fair_share": {}, "default_quota": 24},
                  failures={"node": {"mtbf": "1000 s", "repair": "60 s"}, "restart": "5 s", "spares": 1})
    assert {job["status"] for job in summary["jobs"].values()} == {"completed"}
    assert summary["cluster"]["queue"]["preemptions"] > 0 < summary["cluster"]["failures"]["interruptions"]
    spans = defaultdict(list)
    for row in table("placements"):
        spans[row["gpu"]].append((row["start_s"], row["end_s"]))
    for row in table("failures"):
        for gpu in range(8):
            spans[8 * row["node"] + gpu].append((row["start_s"], row["end_s"]))
    for held in map(sorted, spans.values()):
        assert all(before[1] <= after[0] for before, after in zip(held, held[1:]))
    work = sum(job["gpus"] * float(job["duration"].split()[0]) for job in jobs.values())
    assert summary["cluster"]["gpu_time"]["computing"] * 40 * summary["makespan_s"] == approx(work)


@pytest.mark.parametrize("ageing, expected", [("10 s", [0, 100, 110]), ("30 s", [0, 110, 100])])
def test_a_wait_makes_up_for_priority(starts, ageing, expected):
    jobs = {"a": fixed(8, 100), "old": fixed(8, 10, 1), "urgent": fixed(8, 10, 50, priority=2)}
    assert starts(1, jobs, scheduler={"ageing": ageing}) == expected


def test_fair_share_divides_a_busy_cluster_by_shares(run):
    def backlog(user):
        return {"kind": "stream", "user": user, "count": 400, "arrival": {"kind": "at-once"},
                "mix": {"one": {"job": fixed(8, 10)}}}

    queue = run(1, {"a": backlog("ann"), "b": backlog("bob")}, simulation={"until": "4000 s"},
                scheduler={"fair_share": {"shares": {"ann": 3}}})["cluster"]["queue"]
    assert [user["gpu_time_s"] / 80 for user in queue["by_user"]] == approx([300, 100], abs=1)


@pytest.mark.parametrize("half_life, first", [("1 d", "bob"), ("10 s", "ann")])
def test_fair_share_forgets(run, half_life, first):
    jobs = {"long ago": fixed(8, 1000, user="ann"), "lately": fixed(8, 100, 1000, user="bob"),
            "ann": fixed(8, 1, 1050, user="ann"), "bob": fixed(8, 1, 1050, user="bob")}
    assert run(1, jobs, scheduler={"fair_share": {"half_life": half_life}})["jobs"][first]["start_s"] == 1100


def test_a_job_over_its_quota_holds_up_nobody(starts):
    jobs = {"a": fixed(4, 100, user="ann"), "b": fixed(8, 10, user="ann"), "c": fixed(8, 10, user="bob"),
            "d": fixed(4, 20, user="ann")}
    assert starts(4, jobs, scheduler={"quotas": {"ann": 8}}) == [0, 100, 0, 0]


def test_preemption_goes_back_to_the_last_checkpoint(run):
    jobs = {"low": fixed(8, 100, checkpoint={"interval": "30 s", "overhead": "2 s"}),
            "high": fixed(8, 10, 70, priority=1)}
    summary = run(1, jobs, scheduler={"preemption": True})
    low = summary["jobs"]["low"]
    # Saved at 32 s and 64 s. From 80 s it has 40 s of work left, with one checkpoint.
    assert (summary["jobs"]["high"]["start_s"], low["end_s"]) == (70, 122)
    assert low["interruptions"] == {"failures": 0, "preemptions": 1, "lost_s": 6, "requeued_s": 10, "mtbf_s": None}
    assert low["goodput"] == approx(100 / 122)
    parts = {part: share * 122 for part, share in summary["cluster"]["gpu_time"].items() if share}
    assert parts == approx({"computing": 110, "checkpoint": 6, "lost_to_preemption": 6})


def test_preemption_stops_only_the_jobs_in_the_way(run):
    jobs = {"keeper": fixed(6, 100, priority=5), "victim": fixed(8, 100, priority=1), "useless": fixed(2, 100),
            "high": fixed(8, 10, 10, priority=2), "too large": fixed(16, 10, 50, priority=2)}
    summary = run(2, jobs, scheduler={"preemption": True})
    assert [job["end_s"] for job in summary["jobs"].values()] == [100, 210, 100, 20, 110]
    assert [job["interruptions"]["preemptions"] for job in summary["jobs"].values()] == [0, 2, 0, 0, 0]


def test_fractions_share_a_gpu(run):
    one_gpu = servers(1, {"gpu": "h100-sxm", "gpus": 1, "interconnect": "pcie"})
    jobs = {"a": fixed(1, 10, gpu_fraction=0.5), "b": fixed(1, 30, gpu_fraction=0.25),
            "c": fixed(1, 10, gpu_fraction=0.5), "whole": fixed(1, 10)}
    summary = run(one_gpu, jobs)
    assert [job["start_s"] for job in summary["jobs"].values()] == [0, 0, 10, 30]
    assert summary["cluster"]["allocation"] == approx((5 + 7.5 + 5 + 10) / 40)
    late = {"a": jobs["a"], "whole": jobs["whole"], "long": fixed(1, 11, gpu_fraction=0.5),
            "short": fixed(1, 10, gpu_fraction=0.5)}
    assert [job["start_s"] for job in run(one_gpu, late, scheduler={"policy": "easy-backfill"})["jobs"].values()] == [
        0, 10, 20, 0]


def test_a_job_waits_for_its_mig_profile(run):
    cluster = servers(1, mig=["3g.40gb", "2g.20gb", "2g.20gb"])
    jobs = {name: fixed(gpus, 10, placement={"mig": mig})
            for name, gpus, mig in [("a", 8, "3g.40gb"), ("b", 16, "2g.20gb"), ("c", 1, "3g.40gb")]}
    summary = run(cluster, jobs)
    assert [job["start_s"] for job in summary["jobs"].values()] == [0, 0, 10]
    assert summary["cluster"]["allocation"] == approx((8 + 3 / 7) / 16)


def test_slices_in_no_mig_instance_are_idle(run):
    cluster = run(servers(1, mig=["3g.40gb", "3g.40gb"]), {"all": fixed(16, 10)})["cluster"]
    assert (cluster["gpu_time"]["idle"], cluster["queue"]["fragmentation"]) == approx((1 / 7, 1))


def test_a_gang_keeps_to_one_type_of_gpu(starts):
    cluster = {"nodes": {"old": {"server": "dgx-a100", "count": 2}, "new": {"server": "dgx-h100", "count": 2}}}
    jobs = {"a": fixed(8, 10), "b": fixed(8, 20, placement={"group": "new"}), "c": fixed(16, 10), "all": fixed(32, 10)}
    assert starts(cluster, jobs) == [0, 0, 10, 20]


@pytest.mark.parametrize("gpus, policy, expected", [
    (16, "pack", [3, 5]),
    (16, "topology-aware", [10, 11]),  # the fullest leaf that has room
    (24, "topology-aware", [5, 6, 7]),
    (48, "topology-aware", [10, 11, 12, 13, 14, 15]),  # the emptiest leaf, and the best fit for the rest
])
def test_topology_aware_placement_is_best_fit(nodes_of_last, gpus, policy, expected):
    cluster = {**servers(16), "fabric": {"nodes_per_leaf": 4}}
    jobs = {"others": fixed(48, 10, placement={"node_ids": [0, 1, 2, 4, 8, 9]}),
            "job": fixed(gpus, 1, placement={"policy": policy})}
    assert nodes_of_last(cluster, jobs) == expected


def test_topology_aware_placement_waits_for_one_nvlink_domain(starts, nodes_of_last):
    cluster = servers(36, "gb200-nvl72-tray", nvlink_domain=72)
    jobs = {"a": fixed(32, 20, placement={"node_ids": list(range(8))}),
            "b": fixed(32, 10, placement={"node_ids": list(range(18, 26))})}
    assert starts(cluster, {**jobs, "job": fixed(64, 1)})[2] == 0
    jobs["job"] = fixed(64, 1, placement={"policy": "topology-aware"})
    assert starts(cluster, jobs)[2] == 10
    assert nodes_of_last(cluster, jobs, per_node=4) == list(range(18, 34))


def poisson_stream(rate, gpus, duration):
    return {"s": {"kind": "stream", "count": 50000, "arrival": {"kind": "poisson", "rate": f"{rate} /s"},
                  "mix": {"one": {"job": {"kind": "fixed", "gpus": gpus, "duration": duration}}}}}


def test_mmc_waits_follow_erlang_c(run):
    c, load = 4, 2.4
    last = load ** c / math.factorial(c) / (1 - load / c)
    waits = last / (last + sum(load ** k / math.factorial(k) for k in range(c)))
    queue = run(1, poisson_stream(load, 2, {"exponential": "1 s"}))["cluster"]["queue"]
    assert queue["wait_s"]["mean"] == approx(waits / (c - load), rel=0.1)  # three standard errors
    assert queue["wait_s"]["p90"] == approx(math.log(waits / 0.1) / (c - load), rel=0.1)
    assert queue["mean_length"] == approx(load * queue["wait_s"]["mean"], rel=0.02)  # Little's law
    assert queue["offered_load"] == approx(load / c, rel=0.02)


def test_mg1_waits_follow_pollaczek_khinchine_and_phipps(run):
    rate, sizes = 0.25, {1: 0.75, 5: 0.25}
    residual = rate * sum(p * s * s for s, p in sizes.items()) / 2
    jobs = poisson_stream(rate, 8, {"choice": {f"{s} s": p for s, p in sizes.items()}})
    assert run(1, jobs)["jobs"]["s"]["job_wait_s"]["mean"] == approx(residual / (1 - 0.5), rel=0.06)
    short = 1 - rate * 0.75
    assert run(1, jobs, scheduler={"policy": "shortest-first"})["jobs"]["s"]["job_wait_s"]["mean"] == approx(
        0.75 * residual / short + 0.25 * residual / (short * 0.5), rel=0.06)


def test_the_queues_figures_on_paper(run):
    jobs = {"a": fixed(4, 100, user="ann"), "b": fixed(16, 50, 20, user="bob"),
            "c": fixed(8, 40, 160, limit=10, user="ann")}
    summary = run(2, jobs)
    cluster, queue = summary["cluster"], summary["cluster"]["queue"]
    assert (summary["jobs"]["c"]["status"], summary["jobs"]["c"]["progress"]) == ("timed-out", 0.25)
    parts = {part: share * 16 * 170 for part, share in cluster["gpu_time"].items() if share}
    assert parts == approx({"computing": 1280, "idle_with_jobs_waiting": 12 * 80, "idle": 240 + 160 + 80})
    assert queue["fragmentation"] == approx(400 / 1440)
    assert (queue["mean_length"], queue["max_length"]) == (approx(80 / 170), 1)
    assert queue["offered_load"] == approx(1280 / (16 * 160))
    assert queue["fairness"] == approx(3.6 ** 2 / (2 * (1 + 2.6 ** 2)))
    assert [(user["user"], user["slowdown"]["max"]) for user in queue["by_user"]] == [("ann", 1), ("bob", 2.6)]
    assert [(size["most_gpus"], size["wait_s"]["p50"]) for size in queue["by_size"]] == [(4, 0), (8, 0), (16, 80)]

    warm = run(2, jobs, simulation={"warm_up": "90 s"})["cluster"]
    parts = {part: share * 16 * 80 for part, share in warm["gpu_time"].items() if share}
    assert parts == approx({"computing": 40 + 800 + 80, "idle_with_jobs_waiting": 120, "idle": 240})
    assert (warm["queue"]["jobs"], warm["allocation"]) == (1, approx(920 / 1280))


def test_two_jobs_on_one_uplink_take_twice_as_long(run):
    cluster = {**servers(4), "fabric": {"nodes_per_leaf": 2, "uplinks": {"count": 1, "rate": "100 Gb/s"}}}
    jobs = {str(i): {"kind": "collective", "op": "send-recv", "size": "1 GB", "gpus": 2, "repeat": 50,
                     "placement": {"node_ids": [i, i + 2]}} for i in range(2)}
    summary = run(cluster, jobs, simulation={"calibration": "none"})
    assert [job["neighbour_slowdown"] for job in summary["jobs"].values()] == approx([2, 2])
    assert summary["cluster"]["gpu_time"]["communicating"] == approx(4 / 32)


@pytest.mark.parametrize("setting, words", [
    ("scheduler.default_quota=4", "the quota of user '' is 4"),
    ("scheduler={policy: shortest-first, ageing: 1 h}", "no two are equal"),
    ("jobs.hold.placement.mig=1g.10gb", "has a MIG instance '1g.10gb'"),
    ("simulation.warm_up=10 s", "leaves nothing to measure"),
])
def test_impossible_settings_are_refused(clustersim, small, setting, words):
    assert words in clustersim("run", small, "--set", setting, status=2).stderr


def test_a_quota_or_share_for_nobody_is_pointed_out(run):
    scheduler = {"quotas": {"alise": 4, "alice": 8}, "fair_share": {"shares": {"bobb": 2}}}
    warnings = run(1, {"a": fixed(8, 10, user="alice")}, scheduler=scheduler)["warnings"]
    assert [warning.split("'")[3] for warning in warnings] == ["alise", "bobb"]
