"""Request logs that lack something, and tables as spreadsheets and archivers leave them."""

import gzip
import io
import json
import zipfile

import h5py
import numpy as np
import pytest

CLUSTER = "cluster: {nodes: {compute: {server: dgx-h100, count: 1}}}\n"
LENGTHS = "num_prefill_tokens,num_decode_tokens\n3000,60\n2100,150\n"
TIMED = "arrival,input_tokens,output_tokens\n0,3000,60\n7,2100,150\n"
STEADY = "arrival: {kind: gamma, rate: 2 /s, cv: 0}"


def service(keys="", model="llama-3.1-8b", more=""):
    return f"{{kind: serving, model: {model}, requests: {{file: log, {keys}}}, {more}}}"


def run(clustersim, log, job, *options, command="run", status=0):
    (clustersim.directory / "log").write_bytes(log if isinstance(log, bytes) else log.encode())
    done = clustersim(command, "-", "--json", *options, input=f"{CLUSTER}jobs: {{j: {job}}}", status=status)
    return done.stderr if status else json.loads(done.stdout)


def warned(clustersim, log, job):
    """The job's results, and standard error, which alone has the warnings from reading the scenario."""
    (clustersim.directory / "log").write_text(log)
    done = clustersim("run", "-", "--json", input=f"{CLUSTER}jobs: {{j: {job}}}")
    return json.loads(done.stdout)["jobs"]["j"], done.stderr


def traced(clustersim, log, job, *options):
    """The summary and each request's columns. The stored scenario must give the same."""
    summary = run(clustersim, log, job, "-o", "trace.h5", *options)
    with h5py.File(clustersim.directory / "trace.h5") as trace:
        order = np.argsort(trace["requests/request"][:])
        columns = {name: list(trace["requests"][name][:][order])
                   for name in ("arrival_s", "input_tokens", "output_tokens", "cached_tokens")}
        assert clustersim.json("run", "-", input=trace["scenario"][()].decode()) == summary
    return summary, columns


def test_lengths_alone_come_at_once_and_say_so(clustersim):
    summary, requests = traced(clustersim, LENGTHS, service())
    assert (requests["arrival_s"], requests["input_tokens"], requests["output_tokens"]) == (
        [0, 0], [3000, 2100], [60, 150])
    assert "no column of arrival times" in "".join(summary["warnings"])


@pytest.mark.parametrize("log", [LENGTHS, TIMED, TIMED.replace("\n7", "\nlater")])
@pytest.mark.parametrize("keys, count", [("", 2), ("count: 1", 1), ("count: 5", 5), ("duration: 3.2 s", None)])
def test_a_pattern_takes_the_logs_lengths_in_turn(clustersim, log, keys, count):
    summary, requests = traced(clustersim, log, service(f"{STEADY}, {keys}"))
    times = requests["arrival_s"]
    assert len(times) == count if count else 2.7 < times[-1] < 3.2
    assert np.diff(times) == pytest.approx(0.5) and not summary["warnings"]
    assert requests["input_tokens"] == ([3000, 2100] * 4)[:len(times)]
    assert requests["output_tokens"] == ([60, 150] * 4)[:len(times)]


@pytest.mark.parametrize("keys, times", [
    ("count: 1", [0]), ("duration: 5 s", [0]), ("duration: 5 s, speed_up: 2", [0, 3.5])])
def test_a_count_or_a_duration_takes_the_start_of_a_timed_log(clustersim, keys, times):
    assert traced(clustersim, TIMED, service(keys))[1]["arrival_s"] == times


def test_a_log_that_is_set_replaces_the_traffic_beneath_it(clustersim):
    job = f"{{kind: serving, model: llama-3.1-8b, requests: {{count: 9, {STEADY}, input_tokens: 5, output_tokens: 5}}}}"
    assert traced(clustersim, TIMED, job, "--set", "jobs.j.requests.file=log")[1]["arrival_s"] == [0, 7]
    another = traced(clustersim, TIMED, service(f"count: 3, {STEADY}"), "--set", "jobs.j.requests.file=./log")[1]
    assert np.diff(another["arrival_s"]) == pytest.approx([0.5, 0.5])


def test_a_second_pass_over_a_log_has_other_prompts(clustersim):
    row = json.dumps({"input_length": 1300, "output_length": 2, "hash_ids": [7, 8, 9]})
    assert traced(clustersim, f"{row}\n{row}", service(f"count: 4, {STEADY}"))[1]["cached_tokens"] == [0, 1024] * 2


@pytest.mark.parametrize("command, arrival, more, result", [
    ("run", "poisson, rate: 60 /s", "replicas: auto, slo: {ttft: 1 s}", lambda done: done["jobs"]["j"]["ttft_s"]),
    ("run", "closed, concurrency: 64", "software: tensorrt-llm", lambda done: done["jobs"]["j"]["ttft_s"]),
    ("capacity", "poisson, rate: 5 /s", "slo: {ttft: 1 s}", lambda done: done),
])
def test_a_log_of_one_length_is_that_length_in_any_study(clustersim, command, arrival, more, result):
    keys = f"count: 200, arrival: {{kind: {arrival}}}"
    logged = service(keys, more=more)
    stated = logged.replace("file: log", "input_tokens: 900, output_tokens: 8")
    log = "input_tokens,output_tokens\n900,8\n"
    from_log, from_keys = (result(run(clustersim, log, job, command=command)) for job in (logged, stated))
    assert from_log == from_keys


def test_a_blank_in_a_column_that_the_model_does_not_need_stops_nothing(clustersim):
    log = ("timestamp,status,prompt_length,num_inference_steps\n2025-01-10 09:00:00,SUCCEED,40,30\n"
           "2025-01-10 09:00:20,PENDING,,\n2025-01-10 09:00:45,SUCCEED,many,30\n")
    job = run(clustersim, log, service(model="sdxl"))["jobs"]["j"]
    assert (job["completed"], job["skipped"]) == (3, 0)


@pytest.mark.parametrize("column, cells, warnings", [
    ("num_inference_steps", (30, 4), 1), ("NumImages", (0, 3), 1), ("NumImages", (0, ""), 0),
    ("Model", ("gpt-4", "chatgpt"), 1), ("Model", ("gpt-4", "gpt-4"), 0), ("status", ("ok", "late"), 0)])
def test_an_unused_column_that_would_change_the_cost_gets_a_warning(clustersim, column, cells, warnings):
    log = "time,{}\n0,{}\n9,{}\n".format(column, *cells)
    job, errors = warned(clustersim, log, service(model="sdxl"))
    assert job["completed"] == 2 and errors.count("is not used") == warnings


@pytest.mark.parametrize("log", [
    "time,input_tokens,output_tokens\n,5,5\n0,5,5\n1,N/A,5\n2,5,\n3,5,-1\n4,5,5\n",
    "\n".join(map(json.dumps, [
        {"input_tokens": 5, "output_tokens": 5}, {"time": 0, "input_tokens": 5, "output_tokens": 5},
        {"time": 1, "output_tokens": 5}, {"time": 2, "input_tokens": 5, "output_tokens": None},
        {"time": 3, "input_tokens": 5}, {"time": 4, "input_tokens": 5, "output_tokens": 5}])),
])
def test_a_row_that_lacks_what_is_needed_is_skipped_and_counted(clustersim, log):
    summary, requests = traced(clustersim, log, service())
    job = summary["jobs"]["j"]
    assert requests["arrival_s"] == [0, 4] and (job["log_rows"], job["skipped"]) == (6, 4)
    assert job["skipped_rows"] == {"no_arrival": 1, "no_input_tokens": 1, "no_output_tokens": 2}
    assert "4 of its log's 6 rows are skipped" in "".join(summary["warnings"])


@pytest.mark.parametrize("log, job, message", [
    (LENGTHS, service("speed_up: 2"), "no column 'arrival'"),
    (LENGTHS, service(model="sdxl"), "no column 'arrival'"),
    (LENGTHS, service("duration: 1 s"), "need a 'count'"),
    (TIMED, service(f"speed_up: 2, {STEADY}"), "not both"),
    (TIMED, service("count: 3"), "the log has 2 requests"),
    ("time,input_tokens,output_tokens\n0,5,\n", service(), "no request to serve: 1 with no answer length"),
])
def test_keys_that_do_not_suit_the_log_are_refused(clustersim, log, job, message):
    assert message in run(clustersim, log, job, status=2)


REPLAY = "{kind: replay, file: log}"
JOBS = "submit,gpus,Elapsed\n2024-03-01 10:00,1,{}\n2024-03-01 11:00,1,{}\n"


@pytest.mark.parametrize("log, job", [
    (JOBS.format(0.125, 2.5), REPLAY),
    (JOBS.format("1-02:00:00", 0.5), REPLAY),
    (JOBS.format(1.041666667, 2), REPLAY),
    ("submit,gpus,ElapsedRaw,Timelimit\n0,1,3000,0.041666667\n", REPLAY),
    ("time,input_tokens,output_tokens\n0,5,5\n5.78704E-05,5,5\n", service()),
])
def test_what_may_be_a_fraction_of_a_day_needs_a_unit(clustersim, log, job):
    assert "fractions of a day" in run(clustersim, log, job, status=2)


@pytest.mark.parametrize("log, keys, seconds", [
    (JOBS.format(0.125, 2.5).replace("Elapsed", "Elapsed (d)"), "", 2.625 * 86400),
    (JOBS.format(0.125, 2.5), "time_unit: 1 d", 2.625 * 86400),
    (JOBS.format(0.125, 2.5), "time_unit: 1 s", 2.625),
    (JOBS.format(0.125, 3600), "", 3600.125),
    (JOBS.format(10, 2.5), "", 12.5),
    ("submit,gpus,run_time,wait\n0.25,1,3600,0.5\n", "", 3600),
])
def test_a_unit_or_a_long_time_leaves_no_doubt(clustersim, log, keys, seconds):
    assert run(clustersim, log, f"{{kind: replay, file: log, {keys}}}")["jobs"]["j"]["log_gpu_time_s"] == seconds


def test_a_start_and_an_end_show_whether_short_run_times_are_seconds(clustersim):
    log = ("start,end,gpus,run_time\n2024-03-01 10:00:00,2024-03-01 10:00:01,1,0.5\n"
           "2024-03-01 10:00:00,2024-03-01 10:00:10,1,10.2\n2024-03-01 10:00:00,2024-03-01 10:00:30,1,30\n")
    job, errors = warned(clustersim, log, REPLAY)
    assert job["log_gpu_time_s"] == pytest.approx(40.7) and "fractions of a day" not in errors
    in_days = "start,end,gpus,run_time\n2024-03-01 10:00:00,2024-03-01 13:00:00,1,0.125\n"
    assert "fractions of a day" in run(clustersim, in_days, REPLAY, status=2)


def test_short_jobs_at_numeric_times_are_seconds_with_a_warning(clustersim):
    job, errors = warned(clustersim, "submit,gpus,run_time\n0,1,0.5\n1,1,10\n2,1,30\n", REPLAY)
    assert job["log_gpu_time_s"] == 40.5 and "fractions of a day" in errors


def test_a_few_days_may_be_meant_too(clustersim):
    job, errors = warned(clustersim, JOBS.format(1.5, 2.25), REPLAY)
    assert job["log_gpu_time_s"] == 3.75 and "fractions of a day" in errors


@pytest.mark.parametrize("log, job", [
    ("arrival,input_tokens,output_tokens\nms,,\n0,5,5\n", service()),
    ("submit,gpus,run_time\n,,(min)\n0,1,90\n", REPLAY),
])
def test_a_row_of_units_is_not_skipped_for_its_blanks(clustersim, log, job):
    assert "this row holds units" in run(clustersim, log, job, status=2)


def test_a_measured_time_may_be_a_fraction_of_a_day_too(clustersim, tmp_path):
    (tmp_path / "steps.csv").write_text("gpus,step time\n8,7.06019E-05\n")
    job = "{kind: training, model: llama-3.2-1b, gpus: 8, seq_len: 8, global_batch: 8, steps: 3}"
    scenario = f"{CLUSTER}jobs: {{t: {job}}}"
    error = clustersim("calibrate", "-", "steps.csv", input=scenario, status=2).stderr
    assert "steps.csv:2:3: " in error and "fractions of a day" in error


@pytest.mark.parametrize("name", ["jobs.xlsx", "JOBS.XLS", "jobs.ods", "renamed.csv"])
def test_a_workbook_is_refused_with_what_to_do(clustersim, tmp_path, name):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    (tmp_path / name).write_bytes(archive.getvalue())
    error = clustersim("run", "-", input=f"{CLUSTER}jobs: {{j: {{kind: replay, file: {name}}}}}", status=2).stderr
    assert name in error and "workbook" in error and "Save the sheet as CSV" in error


@pytest.mark.parametrize("log, job", [
    (TIMED, service()),
    (JOBS.format(100, 200), REPLAY),
    ("start_s,src,dst,bytes\n0.5,1,2,250000000\n", "{kind: flows, file: log}"),
])
def test_any_table_may_be_gzipped(clustersim, log, job):
    packed = gzip.compress(log.encode())
    assert run(clustersim, packed, job)["jobs"] == run(clustersim, log, job)["jobs"]
    assert "cut short" in run(clustersim, packed[:-12], job, status=2)
