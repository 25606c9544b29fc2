import json
import math

import h5py
import numpy as np
import pytest

CLUSTER = "cluster: {nodes: {compute: {server: dgx-h100, count: 1}}}\n"


def arrival_times(clustersim, arrival, count=20000):
    job = "{kind: fixed, gpus: 1, duration: 1 us}"
    stream = f"{{kind: stream, count: {count}, arrival: {arrival}, mix: {{one: {{job: {job}}}}}}}"
    clustersim("run", "-", "-o", "trace.h5", input=f"{CLUSTER}jobs: {{many: {stream}}}")
    with h5py.File(clustersim.directory / "trace.h5") as trace:
        return np.sort(trace["jobs/submit_s"][:][trace["jobs/parent"][:] >= 0])


@pytest.mark.parametrize("cv", [0, 0.5, 2])
def test_gamma_gaps_have_their_mean_and_spread(clustersim, cv):
    gaps = np.diff(arrival_times(clustersim, f"{{kind: gamma, rate: 4 /s, cv: {cv}}}"))
    assert gaps.mean() == pytest.approx(0.25, rel=0.05)
    assert gaps.std() / gaps.mean() == pytest.approx(cv, rel=0.05, abs=1e-6)


def test_bursts_keep_the_mean_rate_and_clump_as_a_modulated_poisson_process_does(clustersim):
    times = arrival_times(clustersim, "{kind: bursty, rate: 10 /s, burst_factor: 6, burst_share: 20%, "
                                      "burst_duration: 0.5 s}", count=40000)
    counts = np.bincount(times.astype(int))[:-1]
    # Calm at 5 /s and bursts at 30 /s; the state forgets itself at 1 / 0.5 s + 1 / 2 s.
    forgetting = 2.5
    variance = 10 + 2 * 0.2 * 0.8 * 25**2 / forgetting * (1 - (1 - math.exp(-forgetting)) / forgetting)
    assert counts.mean() == pytest.approx(10, rel=0.05)
    assert counts.var() == pytest.approx(variance, rel=0.1)


def test_a_day_follows_its_cosine(clustersim):
    hours = arrival_times(clustersim, "{kind: daily, rate: 1000 /d, peak_to_trough: 4, peak_at: 6 h}") / 3600
    # The rate is 1 + 0.6 cos, so the half day around the peak has 1/2 + 0.6 / pi of the arrivals.
    assert np.mean(hours % 24 < 12) == pytest.approx(0.5 + 0.6 / math.pi, abs=0.015)
    assert hours[-1] == pytest.approx(20 * 24, rel=0.03)


def test_a_profile_gives_each_part_its_share(clustersim):
    times = arrival_times(clustersim, "{kind: daily, rate: 1 /s, period: 30 s, profile: [1, 0, 3]}")
    assert np.bincount((times % 30 // 10).astype(int)) / len(times) == pytest.approx([0.25, 0, 0.75], abs=0.015)
    assert times[-1] == pytest.approx(20000, rel=0.03)


@pytest.mark.parametrize("arrival, message", [
    ("{kind: daily, rate: 1 /s, profile: [0, 0]}", "one at least is above 0"),
    ("{kind: daily, rate: 1 /s, profile: [1], peak_at: 3 h}", "not both"),
    ("{kind: bursty, rate: 1 /d, burst_duration: 1 ms}", "1,000 bursts"),
])
def test_an_impossible_pattern_is_refused(clustersim, arrival, message):
    job = f"{{kind: serving, model: resnet-50, requests: {{count: 5, arrival: {arrival}}}}}"
    assert message in clustersim("check", "-", input=f"{CLUSTER}jobs: {{images: {job}}}", status=2).stderr


def serve(clustersim, log, keys="", status=0, model="llama-3.1-8b"):
    (clustersim.directory / "log").write_text(log, encoding="utf-8")
    scenario = f"{CLUSTER}jobs: {{chat: {{kind: serving, model: {model}, requests: {{file: log, {keys}}}}}}}"
    return clustersim("run", "-", "-o", "trace.h5", "--json", input=scenario, status=status)


def requests_in(clustersim, *columns):
    with h5py.File(clustersim.directory / "trace.h5") as trace:
        order = np.argsort(trace["requests/request"][:])
        return [list(trace["requests"][column][:][order]) for column in columns]


@pytest.mark.parametrize("log, keys", [
    ("TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 23:59:59.5000000,300,4\n2023-11-17 00:00:02,1200,7\n", ""),
    ("Timestamp;Context tokens;Generated tokens\n13/01/2024 00:00:02;1200;7\n12/01/2024 23:59:59,5;300;4\n", ""),
    ("timestamp,prompt_tokens,completion_tokens\n1/12/2024 23:59:59.5,300,4\n1/13/2024 00:00:02,1200,7\n", ""),
    ('{"timestamp": 500, "input_length": 300, "output_length": 4}\n\n'
     '{"output_length": 7, "hash_ids": [1, 2, 3], "timestamp": 3000, "input_length": 1200}', ""),
    ("timestamp,input_length,output_length\n1700000000,300,4\n1700000002.5,1200,7\n", ""),
    ('arrival_ms,input_tokens,output_tokens\n0,300,4\n"2,500","1,200",7\n', ""),
    ("Arrival (ms),input_tokens,output_tokens\n0,300,4\n2500,1200,7\n", ""),
    ("arrivalMs,input_tokens,output_tokens\n0,300,4\n10000,1200,7\n", "speed_up: 4"),
    ("t_us,in,out\n0,300,4\n2.5e6,1200,7\n", "columns: {arrival: t_us, input_tokens: in, output_tokens: out}"),
    ("0 300 4\n25 1200 7\n", "header: [arrival, input_tokens, output_tokens], time_unit: 100 ms"),
])
def test_a_request_log_gives_the_same_requests_in_any_format(clustersim, log, keys):
    summary = serve(clustersim, log, keys).stdout
    assert requests_in(clustersim, "arrival_s", "input_tokens", "output_tokens") == [[0, 2.5], [300, 1200], [4, 7]]
    with h5py.File(clustersim.directory / "trace.h5") as trace:
        stored = trace["scenario"][()].decode()
    assert clustersim.json("run", "-", input=stored) == json.loads(summary)


def test_requests_that_share_leading_hashes_share_their_prefix(clustersim):
    blocks = [[7, 8, 9], [7, 8, 10], [11, 12, 13]]
    rows = [{"timestamp": 5000 * i, "input_length": 1300, "output_length": 2, "hash_ids": ids}
            for i, ids in enumerate(blocks)]
    serve(clustersim, "\n".join(map(json.dumps, rows)))
    assert requests_in(clustersim, "cached_tokens") == [[0, 1024, 0]]


def test_a_log_of_times_alone_is_enough_for_images(clustersim):
    assert json.loads(serve(clustersim, "time\n0\n1\n", model="resnet-50").stdout)["jobs"]["chat"]["completed"] == 2


@pytest.mark.parametrize("log, keys, message", [
    ("time,input_tokens\n0,5\n", "", "no column for 'output_tokens'"),
    ("time,input_tokens,output_tokens\n", "", "no requests"),
    ("time,input_tokens,output_tokens\n0,5,5\n", "columns: {arrival: when}", "no column 'when'"),
    ("time,input_tokens,output_tokens\n0,5,5\n", "input_tokens: 100", "not both"),
    ("time,input_tokens,output_tokens\n1700000000000,5,5\n", "", "log:2:1: this is more than 250 years"),
    ("time,input_tokens,output_tokens\n1/2/2024 10:00,5,5\n", "", "day or the month first"),
    ("time,input_tokens,output_tokens\n45352.5,5,5\n", "", "dates that a spreadsheet saved as days"),
    ("time,input_tokens,output_tokens\n2024-01-02,5,5\n7,5,5\n", "", "'7' is no date"),
    ("time,input_tokens,output_tokens\n0,5,5\n1,5,5\n", "speed_up: 1e-12", "more than 250 years"),
    ('{"timestamp": 0, "input_length": 40, "output_length": 1, "hash_ids": [1, 2, 3]}', "", "'block_tokens'"),
    ('{"timestamp": 0, "input_length": 4, "output_length": 1}\n{"timestamp": 1, "inp', "", "log:2:1: this line is not"),
])
def test_a_wrong_request_log_names_its_fault(clustersim, log, keys, message):
    assert message in serve(clustersim, log, keys, status=2).stderr
