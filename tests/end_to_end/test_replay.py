import h5py
import numpy as np
import pytest

# Each log holds the same two jobs: ann's 8 GPUs for 100 s, and 30 s later bob's 2 GPUs for 1 day and 1 s.
SACCT = """JobID|User|Submit|Start|End|Elapsed|State|AllocTRES|Timelimit|JobName
11|ann|2024-03-01T12:00:00|2024-03-01T12:05:00|2024-03-01T12:06:40|00:01:40|TIMEOUT|cpu=4,gres/gpu:a100=8,gres/gpu=8,gres/gpumem=80G|00:01:00|"a|b
11.batch||2024-03-01T12:05:00|2024-03-01T12:05:00|2024-03-01T12:06:40|00:01:40|CANCELLED|cpu=4,gres/gpu=8||batch
12_1|bob|2024-03-01T12:00:30|2024-03-30T12:00:00|2024-03-31T13:00:01|1-00:00:01|FAILED|gres/gpu:a=1,gres/gpu:b=1|UNLIMITED|x
12_1.0||2024-03-30T12:00:00|2024-03-30T12:00:00|2024-03-31T13:00:01|1-00:00:01|FAILED|gres/gpu=2||python
12_[2-9]|bob|2024-03-01T12:00:30|Unknown|Unknown|00:00:00|PENDING||UNLIMITED|x
13|cy|2024-03-01T12:01:00|None|2024-03-01T12:02:00|00:00:00|CANCELLED by 7||01:00:00|y
14|cy|2024-03-01T12:01:00|2024-03-01T12:02:00|Unknown|00:10:00|RUNNING|gres/gpu=1|01:00:00|y
15|cy|2024-03-01T11:00:00|2024-03-01T12:02:00|2024-03-01T12:03:00|00:01:00|COMPLETED|cpu=4|01:00:00|y
"""  # noqa: E501
SACCT_SKIPPED = {"step": 2, "never_started": 2, "unfinished": 1, "no_gpus": 1}
SACCT_HEADER, SACCT_ROWS = SACCT.split("\n", 1)


def xdmod_row(row):
    job, user, submit, start, end, elapsed, state, tres, limit, name = row.split("|", 9)
    return "|".join([job, job, "c", "p", "q", "a", "g", "1", user, "2", submit, submit, start, end, elapsed, "0:0",
                     state, "1", "4", "4", "1G", "cpu=4", tres, limit, "n[1-2]", name]) + "\n"


SWF = """; Computer: none
;
  1   5 10   100  8 -1 -1  8  200 -1 1 3 1 -1 -1 1 -1 -1
  2  20 -1    -1  4 -1 -1  4  200 -1 5 3 1 -1 -1 1 -1 -1
  3\t35 10 86401 -1 -1 -1  2   -1 -1 1 4 1 -1 -1 1 -1 -1
"""
ALIBABA = """name,num_gpu,gpu_milli,pod_phase,creation_time,deletion_time,scheduled_time
a,8,1000,Running,0,150,50
b,1,500,Pending,10,20,
c,0,0,Failed,10,20,10
d,2,1000,Succeeded,30,86431,30
"""
KALOS = """job_id,user,gpu_num,state,submit_time,start_time,end_time,duration
b,bob,2,FAILED,2023-05-17 19:00:30+08:00,2023-05-17 11:01:00+00:00,2023-05-18 11:01:01+00:00,86431
a,ann,8,COMPLETED,2023-05-17 11:00:00+00:00,2023-05-17 11:00:10+00:00,2023-05-17 11:01:50+00:00,110
"""


def replay(clustersim, log, keys="", nodes=1, **options):
    (clustersim.directory / "log").write_text(log, encoding="utf-8")
    scenario = (f"cluster: {{nodes: {{compute: {{server: dgx-h100, count: {nodes}}}}}}}\n"
                f"jobs: {{past: {{kind: replay, file: log, {keys}}}}}")
    if options:
        return clustersim("run", "-", input=scenario, **options)
    return clustersim.json("run", "-", "-o", "trace.h5", input=scenario)


@pytest.mark.parametrize("log, keys, skipped", [
    (SACCT, "", SACCT_SKIPPED),
    (SACCT_ROWS, f"header: [{SACCT_HEADER.replace('|', ', ')}]", SACCT_SKIPPED),
    ("".join(map(xdmod_row, SACCT_ROWS.splitlines())), "", SACCT_SKIPPED),
    (SWF, "", {"no_run_time": 1}),
    (ALIBABA, "", {"never_started": 1, "no_gpus": 1}),
    (KALOS, "", {}),
    ("Submit (min);GPUs;Duration\n1;8;100 s\n1,5;2;1 day, 0:00:01\n;1;5\n", "", {"no_submit_time": 1}),
    ("at,cores,took\n0,32,100\n60,7,86401\n",
     "columns: {submit: at, gpus: cores, run_time: took}, units_per_gpu: 4, speed_up: 2", {}),
    ("JobID|Submit|ElapsedRaw|NCPUS\n1|0|100|8\n1.batch|0|100|8\n2.0|30|86401|2\n", "columns: {gpus: NCPUS}",
     {"step": 1}),
], ids=["sacct", "listed-header", "no-header", "swf", "alibaba", "acme", "spreadsheet", "named", "steps"])
def test_a_log_gives_the_same_schedule_in_any_format(clustersim, log, keys, skipped):
    summary = replay(clustersim, log, keys)
    past = summary["jobs"]["past"]
    assert {reason: rows for reason, rows in past["skipped_rows"].items() if rows} == skipped
    assert (past["completed"], past["skipped"]) == (2, past["log_rows"] - 2)
    assert past["log_gpu_time_s"] == 8 * 100 + 2 * 86401
    assert any("skipped" in warning for warning in summary["warnings"]) == bool(skipped)
    with h5py.File(clustersim.directory / "trace.h5") as trace:
        replayed = trace["jobs/parent"][:] >= 0
        rows = np.array([trace["jobs"][column][:][replayed] for column in ("submit_s", "start_s", "end_s", "gpus")])
        stored = trace["scenario"][()].decode()
    assert rows.T.tolist() == [[0, 0, 100, 8], [30, 100, 86501, 2]]
    assert clustersim.json("run", "-", input=stored) == summary


def test_jobs_that_used_a_share_of_a_gpu_share_one(clustersim):
    log = "num_gpu,gpu_milli,creation_time,scheduled_time,deletion_time\n7,1000,0,0,10\n" + "1,460,0,0,10\n" * 3
    summary = replay(clustersim, log)
    assert (summary["makespan_s"], summary["warnings"]) == (20, [])  # two at a time on the eighth GPU
    assert summary["jobs"]["past"]["log_gpu_time_s"] == pytest.approx(70 + 3 * 4.6)


def test_a_spreadsheets_days_are_read_once_their_unit_is_named(clustersim):
    assert replay(clustersim, "submit (d),gpus,duration\n45352.5,1,5\n45352.75,1,5\n")["makespan_s"] == 6 * 3600 + 5


def test_a_job_too_large_is_rejected_unless_the_cluster_grows(clustersim):
    log = "submit,gpus,duration\n0,20,5\n1,1,5\n"
    past = replay(clustersim, log)["jobs"]["past"]
    assert (past["completed"], past["rejected"]) == (1, 1)
    assert replay(clustersim, log, nodes="auto")["cluster"]["gpus"] == 24


def test_the_summary_tells_of_the_log(clustersim):
    assert "4 rows, 2 skipped, 48.2 GPU-hours" in replay(clustersim, ALIBABA, status=0).stdout


@pytest.mark.parametrize("log, message", [
    (SACCT_ROWS, "List its columns in the key 'header'"),
    ("JobID      User\n-------- ------\n1 ann\n", "--parsable2"),
    ("submit,duration\n0,5\n", "columns: {gpus: NAME}"),
    ("submit,gpus\n0,5\n", "columns: {run_time: NAME}"),
    ("submit,gpus,duration\n0,0,5\n", "no job to replay: 1 with no GPU"),
    ("submit,gpus,duration\n0,1,12:30\n", "log:2:5: expected a time as"),
    ("submit,gpus,duration\n0,-2,5\n", "at least 0"),
    ("submit,gpus,duration\n0,1e30,5\n", "at most"),
    ("submit,gpus,duration\n45352.5,1,5\n45352.75,1,5\n", "dates that a spreadsheet saved as days"),
    ("name,submit,gpus,duration\na,0,1,5\nb,1,1,5\nTotal,1,2,10\n,,,\n", "log:4:1: this last row holds totals"),
    (SWF + "4 50 0 10\n", "log:6:"),
])
def test_a_wrong_log_names_its_fault(clustersim, log, message):
    assert message in replay(clustersim, log, status=2).stderr


@pytest.mark.parametrize("log, waits", [(SWF, (10, 10)), (ALIBABA, (50, 0)), (KALOS, (10, 30))])
def test_the_log_s_own_waits_stand_beside_the_simulated_ones(clustersim, log, waits):
    job = replay(clustersim, log)["jobs"]["past"]
    assert (job["recorded_wait_s"]["mean"], job["recorded_wait_s"]["max"]) == (sum(waits) / 2, max(waits))
    assert job["job_completion_s"]["mean"] == (100 + 70 + 86401) / 2


def test_recorded_waits_are_of_the_same_jobs(clustersim):
    log = "submit,start,run_time,gpus\n0,5,10,8\n1,1000,10,64\n"
    assert replay(clustersim, log)["jobs"]["past"]["recorded_wait_s"]["max"] == 5
    silent = replay(clustersim, "submit,run_time,gpus\n0,10,8\n")["jobs"]["past"]
    assert silent["recorded_wait_s"] is None


def test_a_power_cap_slows_replayed_jobs_and_kills_none(clustersim):
    (clustersim.directory / "log").write_text("submit,run_time,gpus,time_limit\n0,100,8,100\n")
    run = clustersim.json("run", "-", input="""
        cluster: {nodes: {n: {server: {base: dgx-h100, gpu: {power_cap: 300 W}}}}}
        jobs: {past: {kind: replay, file: log}}""")
    assert run["jobs"]["past"]["completed"] == 1
    assert run["makespan_s"] == pytest.approx(100 / run["site"]["groups"]["n"]["gpu_clock"])
