"""Each scheduler's own layout of a log gives the same jobs."""

import json
import re

import pytest
from test_replay import replay

T = 1767225600  # 2026-01-01

# ann has 8 GPUs for 100 s, after a wait of 10 s. bob's 2 GPUs are eligible at 30 s, run from 110 s for 50 s, are
# requeued, and run for 200 s more. cy's first job never starts, and the second has no GPU.
DATABASE = f"""id_job,id_user,nodes_alloc,state,timelimit,time_submit,time_eligible,time_start,time_end,tres_alloc
11,501,1,3,60,{T},{T},{T + 10},{T + 110},"1=20,2=170000,4=1,5=20,1001=8,1002=8"
12,502,1,1024,4294967295,{T},{T + 30},{T + 110},{T + 160},"1=8,4=1,1002=2"
12,502,1,3,4294967295,{T + 160},{T + 160},{T + 160},{T + 360},"1=8,4=1,1002=2"
13,503,0,4,60,{T},4294967295,0,{T + 5},
14,503,1,3,60,{T},{T},{T},{T + 5},"1=8,4=1,1003=1"
"""
PBS = f"""01/01/2026 00:00:00;Q;11.head;queue=gpu
01/01/2026 00:00:00;Q;13.head;queue=gpu
01/01/2026 00:00:01;L;license;floating license hour:0 day:0 month:0 max:0
01/01/2026 00:00:05;E;14.head;user=cy queue=cpu qtime={T} start={T} end={T + 5} Resource_List.ngpus=0
01/01/2026 00:00:05;D;13.head;requestor=cy@login
01/01/2026 00:00:10;S;11.head;user=ann queue=gpu qtime={T} start={T + 10} Resource_List.ngpus=8
01/01/2026 00:01:50;E;11.head;user=ann account="a b" queue=gpu qtime={T} etime={T} start={T + 10} end={T + 110} \
exec_host=n1/0*4+n1/1*4 Resource_List.nodect=2 Resource_List.select=2:ncpus=4:ngpus=4 Resource_List.walltime=01:00:00
01/01/2026 00:02:40;R;12.head;user=bob queue=gpu qtime={T} etime={T + 30} start={T + 110} end={T + 160} \
Resource_List.ngpus=2
01/01/2026 00:06:00;E;12.head;user=bob queue=gpu qtime={T} etime={T + 30} start={T + 160} end={T + 360} \
Resource_List.nodes=1:ppn=4:gpus=2
"""


def sacct_job(job, user, eligible, start, end, gpus, state="COMPLETED", new=True):
    def number(value):
        return {"set": value > 0, "infinite": False, "number": value} if new else value

    tres = [{"type": "cpu", "name": "", "count": 4}, {"type": "gres", "name": "gpu", "count": gpus},
            {"type": "gres", "name": "gpu:h100", "count": gpus}]
    return {"job_id": job, "user": user, "het": {"job_id": 0, "job_offset": number(0)},
            "state": {"current": [state] if new else state}, "steps": [{"time": {"elapsed": 1}, "tres": {}}],
            "time": {"submission": T, "eligible": T + eligible, "end": T + end, "limit": number(60),
                     "start": 0 if start is None else T + (start if new else eligible),  # an old fault of Slurm's
                     "elapsed": 0 if start is None else end - start},
            "tres": {"allocated": tres}}


def sacct_jobs(new):
    return [sacct_job(11, "ann", 0, 10, 110, 8, new=new), sacct_job(12, "bob", 30, 110, 160, 2, "REQUEUED", new),
            sacct_job(12, "bob", 160, 160, 360, 2, new=new), sacct_job(13, "cy", 0, None, 5, 1, "CANCELLED", new),
            sacct_job(14, "cy", 0, 0, 5, 0, new=new)]


def philly_job(job, user, submit, *attempts):
    def date(seconds):
        return f"2018-01-01 10:{seconds // 60:02}:{seconds % 60:02}"

    return {"status": "Pass", "vc": "aa", "jobid": job, "user": user, "submitted_time": date(submit), "attempts": [
        {"start_time": date(start), "end_time": date(end),
         "detail": [{"ip": "m1", "gpus": [f"gpu{i}" for i in range(gpus)]}]} for start, end, gpus in attempts]}


PHILLY = [philly_job("c", "cy", 0), philly_job("a", "ann", 0, (10, 110, 8)),
          philly_job("b", "bob", 30, (110, 160, 2), (160, 360, 2)), philly_job("d", "cy", 0, (0, 5, 0))]
LAYOUTS = {
    "database": (DATABASE, ""),
    "database-named": (DATABASE, "columns: {submit: time_submit, start: time_start, end: time_end, gpus: tres_alloc}"),
    "database-ids": (DATABASE.replace("1002=", "1007=").replace("1001=", "1004="), "gpu_tres: [1004, 1007]"),
    "database-floats": (DATABASE.replace("4294967295", "4294967295.0").replace(",50", ".0,50"), ""),
    "pbs": (PBS, ""),
    "pbs-hosts": (PBS.replace("Resource_List.select=2:ncpus=4:ngpus=4", "exec_vnode=(n1:ngpus=4)+(n1:ncpus=1:ngpus=4)")
                  .replace("Resource_List.nodes=1:ppn=4:gpus=2", "exec_gpus=n1-gpu/0+n1-gpu/1"), ""),
    "torque": (re.sub("00:02:40;R;(.*) end=[0-9]+(.*)", r"00:01:50;S;\1\2\n01/01/2026 00:02:40;R;12.head;", PBS), ""),
    "sacct-json-no-end": (re.sub('"end": [0-9]+,', "", json.dumps({"jobs": sacct_jobs(True)})), ""),
    "sacct-json": (json.dumps({"meta": {}, "jobs": sacct_jobs(True)}, indent=2), ""),
    "sacct-json-old": (json.dumps({"jobs": sacct_jobs(False)}), ""),
    "sacct-json-lines": ("\n".join(map(json.dumps, sacct_jobs(True))), ""),
    "philly-list": (json.dumps(PHILLY, indent=4), ""),
    "philly-lines": ("\n".join(map(json.dumps, PHILLY)), ""),
}


@pytest.mark.parametrize("log, keys", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_the_same_jobs(clustersim, log, keys):
    summary = replay(clustersim, log, keys)
    past = summary["jobs"]["past"]
    assert {why: rows for why, rows in past["skipped_rows"].items() if rows} == {"never_started": 1, "no_gpus": 1}
    assert (past["completed"], past["log_gpu_time_s"], summary["makespan_s"]) == (3, 800 + 2 * 250, 350)
    assert past["recorded_wait_s"]["mean"] == pytest.approx((10 + 80 + 0) / 3)
    assert past["job_wait_s"]["mean"] == pytest.approx((0 + 70 + 0) / 3)


def test_guessed_tres_ids_are_named(clustersim):
    assert any("taken to be 1001, 1002, but not 1003" in line for line in replay(clustersim, DATABASE)["warnings"])


def test_the_database_s_time_limits_are_in_minutes(clustersim):
    # The third job would fit before the second if its limit of 60 were seconds.
    log = "id_job,time_submit,run_time,timelimit,tres_alloc\n" + "".join(
        f'{job},{T + job},{run},{limit},"4=1,1001={gpus}"\n'
        for job, run, limit, gpus in [(0, 600, 10, 4), (1, 100, 10, 8), (2, 10, 60, 4)])
    (clustersim.directory / "log").write_text(log)
    assert clustersim.json("run", "-", input="""
        cluster: {nodes: {n: {server: dgx-h100}}}
        scheduler: {policy: easy-backfill}
        jobs: {past: {kind: replay, file: log}}""")["makespan_s"] == 710


@pytest.mark.parametrize("log, gpu_seconds", [
    ("job_id,num_inst,submit_time,num_gpu,duration\n0,16,0,1,1000\n1,1,10,1,1000\n2,40,20,0.25,1000\n", 27000),
    ("job_name,gpu_request,worker_num,submit_time,duration\n1,1,1,0,1000\n2,1,64,50,1000\n", 65000),
    ("inst_num,start_time,end_time,plan_gpu\n3.0,0,10,50.0\n2.0,0,10,800.0\n", 175),
    ("submit,duration,nodes,gpus_per_node\n0,10,3,4\n", 120),
    ("submit,duration,instances,gpus,gpus_per_instance\n0,10,3,12,4\n", 120),
])
def test_a_job_has_the_gpus_of_all_its_instances(clustersim, log, gpu_seconds):
    summary = replay(clustersim, log, nodes=16)
    assert summary["jobs"]["past"]["log_gpu_time_s"] == gpu_seconds
    assert summary["cluster"]["queue"]["gpu_time_s"] == pytest.approx(gpu_seconds)
    assert summary["warnings"] == []


@pytest.mark.parametrize("column, gres, gpus", [
    ("ReqGRES", "gpu:4", 8),
    ("tres_per_node", "gres:gpu:h100:4", 8),
    ("tres_per_node", "gres/gpu=4", 8),
    ("AllocGRES", "gpu:h100:4(IDX:0-1)", 4),
    ("tres", "gres/gpu=4", 4),
])
def test_a_gres_is_asked_for_on_each_node(clustersim, column, gres, gpus):
    summary = replay(clustersim, f"submit|duration|NNodes|{column}\n0|100|2|{gres}\n", f"columns: {{gpus: {column}}}")
    assert summary["jobs"]["past"]["log_gpu_time_s"] == gpus * 100


def test_a_suspension_is_no_run_time(clustersim):
    log = f'id_job,time_start,time_end,time_suspended,tres_alloc\n1,{T},{T + 300},200,"4=1,1001=2"\n'
    assert replay(clustersim, log)["jobs"]["past"]["log_gpu_time_s"] == 2 * 100


def test_pbs_s_chunks_name_a_type_of_gpu(clustersim):
    log = PBS.replace("ncpus=4:ngpus=4", "ncpus=4:ngpus=4:gpu_type=V100")
    assert any("no node group has: 'v100'" in line for line in replay(clustersim, log)["warnings"])


@pytest.mark.parametrize("log, warning", [
    ("submit,duration,nodes,gpus\n0,100,4,2\n", "call that column 'gpus_per_node'"),
    ("submit,duration,gpus,time_limit\n0,3000,1,60\n", "1 job that ran for over twice the time limit"),
    ("submit,duration,gpus,num_tasks,mig_profile\n0,100,1,4,1g.5gb\n", "not used: 'mig_profile', 'num_tasks'"),
])
def test_a_column_that_may_mean_something_else_gets_a_warning(clustersim, log, warning):
    assert warning in replay(clustersim, log)["warnings"][0]


def test_instances_fill_the_gaps_on_any_nodes(clustersim):
    log = "submit,duration,instances,gpus\n0,100,1,5\n0,100,1,5\n0,100,6,1\n"
    assert replay(clustersim, log, nodes=2)["makespan_s"] == 100


def test_jobs_that_outlast_a_log_at_either_end_are_clipped_to_it(clustersim):
    log = ("instance_sn,gpu_request,creation_time,scheduled_time,deletion_time\n"
           "i0,1,,,\ni1,1,,,9000\ni2,1,100,100,\ni3,1,9900,9900,10000\ni4,1,50,,60\n")
    summary = replay(clustersim, log)
    past = summary["jobs"]["past"]
    assert (past["log_gpu_time_s"], summary["makespan_s"]) == (10000 + 9000 + 9900 + 100, 10000)
    assert past["skipped"] == past["skipped_rows"]["never_started"] == 1
    assert any("2 began before it, and 2 outlasted it" in warning for warning in summary["warnings"])


def test_columns_that_may_matter_and_are_not_used_are_named(clustersim):
    log = ("submit,duration,gpus,replicas,Partition,QOS,Dependency,gpu_util,queue\n"
           "0,10,1,4,short,normal,,50,0\n0,10,1,2,long,normal,afterok:1,70,3\n")
    assert replay(clustersim, log)["warnings"] == [
        "job 'past': these columns of its log may matter, and are not used: 'dependency', 'partition', 'replicas'"]


@pytest.mark.parametrize("log, keys, message", [
    (PBS + "not a record\n", "", "log:10:1: expected a record of PBS"),
    (PBS.replace("ngpus=2", "ngpus=two"), "", "log:8:1: a count of GPUs must be a number"),
    (PBS, "columns: {gpus: ngpus}", "a PBS accounting log, whose fields are known"),
    (json.dumps(PHILLY, indent=4)[:-40], "", "is cut short"),
    (json.dumps(PHILLY).replace("2018-01-01 10:01:50", "soon", 1), "", "job 2 of this list: 'end_time' must be a date"),
    ('{"jobs": [{"job_id": 1, "submit_time": 5}]}', "", "not from squeue"),
    ('{"jobs": []}', "", "this log has no jobs"),
    (DATABASE.replace("1001=8", "1001=81920"), "", "'1001=81920' cannot be GPUs"),
    ("submit,duration,gpus,instances\n0,1,1000000,1000000\n", "", "log:2:5: a job has at most"),
    ("submit,eligible,duration,gpus\n45352,45352.25,5,1\n", "", "as days"),
    (f"start,end,Elapsed,gpus\n{T},{T + 129600},1.5,1\n", "", "so they are in another unit"),
    (f"start,end,run_time,gpus\n{T},{T + 7200},120,1\n", "", "so they are in another unit"),
], ids=range(12))
def test_a_wrong_log_names_its_fault(clustersim, log, keys, message):
    assert message in replay(clustersim, log, keys, status=2).stderr
