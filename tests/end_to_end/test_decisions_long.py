"""A long service is sampled. The same run with `sample_services: false` says what it should give."""

import h5py
import pytest

CHAT = """\
cluster: {nodes: {compute: {server: dgx-h100, count: 1}}}
jobs:
  s:
    kind: serving
    model: llama-3.1-8b
    parallel: {tensor: 2}
    replicas: 2
    requests:
      duration: 2 h
      arrival: {kind: daily, rate: 72 /s, peak_to_trough: 4, period: 2 h, peak_at: 1 h}
      input_tokens: {lognormal: {median: 400, sigma: 0.7}}
      output_tokens: {lognormal: {median: 20, sigma: 0.6}}
    slo: {ttft: 1 s, tpot: 40 ms}
"""

# It serves one request at a time, in 10 ms: a queue whose capacity is 100 requests a second.
QUEUE = """\
cluster:
  nodes:
    compute:
      count: 1
      server: {base: dgx-h100, gpu: {base: h100-sxm, memory_bandwidth: 1e9 TB/s, flops: {bf16: 1e12 TFLOP/s}}}
simulation: {calibration: none}
jobs:
  s:
    kind: serving
    model: llama-3.1-8b
    software: {base: vllm, iteration_overhead: 10 ms, schedules_ahead: false}
    max_batch: 1
    requests: {duration: 3 h, arrival: {kind: poisson, rate: 50 /s}, input_tokens: 100, output_tokens: 1}
"""

# The service and the training job each have a server under both leaves, and share the thin links between them.
RIVALS = """\
cluster:
  nodes: {compute: {server: {base: dgx-h100, gpus: 1, nics: {count: 1}}, count: 4}}
  fabric: {kind: fat-tree, nodes_per_leaf: 2, oversubscription: 2}
jobs:
  s:
    kind: serving
    model: llama-3.1-8b
    prefill: {replicas: 1}
    placement: {node_ids: [0, 2]}
    requests:
      duration: 4 h
      arrival: {kind: poisson, rate: 36 /s}
      input_tokens: {lognormal: {median: 300, sigma: 0.5}}
      output_tokens: {uniform: [2, 4]}
  train:
    kind: training
    model: {layers: 4, hidden: 8192, ffn: 32768, heads: 64, vocab: 1024}
    gpus: 2
    placement: {node_ids: [1, 3]}
    seq_len: 4096
    global_batch: 16
    time_limit: 4 h
    steps: 1e6
"""


def run(clustersim, scenario, *sets):
    return clustersim.json("run", "-", *(f"--set={one}" for one in sets), input=scenario)


def at(figures, path):
    for key in path.split("."):
        figures = figures[key]
    return figures


def agreeing(clustersim, scenario, *sets, means=0.03, tails=0.1):
    """The sampled run and the full one, which agree within the tolerances of docs/models/serving.md."""
    sampled = run(clustersim, scenario, *sets)
    full = run(clustersim, scenario, *sets, "simulation.sample_services=false")
    assert "simulated_share" in sampled["jobs"]["s"] and "simulated_share" not in full["jobs"]["s"]
    tolerances = {
        1e-9: ["completed", "rejected", "requests_per_s", "output_tokens_per_s", "replica_restarts"],
        0.01: ["end_s", "energy_j", "cost", "offered_load"],
        means: ["ttft_s.mean", "latency_s.mean", "mean_in_flight", "mean_batch_size"],
        tails: ["ttft_s.p99", "latency_s.p99"],
    }
    for tolerance, paths in tolerances.items():
        for path in paths:
            assert at(sampled, f"jobs.s.{path}") == pytest.approx(at(full, f"jobs.s.{path}"), rel=tolerance), path
    return sampled, full


def test_a_day_of_chat_agrees_with_the_full_run(clustersim):
    sampled, full = agreeing(clustersim, CHAT, "jobs.s.max_context=4000", "jobs.s.slo.tpot=15 ms")
    assert sampled["jobs"]["s"]["simulated_share"] < 0.4 and sampled["jobs"]["s"]["rejected"] > 0
    for path in ["jobs.s.tpot_s.mean", "jobs.s.itl_s.mean", "jobs.s.kv_cache_use", "cluster.gpu_time.computing",
                 "cluster.gpu_time.communicating"]:
        assert at(sampled, path) == pytest.approx(at(full, path), rel=0.03), path
    missed = [1 - one["jobs"]["s"]["slo_attainment"] for one in (sampled, full)]
    assert missed[1] > 0.003 and missed[0] == pytest.approx(missed[1], rel=0.2)


@pytest.mark.parametrize("pattern", ["peak_to_trough: 4, peak_at: 90 min", "profile: [1, 1, 1, 3, 1, 1]"])
def test_the_backlog_of_a_peak_builds_in_full(clustersim, pattern):
    rate = 65 if "trough" in pattern else 48
    arrival = f"jobs.s.requests.arrival={{kind: daily, rate: {rate} /s, period: 3 h, {pattern}}}"
    _, full = agreeing(clustersim, QUEUE, arrival)
    assert full["jobs"]["s"]["latency_s"]["p99"] > 30


def test_a_slow_replica_that_gets_its_full_turn_hides_no_backlog(clustersim):
    gpu = "{base: h100-sxm, memory_bandwidth: 1.4 TB/s}"
    slow = f"cluster.nodes.slow={{count: 1, server: {{base: dgx-h100, gpus: 1, gpu: {gpu}}}}}"
    service = run(clustersim, QUEUE, slow, "cluster.nodes.compute.server.gpus=1", "jobs.s.replicas=2",
                  "jobs.s.routing=round-robin", "jobs.s.requests.arrival.rate=140/s",
                  "jobs.s.requests.duration=1 h")["jobs"]["s"]
    assert "simulated_share" not in service and service["latency_s"]["p99"] > 30


def test_a_failure_finds_the_requests_in_flight_and_its_backlog_is_simulated(clustersim):
    failure = "failures={restart: 1 h, events: [{gpu: 0, at: 5000 s, repair: 5 min}]}"
    sampled, _ = agreeing(clustersim, QUEUE, failure, "cluster.nodes.compute.server.gpus=1")
    assert sampled["jobs"]["s"]["latency_s"]["max"] == pytest.approx(300, abs=1)


def test_a_sample_that_cannot_decide_the_slo_says_so(clustersim):
    """Half the requests of an M/D/1 queue at half load find it idle, and are answered at once."""
    limits = [f"jobs.s.slo={{latency: 10.1 ms, attainment: {share}}}" for share in (0.5, 0.1)]
    close, clear = (" ".join(run(clustersim, QUEUE, limit)["warnings"]) for limit in limits)
    assert "cannot tell" in close and "cannot tell" not in clear


def test_a_run_that_is_cut_short_counts_its_last_rest(clustersim):
    service = run(clustersim, QUEUE, "jobs.s.requests.duration=1 d", "simulation.until=10100 s")["jobs"]["s"]
    assert service["simulated_share"] < 0.15
    assert service["completed"] == pytest.approx(50 * 10100, rel=0.005)
    assert service["mean_batch_size"] == pytest.approx(0.5, rel=0.02)


def test_prefix_caches_fill_before_the_sampling_starts(clustersim):
    """Each of the 2,000 prefixes misses once, and then always hits: the cache is too large to forget one."""
    service = run(clustersim, QUEUE, "jobs.s.requests.shared_prefix={tokens: 50, groups: 2000}",
                  "cluster.nodes.compute.server.gpu.memory=2 TB")["jobs"]["s"]
    assert service["simulated_share"] < 0.25
    assert service["prefix_hit_rate"] == pytest.approx(0.5 * (1 - 2000 / service["completed"]), rel=1e-4)


@pytest.mark.parametrize("arrival", ["{kind: closed, concurrency: 2}", "{kind: bursty, rate: 50 /s}"])
def test_traffic_with_a_memory_of_its_own_is_not_sampled(clustersim, arrival):
    duration = "90 min" if "closed" in arrival else "3 h"
    service = run(clustersim, QUEUE, f"jobs.s.requests.arrival={arrival}", f"jobs.s.requests.duration={duration}")
    assert service["jobs"]["s"]["completed"] > 500000 and "simulated_share" not in service["jobs"]["s"]


def test_a_trace_of_requests_has_them_all_and_the_summary_says_when_it_samples(clustersim, tmp_path):
    completed = clustersim.json("run", "-", "-o", "all.h5", input=QUEUE)["jobs"]["s"]["completed"]
    with h5py.File(tmp_path / "all.h5") as trace:
        assert len(trace["requests/request"]) == completed
    brief = clustersim("run", "-", "-o", "brief.h5", "--set=simulation.trace.level=summary", input=QUEUE)
    assert "of the requests were simulated" in brief.stdout


@pytest.mark.parametrize("nic", ["400 Gb/s", "50 Gb/s"])
def test_training_that_shares_links_with_the_service_keeps_its_pace(clustersim, nic):
    """The fast links leave the service unharmed, so the job also jumps through its windows."""
    sampled, full = agreeing(clustersim, RIVALS, f"cluster.nodes.compute.server.nics.rate={nic}")
    assert sampled["jobs"]["s"]["simulated_share"] < 0.4
    assert sampled["jobs"]["train"]["step_time_s"] == pytest.approx(full["jobs"]["train"]["step_time_s"], rel=0.01)


def test_services_that_share_links_meet_each_others_traffic(clustersim):
    twin = RIVALS[RIVALS.index("  s:"):RIVALS.index("  train:")].replace("  s:", "  twin:").replace("[0, 2]", "[1, 3]")
    scenario = (RIVALS[:RIVALS.index("  train:")] + twin).replace("4 h", "10 min")
    slow = "cluster.nodes.compute.server.nics.rate=50 Gb/s"
    sampled = run(clustersim, scenario.replace("10 min", "4 h"), slow)["jobs"]["s"]
    short, alone = (run(clustersim, scenario, slow, *sets)["jobs"]["s"] for sets in ([], ["jobs.twin=null"]))
    assert sampled["simulated_share"] < 0.4
    assert short["kv_transfer_s"]["mean"] > 1.2 * alone["kv_transfer_s"]["mean"]
    assert sampled["kv_transfer_s"]["mean"] == pytest.approx(short["kv_transfer_s"]["mean"], rel=0.05)
