"""calibrate reads what nccl-tests and vllm bench serve write, and moves only what they measured."""

import gzip
import json

import pytest
import yaml

DGX = "cluster: {nodes: {all: {server: dgx-h100, count: 2}}}\n"
PCIE = """{server: {gpu: a100-pcie-40gb, gpus: 2, interconnect: pcie, sockets: 2, pcie: {switches: 0},
  nics: {count: 1, rate: 200 Gb/s}}}"""
SERVICE = """cluster: {nodes: {n: {server: {gpu: h100-sxm, gpus: 2, interconnect: nvswitch}}}}
jobs:
  chat: {kind: serving, model: llama-3.1-8b, requests: {count: 1, input_tokens: 1, output_tokens: 1}}
"""
TIMES = {2**20: 50e-6, 2**25: 250e-6, 2**30: 4e-3}
# All-reduce between two A100s on PCIe: 17 us and then 3.7 GB/s, or 142 us and then 14.4 GB/s.
PCIE_TIMES = {size: min(17e-6 + size / 3.7e9, 142e-6 + size / 14.4e9) for size in (4**n for n in range(5, 16))}


def fitted(number, width):
    """With as many decimals as fit its column, as nccl-tests prints."""
    texts = [f"{number:{width}.{decimals}f}" for decimals in (2, 1, 0)] + [f"{number:.1e}"]
    return next(text for text in texts if len(text) <= width)


def printed(times, ranks=8, factor=1.75, middle="sum -1", parts=1, cpu=False, iterations=False, stamp="", in_place="0"):
    lines = ["# nThread 1 nGpus 1 minBytes 1 maxBytes 1 step: 2(factor)"]
    lines += [f"#  Rank {rank} Group 0 Pid 1 on n{rank // 8} device {rank % 8} [0000:1b:00]" for rank in range(ranks)]
    half = f" {'cputime' if cpu else 'time'} algbw busbw #wrong" + " i_min i_max i_p99 i_cv%" * iterations
    lines.append("# size count type redop root" + 2 * half + " timestamp" * bool(stamp))
    for size, seconds in times.items():
        algbw = size / seconds / 1e9
        half = f"{fitted(12.5 if cpu else seconds * 1e6, 7)} {fitted(algbw, 6)} {fitted(algbw * factor, 6)}"
        more = " 48.10 53.00 53.00 1.20" * iterations
        lines.append(f"{size} {size // 4 // parts} float {middle} {half} 0{more} {half} {in_place}{more} {stamp}")
    return "\n".join(lines) + "\n"


def written(times, processes=8, each=1, time="time", factor=1.75, program="all_reduce_perf", env=()):
    """The file of -J, which lists the first rank of each process."""
    devices = [{"rank": rank, "group": 0, "hostname": f"n{rank // 8}", "device_info": "NVIDIA H100 80GB HBM3"}
               for rank in range(0, processes * each, each)]
    results = []
    for size, seconds in times.items():
        half = {time: seconds * 1e6 if time == "time" else 12.5, "alg_bw": round(size / seconds / 1e9, 6),
                "bus_bw": round(size / seconds / 1e9 * factor, 6), "nwrong": 0.0}
        results.append({"size": size, "count": size // 4, "type": "float", "redop": "sum", "root": "    -1",
                        "out_of_place": half, "in_place": half})
    return json.dumps({"version": 3, "args": [f"./build/{program}", "-J", "out.json"], "env": list(env),
                       "config": {"nthreads": each, "ngpus": 1, "devices": devices}, "results": results})


def calibrate(clustersim, scenario, *texts, status=0):
    names = [f"run{i}" for i in range(len(texts))]
    for name, text in zip(["s.yaml", *names], [scenario, *texts]):
        (clustersim.directory / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    done = clustersim("calibrate", "s.yaml", *names, "-o", "ours.yaml", "--json", status=status)
    return done.stderr if status else json.loads(done.stdout)


def times_of(measurement):
    return {point["size_bytes"]: point["measured"] for point in measurement["points"]}


LAYOUTS = {
    "timestamps": (printed(TIMES, stamp="2026-03-01 10:00:00"), "all-reduce on 8 GPUs"),
    "cpu times": (printed(TIMES, cpu=True), "all-reduce on 8 GPUs"),
    "cpu times with a root": (printed(TIMES, factor=1, middle="none 3", cpu=True), "broadcast on 8 GPUs"),
    "iterations": (printed(TIMES, 8, 7 / 8, "none -1", 8, iterations=True, in_place="N/A"), "all-to-all on 8 GPUs"),
    "gzip": (gzip.compress(printed(TIMES).encode()), "all-reduce on 8 GPUs"),
    "json": (written(TIMES), "all-reduce on 8 GPUs"),
    "json of cpu times": (written(TIMES, time="cpu_time"), "all-reduce on 8 GPUs"),
    "json of threads": (written(TIMES, 2, 8, factor=15 / 8), "all-reduce on 16 GPUs, 8 a node"),
    "json of a ring": (written(TIMES, env=["NCCL_ALGO=Ring"]), "all-reduce on 8 GPUs, ring"),
    "json of sendrecv": (written(TIMES, factor=1, program="sendrecv_perf"), "send-recv on 8 GPUs"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_of_nccl_tests_gives_the_same_times(clustersim, layout):
    text, title = LAYOUTS[layout]
    [measurement] = calibrate(clustersim, DGX, text)["measurements"]
    assert measurement["title"] == title and times_of(measurement) == pytest.approx(TIMES, rel=1e-3)


@pytest.mark.parametrize("seconds", [2**33 / 600.64e9, 12.4])
def test_numbers_lose_decimals_to_fit_their_columns(clustersim, seconds):
    [measurement] = calibrate(clustersim, DGX, printed({2**33: seconds}))["measurements"]
    assert times_of(measurement) == pytest.approx({2**33: seconds}, rel=0.01)


def test_a_cpu_time_is_never_taken_for_the_operations(clustersim):
    result = calibrate(clustersim, DGX, printed({1024: 30e-6, **TIMES}, cpu=True))
    assert set(times_of(result["measurements"][0])) == set(TIMES) and "-C 1" in result["warnings"][0]


def test_json_with_little_more_than_its_times_is_enough(clustersim):
    row = {"size": 2**30, "count": 2**28, "type": "float", "redop": "sum",
           "out_of_place": {"time": 4000.0, "alg_bw": 268.4, "bus_bw": 469.8}}
    run = {"config": {"devices": [{"rank": rank, "hostname": "n0"} for rank in range(8)]}, "results": [row]}
    [measurement] = calibrate(clustersim, DGX, json.dumps(run))["measurements"]
    assert measurement["title"] == "all-reduce on 8 GPUs" and times_of(measurement) == {2**30: 0.004}


@pytest.mark.parametrize("failed", [
    printed({}) + "n0: Test NCCL failure common.cu:1 'unhandled system error'\n",
    "n0: Test CUDA failure common.cu:1 'out of memory'\n",
    "mpirun was unable to launch the application, as it could not, alas,\nfind it, or run it, here, or there\n",
    "", written({}), written(TIMES)[:-80],
], ids=["nccl", "cuda", "launcher", "empty", "json", "json cut short"])
def test_a_failed_run_is_skipped_aloud(clustersim, failed):
    result = calibrate(clustersim, DGX, printed(TIMES), failed)
    [warning] = [each for each in result["warnings"] if each.startswith("run1")]
    assert len(result["measurements"]) == 1 and "skipped" in warning
    assert "No measurement is left" in calibrate(clustersim, DGX, failed, status=2)


def test_a_failed_run_among_others_in_one_file_is_pointed_out(clustersim):
    result = calibrate(clustersim, DGX, printed({}) + "n0: Test NCCL failure common.cu:1\n" + printed(TIMES))
    assert len(result["measurements"]) == 1 and "run0:11: a run failed" in result["warnings"][0]


@pytest.mark.parametrize("beside", ["", ", unused: {server: dgx-a100}"])
def test_a_pcie_log_leaves_nvlink_servers_as_they_were(clustersim, beside):
    result = calibrate(clustersim, f"cluster: {{nodes: {{n: {PCIE}{beside}}}}}", printed(PCIE_TIMES, 2, 1))
    assert result["errors"]["collective"]["kept_out"] < 0.15 < result["errors"]["collective"]["before"]
    assert not [each for each in result["constants"] if "nvlink" in each["path"]]
    dgx = ("cluster: {nodes: {n: {server: dgx-a100}}}\n"
           "jobs: {c: {kind: collective, op: all-reduce, gpus: 8, size: [1 KiB, 8 MiB, 1 GiB]}}")
    builtin, ours = (clustersim.json("run", "-", "--set", f"simulation.calibration={name}", input=dgx)["jobs"]["c"]
                     for name in ("builtin", "ours.yaml"))
    assert [size["time_s"] for size in ours["sizes"]] == [size["time_s"] for size in builtin["sizes"]]


def test_a_log_of_one_rank_on_each_server_leaves_nvlink_as_it_was(clustersim):
    times = {size: 45e-6 + size / 45e9 for size in PCIE_TIMES}
    result = calibrate(clustersim, DGX, printed(times, 2, 1).replace("on n0 device 1", "on n1 device 0"))
    assert result["errors"]["collective"]["after"] < 0.05
    assert not [each for each in result["constants"] if "nvlink" in each["path"]]


def test_sizes_that_were_right_are_not_given_up_for_the_others(clustersim):
    cluster = f"cluster: {{nodes: {{n: {PCIE}}}}}\n"
    sizes = ", ".join(f"{size} B" for size in PCIE_TIMES)
    job = f"jobs: {{c: {{kind: collective, op: all-reduce, gpus: 2, size: [{sizes}]}}}}"
    predicted = clustersim.json("run", "-", input=cluster + job)["jobs"]["c"]["sizes"]
    # No latency or rate gives this step.
    times = {size: each["time_s"] + 60e-6 * (size > 1024) for size, each in zip(PCIE_TIMES, predicted)}
    result = calibrate(clustersim, cluster, printed(times, 2, 1))
    smallest = result["measurements"][0]["points"][0]
    assert smallest["after"] == pytest.approx(smallest["measured"], rel=0.151)
    assert result["errors"]["collective"]["after"] < result["errors"]["collective"]["before"]


def benchmark(**keys):
    return json.dumps({"backend": "vllm", "num_prompts": 16, "request_rate": "inf", "max_concurrency": 4,
                       "completed": 16, "total_input_tokens": 16 * 500, "total_output_tokens": 16 * 30,
                       "output_throughput": 450.0, "mean_ttft_ms": 45.0, "mean_tpot_ms": 7.5, **keys})


def served(clustersim, requests, *sets):
    sets = ["jobs.chat.requests=null", f"jobs.chat.requests={{{requests}}}", *sets]
    options = [word for each in sets for word in ("--set", each)]
    return clustersim.json("run", "-", *options, input=SERVICE)["jobs"]["chat"]


def test_appended_benchmarks_give_back_the_engine(clustersim, tmp_path):
    (tmp_path / "truth.yaml").write_text("serving-software: {vllm: {iteration_overhead: 10 ms}}")

    def run(users, calibration):
        requests = f"count: 16, arrival: {{kind: closed, concurrency: {users}}}, input_tokens: 500, output_tokens: 30"
        return served(clustersim, requests, f"simulation.calibration={calibration}")

    results = []
    for users in (1, 4, 16):
        job = run(users, "truth.yaml")
        results.append(benchmark(max_concurrency=users, output_throughput=job["output_tokens_per_s"],
                                 mean_ttft_ms=1e3 * job["ttft_s"]["mean"], mean_tpot_ms=1e3 * job["tpot_s"]["mean"]))
    errors = calibrate(clustersim, SERVICE, "\n".join(results))["errors"]["serving"]
    assert errors["points"] == 9 and errors["before"] > 0.1 and errors["kept_out"] < 0.05
    assert "vllm" in yaml.safe_load((tmp_path / "ours.yaml").read_text())["serving-software"]
    assert run(8, "ours.yaml")["tpot_s"]["mean"] == pytest.approx(run(8, "truth.yaml")["tpot_s"]["mean"], rel=0.05)


@pytest.mark.parametrize("keys, arrival, sets", [
    ({"max_concurrency": None}, "closed, concurrency: 16", []),
    ({"request_rate": 100}, "closed, concurrency: 4", []),
    ({"request_rate": 2.0}, "gamma, rate: 2 /s, cv: 1", []),
    ({"request_rate": 9.0, "max_concurrency": None, "burstiness": 0.25}, "gamma, rate: 9 /s, cv: 2", []),
    ({"request_rate": 9.0, "max_concurrency": None, "burstiness": float("inf")}, "gamma, rate: 9 /s, cv: 0", []),
    ({"tp": "2"}, "closed, concurrency: 4", ["jobs.chat.parallel.tensor=2"]),
])
def test_a_benchmark_is_simulated_under_its_own_traffic(clustersim, keys, arrival, sets):
    [measurement] = calibrate(clustersim, SERVICE, benchmark(**keys))["measurements"]
    job = served(clustersim, f"count: 16, arrival: {{kind: {arrival}}}, input_tokens: 500, output_tokens: 30", *sets)
    points = {point["figure"]: (point["measured"], point["before"]) for point in measurement["points"]}
    assert points["ttft_s"] == (0.045, job["ttft_s"]["mean"]) and points["tpot_s"] == (0.0075, job["tpot_s"]["mean"])
    assert ("output_tokens_per_s" in points) == arrival.startswith("closed")


def test_the_scenarios_own_traffic_and_end_are_no_part_of_a_benchmark(clustersim):
    own = SERVICE.replace("input_tokens: 1,", "input_tokens: 900, shared_prefix: {tokens: 480},")
    plain = calibrate(clustersim, SERVICE, benchmark())
    assert calibrate(clustersim, own + "simulation: {until: 0.3 s}", benchmark()) == plain


@pytest.mark.parametrize("keys, job, warning", [
    ({"model_id": "Qwen/Qwen3-14B"}, "", "has 8.03 billion parameters"),
    ({"model_id": "nvidia/Llama-3.1-8B-Instruct-FP8"}, "", "has 16 bits"),
    ({"backend": "sglang"}, "", "the backend 'sglang'"),
    ({"spec_decode_acceptance_rate": 70.5}, "", "no 'speculative'"),
    ({}, "replicas: auto, slo: {ttft: 1 s},", "'auto' may choose another"),
    ({"model_id": "nvidia/Llama-3.1-8B-Instruct-FP8", "backend": "openai", "max_num_seqs": "None"},
     "precision: {weights: fp8}, software: sglang,", None),
])
def test_a_benchmark_of_another_server_than_the_jobs_gets_a_warning(clustersim, keys, job, warning):
    result = calibrate(clustersim, SERVICE.replace("requests:", f"{job} requests:"), benchmark(**keys))
    found = [each for each in result["warnings"] if "this result" in each]
    assert [warning in each for each in found] == [True] if warning else not found


def test_a_detailed_benchmark_has_each_requests_lengths(clustersim, tmp_path):
    inputs, outputs = [100, 900] * 8, [50, 10] * 8
    text = benchmark(num_prompts=17, failed=1, input_lens=[7000, *inputs], output_lens=[0, *outputs])
    result = calibrate(clustersim, SERVICE, json.dumps(json.loads(text), indent=2))
    (tmp_path / "lengths.csv").write_text("input_tokens,output_tokens\n100,50\n900,10\n")
    job = served(clustersim, "file: lengths.csv, count: 16, arrival: {kind: closed, concurrency: 4}")
    assert result["measurements"][0]["points"][0]["before"] == job["output_tokens_per_s"]
    assert "1 of its requests failed" in result["warnings"][0]


def test_benchmarks_that_cannot_be_used_are_skipped_aloud(clustersim):
    results = [benchmark(completed=0), benchmark()[:70], benchmark(completed=8), benchmark(ramp_up_strategy="linear"),
               benchmark(max_concurrency=None, max_concurrent_requests=3), benchmark()]
    result = calibrate(clustersim, SERVICE, "\n".join(results))
    assert [each["place"] for each in result["measurements"]] == ["run0:6"]
    for line, why in enumerate(["no request", "cut short", "8 of its 16 requests failed", "ramped up", "timed trace"]):
        assert result["warnings"][line].startswith(f"run0:{line + 1}: ") and why in result["warnings"][line]
    assert "has no serving job" in calibrate(clustersim, DGX + "jobs: {f: {kind: fixed, gpus: 1, duration: 1 s}}",
                                             benchmark(), status=2)
