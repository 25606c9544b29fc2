"""tune, scale and capacity."""

import csv
import io
import textwrap

import pytest

TRAINING = """\
cluster: {nodes: {compute: {server: dgx-h100, count: 2}}}
jobs:
  train:
    kind: training
    model: llama-3.2-3b
    gpus: 16
    seq_len: 2048
    global_batch: 32
    steps: 10
"""

SERVING = """\
cluster: {nodes: {compute: {server: dgx-h100}}}
jobs:
  chat:
    kind: serving
    model: llama-3.1-8b
    replicas: 2
    requests: {count: 2000, arrival: {kind: poisson, rate: 20 /s}, input_tokens: 1000, output_tokens: 20}
    slo: {ttft: 200 ms}
"""


def test_tune_prints_yaml_that_runs_as_it_said(clustersim):
    tuned = clustersim.json("tune", "-", "--top", 3, input=TRAINING)
    times = [layout["step_time_s"] for layout in tuned["layouts"]]
    assert len(times) == 3 and times == sorted(times) and times[0] <= tuned["given"]["step_time_s"]
    for layout in tuned["layouts"]:
        job = clustersim.json("run", "-", input=TRAINING + textwrap.indent(layout["yaml"], "    "))["jobs"]["train"]
        assert job["step_time_s"] == pytest.approx(layout["step_time_s"], rel=1e-6)
        assert job["layout"] == layout["layout"] and job["fits"]
    auto = clustersim.json("run", "-", "--set", "jobs.train.parallel=auto", input=TRAINING)["jobs"]["train"]
    assert auto["step_time_s"] == pytest.approx(times[0], rel=1e-6)
    assert tuned["layouts"][0]["yaml"] in clustersim("tune", "-", input=TRAINING).stdout


def test_tune_keeps_what_it_is_told_to(clustersim):
    tuned = clustersim.json("tune", "-", "--set", "jobs.train.parallel.tensor=4", "--keep", "tensor", input=TRAINING)
    assert {layout["layout"]["tensor"] for layout in tuned["layouts"]} == {4}


def test_tune_needs_no_valid_layout_to_start_from(clustersim):
    small_batch = ["-", "--set", "jobs.train.global_batch=4"]
    clustersim("run", *small_batch, input=TRAINING, status=2)
    assert clustersim.json("tune", *small_batch, input=TRAINING)["layouts"][0]["layout"]["data"] <= 4


def test_scale_matches_the_closed_form_of_a_ring(clustersim):
    """Without overlap, a step is the compute of one GPU and an all-reduce, in which each sends 2 (N - 1) / N."""
    scenario = """
        simulation: {calibration: none}
        cluster: {nodes: {compute: {server: {gpu: h100-sxm, gpus: 1, interconnect: pcie, nics: {rate: 100 Gb/s}}}}}
        jobs:
          train: {kind: training, model: resnet-50, gpus: 1, global_batch: 64, micro_batch: 64, steps: 1,
                  zero: 0, overlap: {data: false}, software: {gradients: fp32}}
    """
    scenario = textwrap.dedent(scenario)
    gradients = 4 * clustersim.json("run", "-", input=scenario)["jobs"]["train"]["parameters"]
    study = clustersim.json("scale", "-", "--weak", "--gpus", "1,2,8", input=scenario)
    assert "strong" not in study
    one, *more = study["weak"]
    for row in more:
        n = row["gpus"]
        step = one["step_time_s"] + 2 * (n - 1) / n * gradients / 12.5e9
        assert row["global_batch"] == 64 * n and row["limited_by"] == "data_comm"
        assert row["efficiency"] == pytest.approx(one["step_time_s"] / step, rel=0.01)
        assert row["efficiency"] + sum(row["losses"].values()) == pytest.approx(1)


def test_scale_gives_a_count_that_cannot_run_its_reason(clustersim):
    text = clustersim("scale", "-", "--strong", "--gpus", "8,32,64", "--format", "csv", input=TRAINING).stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["status"] for row in rows] == ["ok", "ok", "infeasible"]
    assert [row["global_batch"] for row in rows[:2]] == ["32", "32"]
    assert "does not divide" in rows[2]["reason"]


def test_capacity_brackets_the_highest_rate(clustersim):
    study = clustersim.json("capacity", "-", "--rate", "150/s", input=SERVING)

    def meets_slo(rate, replicas=2):
        sets = ["--set", f"jobs.chat.requests.arrival.rate={rate} /s", "--set", f"jobs.chat.replicas={replicas}"]
        return clustersim.json("run", "-", *sets, input=SERVING)["jobs"]["chat"]["meets_slo"]

    highest = study["highest_rate"]["rate_per_s"]
    assert meets_slo(highest) and not meets_slo(highest * 1.05)
    fewest = study["fewest_replicas"]["replicas"]
    assert meets_slo(150, fewest) and not meets_slo(150, fewest - 1)
    assert study["curve"][0]["sustained"] and study["curve"][-1]["overloaded"]


def test_capacity_without_an_slo_is_one_over_the_service_time(clustersim):
    sets = ["--set", "jobs.chat.slo=null", "--set", "jobs.chat.replicas=1", "--set", "jobs.chat.max_batch=1",
            "--set", "simulation.calibration=none"]
    alone = clustersim.json("run", "-", *sets, "--set", "jobs.chat.requests.count=1", input=SERVING)
    highest = clustersim.json("capacity", "-", *sets, input=SERVING)["highest_rate"]["rate_per_s"]
    assert highest == pytest.approx(1 / alone["jobs"]["chat"]["latency_s"]["mean"], rel=0.02)


def test_replicas_without_an_slo_keep_up_with_the_peaks(clustersim):
    daily = "{kind: daily, rate: 60 /s, period: 30 s, peak_at: 15 s}"
    sets = ["--set", "jobs.chat.slo=null", "--set", f"jobs.chat.requests.arrival={daily}"]
    job = clustersim.json("run", "-", *sets, "--set", "jobs.chat.replicas=auto", input=SERVING)["jobs"]["chat"]
    assert job["peak_offered_load"] <= 1 < job["peak_offered_load"] * job["replicas"] / (job["replicas"] - 1)


def test_capacity_is_that_of_the_peak_however_short_the_run(clustersim):
    sets = ["--set", "jobs.chat.slo=null", "--set", "jobs.chat.max_batch=1", "--set", "jobs.chat.requests.count=1",
            "--set", "jobs.chat.requests.output_tokens=1", "--set", "simulation.calibration=none"]
    service_time = clustersim.json("run", "-", *sets, input=SERVING)["jobs"]["chat"]["latency_s"]["mean"]
    # The peak is 1.5 times the mean, and needs 4.5 replicas.
    daily = f"jobs.chat.requests.arrival={{kind: daily, rate: {3 / service_time} /s, peak_to_trough: 3}}"
    study = clustersim.json("capacity", "-", *sets, "--set", daily, input=SERVING)
    assert study["highest_rate"]["peak_rate_per_s"] == pytest.approx(2 / service_time, rel=0.02)
    assert study["highest_rate"]["rate_per_s"] == pytest.approx(2 / service_time / 1.5, rel=0.02)
    assert study["fewest_replicas"]["replicas"] == 5


def test_capacity_says_when_no_rate_meets_the_slo(clustersim):
    study = clustersim.json("capacity", "-", "--set", "jobs.chat.slo.ttft=1 ms", input=SERVING)
    assert study["highest_rate"] is None and "no number of replicas" in study["fewest_replicas"]["reason"]


@pytest.mark.parametrize(
    "arguments, scenario, message",
    [
        (["tune"], SERVING, "needs a training job"),
        (["tune", "--job", "trian"], TRAINING, "Did you mean 'train'"),
        (["tune", "--keep", "tensors"], TRAINING, "Did you mean 'tensor'"),
        (["tune", "--top", "0"], TRAINING, "at least 1"),
        (["scale", "--gpus", "8,x"], TRAINING, "--gpus needs a whole number"),
        (["scale", "--gpus", "0"], TRAINING, "--gpus needs numbers from 1"),
        (["scale", "--format", "xml"], TRAINING, "Unknown --format"),
        (["capacity"], TRAINING, "needs a serving job"),
        (["capacity", "--rate", "40"], SERVING, "--rate"),
    ],
)
def test_bad_input(clustersim, arguments, scenario, message):
    assert message in clustersim(*arguments, "-", input=scenario, status=2).stderr
