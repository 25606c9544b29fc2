"""A service's `parallel: auto` against deployments written by hand, and against long runs with other seeds."""

import pytest

CHAT = """
cluster:
  nodes: {{compute: {nodes}}}
  fabric: {{kind: rail-optimized}}
jobs:
  chat:
    kind: serving
    model: {model}
    precision: {{weights: fp8, kv_cache: fp8}}
    parallel: auto
    replicas: auto
    requests:
      duration: {duration}
      arrival: {arrival}
      input_tokens: {{lognormal: {{median: {prompt}, sigma: 0.7}}}}
      output_tokens: {{lognormal: {{median: {answer}, sigma: 0.6}}}}
    slo: {slo}
"""
NVL72 = "{server: gb200-nvl72-tray, count: 36, nvlink_domain: 72}"
DEEPSEEK = {"model": "deepseek-v3", "prompt": 2000, "answer": 600, "slo": "{ttft: 3 s, tpot: 50 ms}"}
LLAMA = {"model": "llama-3.1-70b", "prompt": 1500, "answer": 300, "slo": "{ttft: 2 s, tpot: 40 ms}"}


def daily(rate):
    return f"{{kind: daily, rate: {rate} /s, peak_to_trough: 4}}"


def run(clustersim, text, *sets, seed=1):
    options = [word for one in sets for word in ("--set", f"jobs.chat.{one}")]
    return clustersim.json("run", "-", "--seed", seed, *options, input=text)


def at_peak(clustersim, text, rate, *sets, count=100_000):
    """The job in a long run at this rate, with other requests than the search saw."""
    traffic = ["requests.duration=null", f"requests.count={count}",
               f"requests.arrival={{kind: poisson, rate: {rate} /s}}"]
    return run(clustersim, text, *traffic, *sets, seed=77)["jobs"]["chat"]


def serves_well(job):
    return job["meets_slo"] and not job["overloaded"]


def test_wide_experts_and_separate_pools_are_found_on_nvl72(clustersim):
    text = CHAT.format(nodes=NVL72, duration="3 min", arrival="{kind: poisson, rate: 60 /s}", **DEEPSEEK)
    by_hand = run(clustersim, text, "parallel={data: 16}", "replicas=1", "prefill={replicas: 2, parallel: {data: 8}}")
    assert serves_well(by_hand["jobs"]["chat"])

    resolved = clustersim("check", "-", input=text).stdout
    job = at_peak(clustersim, resolved, 60)
    assert job["gpus"] <= by_hand["jobs"]["chat"]["gpus"]
    assert job["layout"]["data"] > 1 and "prefill" in job
    assert serves_well(job)


@pytest.mark.parametrize("service, rate, server, plain", [
    (LLAMA, 40, "dgx-b200", "{tensor: 1}"),
    (LLAMA, 40, "oam-8x-mi355x", "{tensor: 1}"),
    (DEEPSEEK, 15, "dgx-b200", "{tensor: 8}"),
    (DEEPSEEK, 15, "oam-8x-mi325x", "{tensor: 8}"),
])
def test_a_day_of_chat_holds_at_its_peak_on_gpus_too_few_for_one_pool(clustersim, service, rate, server, plain):
    text = CHAT.format(nodes=f"{{server: {server}, count: 16}}", duration="1 d", arrival=daily(rate), **service)
    resolved = clustersim("check", "-", input=text).stdout
    peak = rate * 1.6
    job = at_peak(clustersim, resolved, peak)
    assert serves_well(job)

    replicas = -(-job["gpus"] // int(plain[-2]))
    assert not serves_well(at_peak(clustersim, text, peak, f"parallel={plain}", f"replicas={replicas}", count=10_000))


def test_light_traffic_gets_one_gpu_and_one_pool(clustersim):
    text = CHAT.format(nodes="{server: dgx-h200, count: 1}", duration="1 d", arrival=daily(0.05), model="qwen3-32b",
                       prompt=1000, answer=300, slo="{ttft: 3 s, tpot: 60 ms}")
    summary = run(clustersim, text)
    assert summary["jobs"]["chat"]["gpus"] == 1 and serves_well(summary["jobs"]["chat"])
    assert not summary["warnings"]


def test_capacity_says_how_the_service_is_deployed(clustersim):
    text = CHAT.format(nodes="{server: dgx-h100, count: auto}", duration="10 s", arrival="{kind: poisson, rate: 5 /s}",
                       model="llama-3.1-8b", prompt=2000, answer=10, slo="{ttft: 2 s, itl: 15 ms, attainment: 90%}")
    study = clustersim.json("capacity", "-", input=text)
    assert study["deployment"] == "1 x {tensor: 1} to decode and 1 x {tensor: 1} to prefill"
    assert study["fewest_replicas"]["gpus"] == study["gpus"] == 2
