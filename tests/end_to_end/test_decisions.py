"""compare, explain and choose."""

import csv
import io
import itertools
import statistics

import pytest

TRAINING = """\
jobs:
  train: {kind: training, model: {layers: 4, hidden: 8192, ffn: 32768, heads: 2, vocab: 1024}, gpus: 8,
          parallel: auto, zero: 1, seq_len: 500, global_batch: 64, micro_batch: 2, steps: 100}
"""

QUEUE = """\
jobs:
  many:
    kind: stream
    count: 300
    arrival: {kind: poisson, rate: 1 /s}
    mix: {one: {job: {kind: fixed, gpus: 8, duration: {exponential: 0.8 s}}}}
"""


def cluster(server, count=1):
    return f"cluster: {{nodes: {{compute: {{server: {server}, count: {count}}}}}}}\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return name

    return write


def test_compare_gives_each_design_its_own_run_or_its_reason(clustersim, write):
    files = [
        write("a100.yaml", cluster("dgx-a100") + TRAINING),
        write("h100.yaml", cluster("dgx-h100")),
        write("small.yaml", cluster("pcie-4x-a100")),
    ]
    a100, h100, small = clustersim.json("compare", *files)["designs"]
    assert h100["jobs"] == clustersim.json("run", "-", input=cluster("dgx-h100") + TRAINING)["jobs"]
    ratio = h100["jobs"]["train"]["tokens_per_s"] / a100["jobs"]["train"]["tokens_per_s"]
    assert h100["comparison"]["jobs"]["train"]["performance"]["relative_difference"] == pytest.approx(ratio - 1)
    assert small["status"] == "infeasible" and "needs 8 GPUs" in small["reason"]

    rows = list(csv.DictReader(io.StringIO(clustersim("compare", *files, "--format", "csv").stdout)))
    assert [(row["design"], row["status"]) for row in rows] == [("a100", "ok"), ("h100", "ok"), ("small", "infeasible")]
    assert "DOES NOT RUN" in clustersim("compare", *files).stdout


def test_compare_sets_performance_against_cost_and_power(clustersim, write):
    files = [write("a.yaml", cluster("dgx-a100") + TRAINING), write("b.yaml", cluster("dgx-h100"))]
    for design in clustersim.json("compare", *files)["designs"]:
        rate, figures = design["jobs"]["train"]["tokens_per_s"], design["comparison"]
        assert figures["performance_per_cost"]["mean"] == pytest.approx(rate / design["cost"]["total"])
        watts = design["cluster"]["energy_j"] / design["makespan_s"]
        assert figures["performance_per_watt"]["mean"] == pytest.approx(rate / watts)


def test_compare_has_no_performance_per_watt_when_jobs_burst(clustersim, write):
    write("own.yaml", cluster("dgx-h100") + QUEUE)
    write("rent.yaml", "base: own.yaml\ncloud: {burst_after: 1 s}")
    own, rent = clustersim.json("compare", "own.yaml", "rent.yaml")["designs"]
    assert rent["cloud"]["jobs"] > 0
    assert "performance_per_watt" in own["comparison"] and "performance_per_watt" not in rent["comparison"]


def test_compare_pairs_replications_on_the_same_arrivals(clustersim, write):
    write("queue.yaml", QUEUE)
    files = [
        write("one.yaml", cluster("dgx-h100") + "seed: 5"),
        write("twin.yaml", cluster("dgx-a100") + "seed: 6"),
        write("two.yaml", cluster("dgx-h100", 2)),
    ]
    study = clustersim.json("compare", *files, "--workload", "queue.yaml", "--replications", 5)
    one, twin, two = (design["comparison"]["jobs"]["many"]["job_wait_mean_s"] for design in study["designs"])
    assert (twin["difference"], twin["difference_half_width"]) == (0, 0)
    assert two["difference"] < 0 and two["within_noise"] is False
    assert "same on any hardware" in study["warnings"][0]

    write("sweep.yaml", "base: [one.yaml, queue.yaml]\nsweep: {replications: 5}")
    clustersim("sweep", "sweep.yaml", "-o", "sweep.h5")
    points = csv.DictReader(io.StringIO(clustersim("export", "sweep.h5", "--table", "points").stdout))
    waits = [float(point["jobs.many.job_wait_s.mean"]) for point in points]
    assert one["mean"] == pytest.approx(statistics.mean(waits))
    assert one["half_width"] == pytest.approx(2.776 * statistics.stdev(waits) / 5**0.5, rel=1e-3)


def test_compare_shows_what_restarts_add_and_no_rounding(clustersim, write):
    write("sound.yaml", cluster("dgx-h100") + TRAINING.replace("parallel: auto", "parallel: {tensor: 2}"))
    write("frail.yaml", "base: sound.yaml\nfailures: {restart: 1 s, events: [{at: 5 s, node: 0, repair: 100 s}]}")
    frail = clustersim.json("compare", "sound.yaml", "frail.yaml", "--replications", 3)["designs"][1]
    figures = frail["comparison"]["jobs"]["train"]
    assert figures["time_to_train_s"]["difference"] == pytest.approx(106, abs=1)
    assert (figures["step_time_s"]["difference"], figures["step_time_s"]["half_width"]) == (0, 0)
    assert figures["cost_per_million_tokens"]["mean"] == pytest.approx(frail["jobs"]["train"]["cost"] / 3.2)


@pytest.mark.parametrize("site", ["life: 2 years", "utilization: 30%"])
def test_compare_warns_of_totals_that_buy_unlike_work(clustersim, write, site):
    files = [write("a.yaml", cluster("dgx-h100") + QUEUE), write("b.yaml", f"base: a.yaml\nsite: {{{site}}}")]
    assert "do not buy the same work" in clustersim.json("compare", *files)["warnings"][1]


def test_choose_sizes_a_run_at_night_for_the_peak(clustersim):
    def replicas(arrival):
        chat = DECODE.replace("count: 2, arrival: {kind: closed, concurrency: 1}, input_tokens: 1,",
                              f"count: 20, arrival: {arrival}, input_tokens: 2000,")
        design = clustersim.json("choose", "-", "--server", "dgx-h100", input=chat)["designs"][0]
        return design["summary"]["jobs"]["chat"]["replicas"]

    peak = replicas("{kind: poisson, rate: 45 /s}")
    assert replicas("{kind: daily, rate: 25 /s, peak_to_trough: 9}") == peak > 2


def test_compare_says_when_a_difference_is_within_the_models_error(clustersim, write):
    job = "jobs: {sum: {kind: collective, op: all-reduce, size: 8 GB, gpus: 16, algorithm: ring}}\n"
    server = "{{gpu: h100-sxm, gpus: 8, interconnect: nvswitch, nics: {{count: 1, rate: {} Gb/s}}}}"
    files = [write(f"{rate}.yaml", cluster(server.format(rate), 2) + job) for rate in (100, 101, 200)]
    designs = clustersim.json("compare", *files)["designs"][1:]
    assert [design["comparison"]["jobs"]["sum"]["time_s"]["within_model_error"] for design in designs] == [True, False]
    assert "smaller than the model's measured error" in " ".join(clustersim("compare", *files).stdout.split())


def test_compare_warns_of_unlike_workloads_and_keeps_names_as_text(clustersim, write):
    files = [
        write("a.yaml", "name: '<b>|x'\n" + cluster("dgx-h100") + TRAINING),
        write("b.yaml", "name: '=1+1'\n" + cluster("dgx-h100") + TRAINING.replace("500", "400")),
    ]
    done = clustersim("compare", *files, "--format", "markdown")
    assert r"| \<b\>\|x |" in done.stdout and "more than the design is compared" in done.stderr
    assert "\n'=1+1," in clustersim("compare", *files, "--format", "csv").stdout


TEXTBOOK = "simulation: {calibration: none}\n"
SLOW_NIC = "{gpu: h100-sxm, gpus: 1, interconnect: pcie, nics: {rate: 100 Gb/s}}"
ALL_REDUCE = "jobs: {sum: {kind: collective, op: all-reduce, size: 8 GB, gpus: 8, algorithm: ring}}\n"
THIN = (
    f"cluster: {{nodes: {{compute: {{server: {SLOW_NIC}, count: 8}}}},\n"
    "          fabric: {nodes_per_leaf: 4, uplinks: {count: 1, rate: 25 Gb/s}}}\n"
)
DECODE = """\
jobs:
  chat:
    kind: serving
    model: llama-3.1-8b
    requests: {count: 2, arrival: {kind: closed, concurrency: 1}, input_tokens: 1, output_tokens: 50}
"""
PREFILL = DECODE.replace("input_tokens: 1, output_tokens: 50", "input_tokens: 8000, output_tokens: 1")
TWO_IN_TURN = "jobs: {a: {kind: fixed, gpus: 8, duration: 1 h}, b: {kind: fixed, gpus: 8, duration: 1 h}}\n"


@pytest.mark.parametrize(
    "scenario, bottleneck, gain",
    [
        (cluster("dgx-h100") + ALL_REDUCE, "nvlink", 1),
        (cluster("{gpu: l40s, gpus: 8, interconnect: pcie, pcie: {switches: 1}}") + ALL_REDUCE, "pcie", 1),
        (cluster(SLOW_NIC, 8) + ALL_REDUCE, "nic", 1),
        (THIN + ALL_REDUCE, "fabric", 1),
        (cluster("dgx-h100") + DECODE, "memory_bandwidth", 1),
        (cluster("dgx-h100") + PREFILL.replace("llama-3.1-8b", "llama-3.1-70b\n    precision: {weights: int4}"),
         "gpu_compute", 0.92),
        (cluster("dgx-h100") + DECODE + "    software: {iteration_overhead: 10 s}", "cpu", 1),
        (cluster("dgx-h100") + TWO_IN_TURN, "queue", 2**0.5 - 1),
    ],
)
def test_explain_finds_what_is_slow_by_construction(clustersim, scenario, bottleneck, gain):
    study = clustersim.json("explain", "-", input=TEXTBOOK + scenario)
    assert study["bottleneck"] == bottleneck
    assert study["upgrades"][0]["gain"] == pytest.approx(gain, abs=0.08 if bottleneck == "gpu_compute" else 0.01)


@pytest.mark.parametrize("example, job, bottleneck", [("cpu", "train", "cpu"), ("storage", "vision", "storage")])
def test_explain_finds_slow_input(clustersim, root, example, job, bottleneck):
    path = root / "scenarios" / "examples" / f"{example}-bound-input.yaml"
    assert clustersim.json("explain", path, "--job", job)["bottleneck"] == bottleneck


def test_explain_blames_memory_for_a_model_that_does_not_fit(clustersim):
    scenario = cluster("dgx-h100") + DECODE.replace("8b", "70b")
    assert clustersim.json("explain", "-", input=scenario)["bottleneck"] == "memory_size"
    assert "a replica needs" in clustersim("explain", "-", input=scenario.replace("70b", "405b"), status=2).stderr


def test_explain_ranks_by_gain_for_the_cost(clustersim):
    prices = ["--price", "gpu_compute=1000000 USD", "--price", "memory_bandwidth=10 USD"]
    rows = clustersim.json("explain", "-", *prices, input=cluster("dgx-h100") + PREFILL)["upgrades"]
    assert rows[0]["resource"] == "gpu_compute" and rows[0]["gain_per_cost"] == pytest.approx(rows[0]["gain"] / 1e6)
    assert [row["resource"] for row in rows if row["value_rank"] == 1] == ["memory_bandwidth"]


def test_explain_may_find_no_bottleneck(clustersim, small):
    assert clustersim.json("explain", small)["bottleneck"] is None


SERVERS = ["dgx-a100", "dgx-h100", "pcie-4x-a100", "pcie-8x-l40s"]
SPACE = ["--server", ",".join(SERVERS), "--nodes", "1,2,4", "--fabric", "fat-tree"]


def test_choose_finds_what_exhaustive_search_finds(clustersim, write):
    write("work.yaml", TRAINING)
    runs = {}
    for server, count in itertools.product(SERVERS, (1, 2, 4)):
        run = clustersim.json("run", "-", "--set", "jobs.train.gpus=100%", input=cluster(server, count) + TRAINING)
        runs[server, count] = run["cost"]["capital"], run["makespan_s"]

    def unbeaten(runs):
        front = [key for key, (cost, time) in runs.items()
                 if not any(c <= cost and t <= time and (c, t) != (cost, time) for c, t in runs.values())]
        return sorted(front, key=runs.get)

    def chosen(*limits):
        study = clustersim.json("choose", "work.yaml", *SPACE, *limits)
        return [(row["server"], row["nodes"]) for row in study["designs"]]

    front = unbeaten(runs)
    assert 2 < len(front) < len(runs)
    assert chosen() == chosen("--exhaustive") == front
    cost, time = runs[front[1]]
    assert chosen("--budget", f"{cost + 1} USD") == front[:2]
    assert chosen("--days", time * 1.001 / 86400) == front[1:]


def test_choose_writes_scenarios_that_run_as_it_said(clustersim, write):
    write("work.yaml", cluster("oam-8x-mi300x", 3) + TRAINING)
    study = clustersim.json("choose", "work.yaml", "--server", "dgx-h100", "--nodes", "1,2", "-o", "out")
    assert study["designs"]
    for design in study["designs"]:
        run = clustersim.json("run", design["file"])
        assert (run["jobs"], run["cost"]) == (design["summary"]["jobs"], design["summary"]["cost"])


def test_choose_keeps_to_a_wait_and_to_power(clustersim):
    def nodes(*limits):
        study = clustersim.json("choose", "-", "--server", "dgx-h100", "--nodes", "1,2,8", *limits, input=QUEUE)
        return sorted({design["nodes"] for design in study["designs"]})

    assert nodes() == [1, 2, 8]
    assert nodes("--max-wait", "1 ms") == [8]
    assert nodes("--max-power", "30 kW") == [1, 2]
    assert nodes("--set", "site={power_limit: 30 kW, pue: 2}") == [1]


@pytest.mark.parametrize("command", [["explain"], ["choose", "--server", "dgx-h100,pcie-8x-l40s", "--nodes", "1"]])
def test_fixed_durations_are_pointed_out(clustersim, command):
    study = clustersim.json(command[0], "-", *command[1:], input=cluster("dgx-h100") + QUEUE)
    assert "same on any hardware" in study["warnings"][0]


def test_choose_passes_on_the_warnings_of_its_designs(clustersim):
    server = "{base: dgx-h100, memory: 64 GB}"
    done = clustersim("choose", "-", "--server", server, "--nodes", 1, input=QUEUE + "cloud: {burst_after: 1 s}")
    assert "design 1: node group 'compute': a server has 8 GB" in done.stderr
    assert "Total USD" in done.stdout


def test_choose_says_when_a_server_is_too_small_for_the_traffic(clustersim):
    busy = DECODE.replace("count: 2, arrival: {kind: closed, concurrency: 1}, input_tokens: 1,",
                          "count: 300, arrival: {kind: poisson, rate: 30 /s}, input_tokens: 2000,")
    others = clustersim.json("choose", "-", "--gpu", "h100-pcie", "--nodes", 1, input=busy)["others"]
    assert others[0]["gpus"] == 1 and "needs at least" in others[0]["reason"]


def test_choose_marks_a_gain_within_the_models_error(clustersim):
    servers = [f"{{base: dgx-h100, price: {price} USD, gpu: {{flops: {{bf16: {rate} TFLOP/s}}}}}}"
               for price, rate in ((100000, 200), (200000, 205), (300000, 400))]
    study = clustersim.json("choose", "-", "--server", ",".join(servers), "--nodes", 1, input=TRAINING)
    assert [design["within_model_error"] for design in study["designs"]] == [False, True, False]


def test_choose_names_no_fabric_inside_one_nvlink_domain(clustersim):
    for nodes, has_fabric in ((18, False), (19, True)):
        study = clustersim.json("choose", "-", "--server", "gb200-nvl72-tray", "--nodes", nodes, input=QUEUE)
        assert (study["designs"][0]["fabric"] is not None) == has_fabric


def test_choose_answers_a_small_question(clustersim):
    def fewest(*question):
        study = clustersim.json("choose", *question, "--gpu", "rtx-4090,h100-sxm,mi300x", "--max-gpus", 8)
        return {design["gpu"]: design["gpus_needed"] for design in study["designs"]}

    # The weights take 141 GB in 16 bits, and about 40 GB in 4.
    assert fewest("--serve", "llama-3.1-70b") == {"rtx-4090": 8, "h100-sxm": 2, "mi300x": 1}
    assert fewest("--serve", "llama-3.1-70b", "--precision", "int4", "--ecc") == {"h100-sxm": 1, "mi300x": 1}
    assert fewest("--serve", "llama-3.1-70b", "--spare-memory", "40%") == {"h100-sxm": 3, "mi300x": 2}
    # Adam holds 18 bytes a parameter, which is 145 GB.
    full = fewest("--finetune", "llama-3.1-8b")
    assert full["mi300x"] == 1 and full["h100-sxm"] in (2, 4)
    assert fewest("--finetune", "llama-3.1-8b", "--method", "qlora") == {"rtx-4090": 1, "h100-sxm": 1, "mi300x": 1}


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["compare", "a.yaml"], "at least two"),
        (["compare", "a.yaml", "typo.yaml"], "typo.yaml:1:"),
        (["compare", "a.yaml", "a.yaml", "--replications", "0"], "--replications"),
        (["explain", "a.yaml", "--price", "nics=5 USD"], "Did you mean 'nic'"),
        (["explain", "a.yaml", "--price", "nic=5 EUR"], "--price"),
        (["choose"], "Give one workload"),
        (["choose", "a.yaml", "--serve", "sdxl"], "Give one workload"),
        (["choose", "a.yaml", "--server", "dgx-h101"], "Did you mean"),
        (["choose", "a.yaml", "--fabric", "fat-three"], "Did you mean 'fat-tree'"),
        (["choose", "a.yaml", "--max-power", "100"], "--max-power"),
        (["choose", "--serve", "llama-3.1-7b"], "Did you mean"),
    ],
)
def test_bad_input(clustersim, write, arguments, message):
    write("a.yaml", cluster("dgx-h100") + TRAINING)
    write("typo.yaml", cluster("dgx-h101"))
    assert message in clustersim(*arguments, status=2).stderr


def decision(clustersim, root, folder, *names):
    """Each design's jobs, and its summary."""
    files = [root / "scenarios" / "examples" / "decisions" / folder / f"{name}.yaml" for name in names]
    assert sorted(files) == sorted(files[0].parent.iterdir())
    return [{**design, **design["jobs"]} for design in clustersim.json("compare", *files)["designs"]]


def test_example_nvswitch_matters_for_tensor_parallelism(clustersim, root):
    nvswitch, pcie = decision(clustersim, root, "nvswitch-or-pcie", "nvswitch", "pcie")
    assert pcie["tensor"]["step_time_s"] > 3 * nvswitch["tensor"]["step_time_s"]
    assert pcie["data"]["step_time_s"] < 1.3 * nvswitch["data"]["step_time_s"]


def test_example_h200_adds_little_to_h100(clustersim, root):
    designs = decision(clustersim, root, "training-gpu", "a100", "h100", "h200")
    a100, h100, h200 = (design["train"]["tokens_per_s"] for design in designs)
    assert 2 * a100 < h100 < h200 < 1.2 * h100


def test_example_serving_takes_more_l40s_than_h100(clustersim, root):
    h100, l40s = decision(clustersim, root, "serving-gpu", "h100", "l40s")
    assert l40s["chat"]["replicas"] > 2.5 * h100["chat"]["replicas"]
    for design in h100, l40s:
        assert design["comparison"]["jobs"]["chat"]["performance"]["mean"] == pytest.approx(200, rel=0.01)


def test_example_slow_network_turns_to_pipelines(clustersim, root):
    infiniband, ethernet = (design["train"] for design in decision(clustersim, root, "network", "infiniband", "100gbe"))
    assert ethernet["step_time_s"] > 1.2 * infiniband["step_time_s"]
    assert ethernet["layout"]["pipeline"] > infiniband["layout"]["pipeline"]


def test_example_thin_fabrics_cost_all_to_all_more_than_training(clustersim, root):
    full, thinned, rails = decision(clustersim, root, "fabric", "full", "thinned", "rail-only")
    assert rails["train"]["step_time_s"] == pytest.approx(full["train"]["step_time_s"], rel=0.01)
    assert rails["all-to-all"]["time_s"] == pytest.approx(full["all-to-all"]["time_s"], rel=0.05)
    assert thinned["train"]["step_time_s"] < 1.1 * full["train"]["step_time_s"]
    assert thinned["all-to-all"]["time_s"] > 2 * full["all-to-all"]["time_s"]


def test_example_rail_only_saves_what_wang_et_al_found(clustersim, root):
    designs = decision(clustersim, root, "rail-only", "optimized-64", "only-64", "only-128")
    parts = [design["cost"]["capital_parts"] for design in designs]
    # N / k switches times 5 for three tiers, 3 for two and 1 for one; a cable for each GPU and tier.
    assert [part["switches"] / price for part, price in zip(parts, [44416, 44416, 88832])] == [2560, 1536, 256]
    assert [part["cables"] / 398 / 32768 for part in parts] == [3, 2, 1]
    costs = [part["switches"] + part["cables"] for part in parts]
    assert [round(100 * (1 - cost / costs[0])) for cost in costs[1:]] == [38, 77]
    for design in designs:
        assert design["train"]["step_time_s"] == pytest.approx(designs[0]["train"]["step_time_s"], rel=0.01)


def test_example_mig_serves_four_on_one_gpu(clustersim, root):
    whole, mig = decision(clustersim, root, "mig", "whole", "mig")
    assert (whole["cluster"]["gpus"], mig["cluster"]["gpus"]) == (4, 1)
    assert all(job["meets_slo"] for job in mig["jobs"].values())
