"""Intervals and evidence. tests/validation checks how often the intervals hold."""

import math

import h5py
import pytest

LLAMA = """cluster: {nodes: {all: {server: dgx-h100, count: 16}}}
jobs:
  j: {kind: training, model: llama-3.1-8b, gpus: 64, seq_len: 4096, global_batch: 256, steps: 100}
"""
CHAT = """cluster: {nodes: {all: {server: dgx-h100, count: 2}}}
jobs:
  j:
    kind: serving
    model: llama-3.1-8b
    requests: {duration: 200 s, arrival: {kind: poisson, rate: 5 /s}, input_tokens: 2000, output_tokens: 100}
"""
OWN_GPU = "{name: next, architecture: hopper, memory: 80 GB, memory_bandwidth: 3 TB/s, flops: {bf16: 900 TFLOP/s}}"


@pytest.fixture
def run(clustersim):
    def job(text, *sets):
        options = [word for each in sets for word in ("--set", each)]
        return clustersim.json("run", "-", *options, input=text)["jobs"]["j"]
    return job


def at(tree, path):
    for key in path.split("."):
        tree = tree[key]
    return tree


def factors(job, path):
    return [at(job["interval"][end], path) / at(job, path) for end in ("low", "high")]


def width(job, path="step_time_s"):
    low, high = factors(job, path)
    return high / low


def test_a_step_s_interval_carries_through(run):
    job = run(LLAMA)
    low, high = factors(job, "step_time_s")
    assert low < 1 < high and job["evidence"]["grade"] == "measured"
    for path in ("time_to_train_s", "end_s", "cost", "cost_per_million_tokens", "energy_per_token_j"):
        assert factors(job, path) == pytest.approx([low, high]), path
    assert factors(job, "tokens_per_s") == pytest.approx([1 / high, 1 / low])


def test_experts_on_amd_are_extrapolated_and_wider(run):
    job = run("""cluster:
  nodes: {compute: {server: {base: oam-8x-mi300x, gpu: mi325x}, count: 16}}
  fabric: {kind: rail-optimized, technology: roce}
jobs:
  j: {kind: training, model: qwen3-235b-a22b, gpus: 128, precision: fp8, seq_len: 4096, global_batch: 256, steps: 2,
      parallel: {pipeline: 8, expert: 8}}
""")
    assert job["evidence"]["grade"] == "extrapolated"
    assert "No measurement trains experts on AMD." in job["evidence"]["reasons"]
    assert width(job) > 1.1 * width(run(LLAMA))


def test_vit_s_interval_reaches_what_was_measured(run):
    job = run("""cluster: {nodes: {all: {server: dgx-a100, count: 1}}}
jobs: {j: {kind: training, model: vit-b-16, gpus: 8, global_batch: 1024, micro_batch: 128, steps: 10}}
""")
    assert factors(job, "step_time_s")[1] > 2.39  # the largest miss of the published runs
    assert job["evidence"]["grade"] == "extrapolated"
    assert any("the model misses such work" in reason for reason in job["evidence"]["reasons"])


def test_a_datasheet_gpu_counts_only_where_it_computes(run):
    spare = f"cluster.nodes.spare={{server: {{base: dgx-h100, gpu: {OWN_GPU}}}, count: 8}}"
    assert run(LLAMA, spare)["evidence"]["grade"] == "measured"
    on_it = run(LLAMA, spare, "jobs.j.placement.group=spare")["evidence"]
    assert on_it["grade"] == "extrapolated" and "'next', which is known only" in on_it["reasons"][0]
    edited = run(LLAMA, "cluster.nodes.all.server={base: dgx-h100, gpu: {memory_bandwidth: 6 TB/s}}")["evidence"]
    assert edited["grade"] == "extrapolated" and "other FLOP/s or bandwidth" in edited["reasons"][0]
    generic = run(LLAMA, "cluster.nodes.all.server={base: dgx-h100, gpu: " + OWN_GPU.replace("hopper", "generic") + "}")
    assert generic["evidence"]["grade"] == "unmeasured"
    collective = "jobs={j: {kind: collective, op: all-reduce, gpus: 8, size: 1 GiB, placement: {group: spare}}}"
    assert run(LLAMA, spare, "jobs=null", collective)["evidence"]["grade"] == "measured"


def test_an_unchecked_effect_counts_only_where_it_takes_time(run):
    storage = "cluster.storage={bandwidth: 100 GB/s}"
    light, heavy = (run(LLAMA, storage, f"jobs.j.input={{sample_size: {size}}}") for size in ("32 kB", "4 GB"))
    assert light["evidence"]["grade"] == "measured"
    assert heavy["breakdown_s"]["input"] > heavy["step_time_s"] / 2
    assert heavy["evidence"]["grade"] == "unmeasured" and "waiting for input" in heavy["evidence"]["reasons"][0]
    assert width(heavy) > 1.5 * width(light)


def test_only_modelled_jobs_on_a_real_machine_have_an_interval(run):
    textbook = run(LLAMA, "simulation.calibration=none")
    assert textbook["interval"] is None and textbook["evidence"]["grade"] == "unmeasured"
    assert "interval" not in run(LLAMA, "jobs=null", "jobs.j={kind: fixed, gpus: 8, duration: 1 h}")


def test_the_interval_covers_another_timing_against_a_neighbour(run):
    job = "{kind: training, model: llama-3.1-8b, gpus: 16, seq_len: 2048, global_batch: 16, zero: 3, steps: 20"
    text = f"""cluster:
  nodes: {{all: {{server: dgx-h100, count: 4}}}}
  fabric: {{nodes_per_leaf: 2, oversubscription: 16}}
jobs:
  j: {job}, placement: {{node_ids: [0, 2]}}}}
  other: {job}, placement: {{node_ids: [1, 3]}}}}
"""
    timings = [run(text, f"jobs.other.submit={delay} ms") for delay in (0, 100, 300)]
    steps = [each["step_time_s"] for each in timings]
    assert max(steps) > 1.01 * min(steps)
    alone = run(text, "jobs.other=null")
    for each in timings:
        assert each["interval"]["low"]["step_time_s"] < alone["step_time_s"] <= min(steps)
        assert each["interval"]["high"]["step_time_s"] > max(steps)


def test_a_closed_load_scales_with_its_speed(run):
    job = run(CHAT, "jobs.j.requests={count: 64, arrival: {kind: closed, concurrency: 16}}")
    low, high = factors(job, "tpot_s.mean")
    assert factors(job, "output_tokens_per_s") == pytest.approx([1 / high, 1 / low])
    assert factors(job, "cost_per_million_tokens") == pytest.approx([low, high])


@pytest.mark.parametrize("load", [0.3, 0.6, 0.9])
def test_a_latency_is_as_uncertain_as_the_capacity_behind_it(run, load):
    """Replicas that are s times slower equal requests that come s times as fast, on a clock s times slower."""
    def at_rate(rate, duration=200):
        return run(CHAT, f"jobs.j.requests.arrival.rate={rate} /s", f"jobs.j.requests.duration={duration} s")

    rate = 5 * load / at_rate(5)["offered_load"]
    job = at_rate(rate)
    for end, slowdown in zip(("low", "high"), factors(job, "offered_load")):
        slower = at_rate(rate * slowdown, 200 / slowdown)
        for key, within in (("tpot_s", 1.6), ("latency_s", 1.6), ("ttft_s", 3)):
            really = slowdown * slower[key]["mean"]
            assert abs(math.log(job["interval"][end][key]["mean"] / really)) < math.log(within), (end, key)
    assert (factors(job, "latency_s.mean")[1] > 3) == (load > 0.8)


def test_the_replicas_needed_follow_the_speed(run):
    sized = "jobs.j.replicas=auto", "jobs.j.slo={ttft: 2 s, tpot: 100 ms}", "jobs.j.requests.duration=20 s"
    job = run(CHAT, *sized, "jobs.j.requests.arrival.rate=120 /s")
    low, high = (job["interval"][end]["replicas"] for end in ("low", "high"))
    assert low < job["replicas"] < high
    for needed, slowdown in zip((low, high), factors(job, "offered_load")):
        assert abs(needed - job["replicas"] * slowdown) < 1


def test_too_few_replicas_say_nothing_of_how_many_are_needed(run):
    job = run(CHAT, "jobs.j.requests.arrival.rate=60 /s", "jobs.j.requests.duration=20 s")
    assert job["overloaded"] and job["interval"]["low"]["replicas"] is job["interval"]["high"]["replicas"] is None
    unloaded = run(CHAT, "jobs.j.requests.arrival.rate=0.1 /s")
    for key in ("ttft_s", "tpot_s"):
        assert job["interval"]["low"][key]["mean"] > unloaded["interval"]["low"][key]["mean"]


def test_a_slight_overload_serves_at_its_capacity_however_short_the_run(run):
    long_answers = "jobs.j.requests={input_tokens: 100, output_tokens: 1500}"
    rate = 1.05 * 5 / run(CHAT, long_answers)["offered_load"]
    job = run(CHAT, long_answers, f"jobs.j.requests.arrival.rate={rate} /s", "jobs.j.requests.duration=30 s")
    assert job["overloaded"] and job["completed"] / job["end_s"] < 0.7 * rate
    assert job["requests_per_s"] == pytest.approx(rate / 1.05, rel=0.12)


def test_a_wait_in_the_queue_is_not_scaled(run):
    job = run(LLAMA, "scheduler.preemption=true",
              "jobs.urgent={kind: fixed, gpus: 128, duration: 100 h, submit: 1 min, priority: 1}")
    for end in ("low", "high"):
        for key in ("time_to_train_s", "end_s"):
            assert 100 * 3600 < job["interval"][end][key] < 101 * 3600


def test_a_run_cut_short_expects_the_failures_that_have_not_come_yet(run):
    sets = ("cluster.nodes.all.count=8", "cluster.storage={bandwidth: 500 GB/s}", "simulation.until=30 min",
            "jobs.j={steps: 1000000, checkpoint: {interval: 10 min}}")
    job = run(LLAMA, *sets, "failures={node: {mtbf: 800 h, repair: 12 h}, restart: 55 min}")
    assert job["interruptions"]["failures"] == 0
    # Every 100 h it loses 5 min of work, restarts for 55 min, and waits for 12 h.
    assert job["time_to_train_s"] == pytest.approx(run(LLAMA, *sets)["time_to_train_s"] * 112 / 99, rel=0.002)


def test_own_measurements_narrow_the_interval_only_where_they_apply(clustersim, run, tmp_path):
    (tmp_path / "job.yaml").write_text(LLAMA)
    rows = [(gpus, 4 * gpus) for gpus in (8, 16, 32, 64)] + [(8, 64), (64, 512)]
    real = [1.1 * run(LLAMA, f"jobs.j.gpus={gpus}", f"jobs.j.global_batch={batch}")["step_time_s"]
            for gpus, batch in rows]
    lines = [f"{gpus},{batch},{time}" for (gpus, batch), time in zip(rows, real)]
    (tmp_path / "steps.csv").write_text("\n".join(["gpus,global_batch,step_time_s", *lines]))
    clustersim("calibrate", "job.yaml", "steps.csv", "-o", "ours.yaml")
    ours = "simulation.calibration=ours.yaml"

    like = run(LLAMA, ours)
    assert width(like) < 1.1 < width(run(LLAMA)) and "your own" in like["evidence"]["reasons"][0]
    assert like["interval"]["low"]["step_time_s"] < real[3] < like["interval"]["high"]["step_time_s"]
    for change in ("cluster.nodes.all.server=dgx-h200", "jobs.j.software=pytorch-compiled", "jobs.j.precision=fp8",
                   "cluster.nodes.all.server={base: dgx-h100, gpu: {memory_bandwidth: 6 TB/s}}",
                   "jobs.j={model: qwen3-30b-a3b, parallel: {expert: 8}, seq_len: 2048}"):
        before, after = run(LLAMA, change), run(LLAMA, change, ours)
        assert width(after) > 0.97 * width(before) and "your own" not in str(after["evidence"]), change
        assert after["interval"]["low"]["step_time_s"] < 1.02 * before["interval"]["low"]["step_time_s"], change

    # A stored scenario has the points in it.
    clustersim("run", "job.yaml", "--set", ours, "-o", "run.h5")
    (tmp_path / "ours.yaml").unlink()
    assert run(clustersim("show", "run.h5", "--scenario").stdout)["interval"] == like["interval"]


@pytest.mark.parametrize("setting, message", [
    ("without_source=nobody", "no published measurement is from 'nobody'"),
    ("kept_out=[{kind: training, figure: ttft, slowdown: 1, features: {}}]", "has no such error"),
])
def test_evidence_that_would_have_no_effect_is_refused(clustersim, setting, message):
    assert message in clustersim("run", "-", "--set", f"simulation.{setting}", input=LLAMA, status=2).stderr


def test_the_terminal_and_a_sweep_show_them(clustersim, run, tmp_path):
    low, high = factors(run(LLAMA), "step_time_s")
    text = clustersim("run", "-", input=LLAMA).stdout
    assert "80% interval  step time " in text and "Evidence      measured. " in text and "Mean error" not in text

    (tmp_path / "sweep.yaml").write_text(LLAMA + "sweep: {grid: {jobs.j.gpus: [32, 64]}}\n")
    assert f"{low - 1:+.0%} to {high - 1:+.0%}" in clustersim("sweep", "sweep.yaml", "-o", "s.h5").stdout
    with h5py.File(tmp_path / "s.h5") as file:
        points = file["points"]
        assert points["jobs.j.interval.high.step_time_s"][1] == pytest.approx(high * points["jobs.j.step_time_s"][1])
        assert not [name for name in points if "features" in name]
