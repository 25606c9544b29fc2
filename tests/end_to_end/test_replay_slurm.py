"""A replay keeps to what Slurm did with each job, and says how well it reproduces the log's waits."""

import h5py
import pytest

HOUR = 3600
DAY = 24 * HOUR
T = 1767225600  # 2026-01-01
TWO_NODES = "{a: {server: dgx-h100, count: 2}}"


def row(job, tres, start=0, run=HOUR, submit=0, eligible=None, state="COMPLETED"):
    times = (T + time for time in (submit, submit if eligible is None else eligible, start, start + run))
    return f"{job}|ann|{'|'.join(map(str, times))}|{state}|{tres}\n"


def gpus(count, nodes=1, kind=""):
    return f"gres/gpu={count},node={nodes}" + (f",gres/gpu:{kind}={count}" if kind else "")


def scenario(clustersim, rows, nodes=TWO_NODES, keys="", more="scheduler: {policy: conservative-backfill}"):
    (clustersim.directory / "log").write_text("JobID|User|Submit|Eligible|Start|End|State|AllocTRES\n" + "".join(rows))
    return f"cluster: {{nodes: {nodes}}}\njobs: {{log: {{kind: replay, file: log, {keys}}}}}\n{more}\n"


def run(clustersim, *args, **options):
    """The summary, with each replayed job's start and end in hours."""
    summary = clustersim.json("run", "-", "-o", "trace.h5", input=scenario(clustersim, *args, **options))
    with h5py.File(clustersim.directory / "trace.h5") as trace:
        jobs = sorted(zip(*(trace["jobs"][column][:] for column in ("job", "start_s", "end_s"))))
    return {**summary, "log": summary["jobs"]["log"], "said": "\n".join(summary["warnings"]),
            "hours": [(start / HOUR, end / HOUR) for _, start, end in jobs[1:]]}


def test_a_job_waits_from_when_it_was_eligible(clustersim):
    held = run(clustersim, [row(i, gpus(16, 2), start=i * HOUR, eligible=i * HOUR) for i in range(3)])
    assert held["hours"] == [(0, 1), (1, 2), (2, 3)]
    assert (held["log"]["job_wait_s"]["max"], held["log"]["recorded_wait_s"]["max"], held["said"]) == (0, 0, "")


def test_an_old_submission_does_not_stretch_the_log(clustersim):
    old = run(clustersim, [row(1, gpus(16, 2), submit=-92 * DAY), row(2, gpus(16, 2), start=HOUR, submit=HOUR)])
    assert (old["makespan_s"], old["cluster"]["allocation"], old["log"]["waits_agree"]) == (2 * HOUR, 1, True)
    assert "1 job submitted up to 92 d before any job started" in old["said"]


def test_a_job_that_ran_long_before_the_others_is_pointed_out(clustersim):
    rows = [row(0, gpus(1), submit=-30 * DAY, start=-30 * DAY, run=31 * DAY)]
    rows += [row(i, gpus(8), submit=i * HOUR, start=i * HOUR) for i in range(1, 20)]
    assert "'simulation.warm_up: 30 d'" in run(clustersim, rows)["said"]
    assert "'simulation.warm_up: 30 d'" in run(clustersim, rows[:2])["said"]
    assert "warm_up" not in run(clustersim, [row(i, gpus(8), run=3 * DAY) for i in range(2)])["said"]


HETEROGENEOUS = [row(1, gpus(8)), row("2+0", gpus(8), HOUR, submit=1), row("2+1", gpus(8), HOUR, submit=1)]


@pytest.mark.parametrize("policy", ["fifo", "shortest-first", "easy-backfill", "conservative-backfill"])
def test_components_start_together(clustersim, policy):
    together = run(clustersim, HETEROGENEOUS, more=f"scheduler: {{policy: {policy}}}")
    assert together["hours"] == [(0, 1), (1, 2), (1, 2)]
    for waits in (together["log"]["job_wait_s"], together["cluster"]["queue"]["wait_s"]):
        assert waits["mean"] == pytest.approx(2 * 3599 / 3)


def test_each_component_ends_in_its_own_time(clustersim):
    rows = [row("1+0", gpus(8), run=3 * HOUR), row("1+1", gpus(8)), row(2, gpus(8), HOUR)]
    assert run(clustersim, rows)["hours"] == [(0, 3), (0, 1), (1, 2)]


def test_components_need_room_together(clustersim):
    assert run(clustersim, HETEROGENEOUS, "{a: {server: dgx-h100}}")["log"]["rejected"] == 2
    assert run(clustersim, HETEROGENEOUS, more="scheduler: {default_quota: 8}")["log"]["rejected"] == 2
    assert run(clustersim, HETEROGENEOUS, "{a: {server: dgx-h100, count: auto}}")["cluster"]["gpus"] == 16
    assert run(clustersim, HETEROGENEOUS, more="simulation: {until: 30 min}")["log"]["unfinished"] == 3


def test_a_requeued_run_follows_the_one_before(clustersim):
    rows = [row(1, gpus(13, 2)), row(7, gpus(4), run=HOUR / 2, state="REQUEUED"),
            row(7, gpus(1), submit=HOUR / 2, eligible=HOUR * 0.75, start=HOUR * 0.75)]
    requeued = run(clustersim, rows)
    assert requeued["hours"] == [(0, 1), (1, 1.5), (1.75, 2.75)]
    assert requeued["log"]["log_gpu_time_s"] == (13 + 2 + 1) * HOUR


def test_a_row_that_two_exports_share_counts_once(clustersim):
    log = run(clustersim, [row(1, gpus(8)), row(2, gpus(8)), row(1, gpus(8))])["log"]
    assert (log["completed"], log["skipped_rows"]["repeated"]) == (2, 1)
    assert run(clustersim, [row(1, gpus(8)), row(1, gpus(4))])["log"]["log_gpu_time_s"] == 12 * HOUR


@pytest.mark.parametrize("sizes, hours", [
    ([(5, 1), (5, 1), (6, 2)], 1),
    ([(4, 1), (7, 1), (5, 2)], 1),  # a total that does not divide takes any split
    ([(3, 1), (7, 1), (6, 2)], 2),
    ([(2, 2), (8, 1)], 2),
    ([(16, 4)], 1),  # the cluster has too few nodes for that
    ([(16, 1)], 1),
])
def test_a_job_has_as_many_nodes_as_it_had(clustersim, sizes, hours):
    assert run(clustersim, [row(i, gpus(*size)) for i, size in enumerate(sizes)])["makespan_s"] == hours * HOUR


@pytest.mark.parametrize("tres, keys, share", [
    ("gres/gpu:1g.10gb=1,gres/gpu=1", "", 1 / 7),
    ("gres/gpu=2,gres/gpu:nvidia_h100_80gb_hbm3_3g.40gb=2", "", 6 / 7),
    ("gres/gpu:a30_2g.12gb=1", "", 1 / 2),
    ("gres/gpu:a100_1g_10gb=1", "", 1 / 7),
    ("gres/gpu:2g20gb=1", "", 2 / 7),
    ("gres/gpu:a100_3g.40=1", "", 3 / 7),
    ("gres/gpu:h100_3g=1", "", 3 / 7),
    ("gres/gpu:v100_32g_8=1", "", 1),
    ("gres/gpu:t4g_16gb=1", "", 1),
    ("gres/gpu:gtx1050_4g=1", "", 1),
    ("gres/shard=2", "", 2 / 8),
    ("gres/shard=2,gres/shard:h100=2", "shards_per_gpu: 4", 2 / 4),
    ("gres/mps=30", "", 0.3),
])
def test_a_part_of_a_gpu_holds_its_share(clustersim, tres, keys, share):
    part = run(clustersim, [row(1, tres)], keys=keys)
    assert part["log"]["log_gpu_time_s"] == pytest.approx(share * HOUR)
    assert part["cluster"]["allocation"] == pytest.approx(share / 16)
    assert ("'shards_per_gpu'" in part["said"]) == (tres == "gres/shard=2")


def test_instances_go_to_the_group_that_is_cut_so_and_other_jobs_do_not(clustersim):
    nodes = "{whole: {server: dgx-h100}, cut: {server: dgx-h100, mig: [3g.40gb, 3g.40gb]}}"
    mixed = run(clustersim, [row(1, gpus(1, kind="3g.40gb")), row(2, gpus(8)), row(3, gpus(1))], nodes)
    assert mixed["hours"] == [(0, 1), (0, 1), (1, 2)]
    assert mixed["cluster"]["node_groups"]["cut"]["gpu_time_s"] == pytest.approx(3 / 7 * HOUR)


@pytest.mark.parametrize("kind, old, new, hours, said", [
    ("a100", "", "", 2, "none uses the node group 'new'"),
    ("NVIDIA_A100-SXM4-80GB", "", "", 2, "none uses the node group 'new'"),
    ("old", "", "", 2, "none uses the node group 'new'"),
    ("a100", "", "speed: 1", 1, ""),
    ("a100", "owned: true", "", 1, ""),
    ("a10", "", "", 1, "GPU types that no node group has: 'a10'"),
])
def test_a_job_keeps_to_its_type_of_gpu_and_to_additions(clustersim, kind, old, new, hours, said):
    nodes = f"{{new: {{server: hgx-h200, {new}}}, old: {{server: dgx-a100, {old}}}}}"
    typed = run(clustersim, [row(i, gpus(8, kind=kind)) for i in range(2)], nodes)
    assert typed["makespan_s"] == hours * HOUR
    assert said in typed["said"] if said else not typed["said"]


def test_a_group_s_speed_divides_durations_and_its_use_is_reported(clustersim):
    nodes = "{new: {server: hgx-h200, speed: 2}, old: {server: dgx-a100, speed: 0.5}}"
    rows = [row(i, gpus(8)) for i in range(3)]
    faster = run(clustersim, rows, nodes)
    assert faster["hours"] == [(0, 0.5), (0, 2), (0.5, 1)]
    groups = faster["cluster"]["node_groups"].values()
    assert [(group["allocation"], group["gpu_time_s"]) for group in groups] == [(0.5, 8 * HOUR), (1, 16 * HOUR)]
    assert "new 50% held, old 100% held" in clustersim("run", "-", input=scenario(clustersim, rows, nodes)).stdout
    later = run(clustersim, rows, nodes, more="simulation: {warm_up: 45 min}")
    assert later["cluster"]["node_groups"]["new"]["allocation"] == pytest.approx(0.25 / 1.25)


def test_a_speed_that_no_job_heeds_gets_a_warning(clustersim):
    assert "its 'speed' is for fixed and replayed jobs" in clustersim.json("run", "-", input="""
        cluster: {nodes: {n: {server: dgx-h100, speed: 2}}}
        jobs: {test: {kind: collective, op: all-reduce, gpus: 8, size: 1 MiB}}""")["warnings"][0]


@pytest.mark.parametrize("job, warned", [
    ("{kind: collective, op: all-reduce, gpus: 8, size: 1 MiB}", True),
    ("{kind: stream, count: 1, mix: {a: {job: {kind: fixed, gpus: 8, duration: 1 h}}, "
     "b: {job: {kind: collective, op: all-reduce, gpus: 8, size: 1 MiB}}}}", True),
    ("{kind: stream, count: 1, mix: {a: {job: {kind: fixed, gpus: 8, duration: 1 h}}}}", False),
])
def test_a_speed_that_some_jobs_ignore_gets_a_warning(clustersim, job, warned):
    summary = clustersim.json("run", "-", input=f"""
        cluster: {{nodes: {{n: {{server: dgx-h100, count: 2, speed: 2}}}}}}
        jobs: {{held: {{kind: fixed, gpus: 8, duration: 1 h}}, other: {job}}}""")
    assert summary["makespan_s"] == HOUR / 2
    assert any("The others run as its hardware allows" in line for line in summary["warnings"]) == warned


def test_running_jobs_are_named_as_a_cause_of_waits(clustersim):
    rows = [f"1|ann|{T}|{T}|{T}|Unknown|RUNNING|{gpus(8)}\n", row(2, gpus(8)), row(3, gpus(8), HOUR)]
    assert "still running when it was written" in run(clustersim, rows)["said"]


# The first job has all 16 GPUs for an hour. The others then take turns, as if their user might run only one.
THROTTLED = [row(0, gpus(16, 2)), *(row(i, gpus(4), start=i * HOUR, submit=HOUR) for i in range(1, 5))]


def test_waits_that_the_replay_does_not_reproduce_get_a_warning(clustersim):
    free = run(clustersim, THROTTLED)
    log = free["log"]
    assert (log["job_wait_s"]["mean"], log["recorded_wait_s"]["mean"]) == (0, (1 + 2 + 3) * HOUR / 5)
    assert (log["waits_agree"], log["log_peak_gpus"], log["log_waiting_beside_free_gpus"]) == (False, 16, 1)
    assert "do not extrapolate" in free["said"] and "100% of the log's waiting" in free["said"]
    limited = run(clustersim, THROTTLED[1:], more="scheduler: {default_quota: 4}")
    assert (limited["log"]["waits_agree"], limited["said"]) == (True, "")


@pytest.mark.parametrize("rows, doubted", [
    (THROTTLED, True),
    ([row(i, gpus(16, 2), start=i * HOUR) for i in range(4)], False),
])
def test_a_verdict_says_when_no_design_reproduces_the_log(clustersim, rows, doubted):
    (clustersim.directory / "today.yaml").write_text(scenario(clustersim, rows))
    (clustersim.directory / "more.yaml").write_text("cluster: {nodes: {a: {server: dgx-h100, count: 8, speed: 1.5}}}")
    study = clustersim.json("compare", "today.yaml", "more.yaml")
    assert ("No design reproduces the recorded waits of 'log'" in study["verdict"]["text"]) == doubted
    assert "follow each node group's 'speed'" in study["warnings"][0] and "no credit" not in study["verdict"]["text"]
    chosen = clustersim.json("choose", "today.yaml", "--server", "dgx-h100", "--nodes", "2")
    assert ("No design reproduces" in chosen["verdict"]["text"]) == doubted
