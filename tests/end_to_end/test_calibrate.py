"""A cluster with known constants stands for the real one: calibrate must find them from its measurements."""

import pytest
import yaml

CLUSTER = "cluster: {nodes: {all: {server: dgx-h100, count: 4}}}\n"
JOBS = """jobs:
  train: {kind: training, model: llama-3.2-1b, gpus: 8, seq_len: 2048, batch_per_replica: 2, steps: 5}
  chat:
    kind: serving
    model: llama-3.1-8b
    requests: {count: 16, arrival: {kind: closed, concurrency: 4}, input_tokens: 500, output_tokens: 30}
"""
SIZES = [2**power for power in range(12, 34, 3)]


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "cluster.yaml").write_text(CLUSTER)
    (tmp_path / "jobs.yaml").write_text(CLUSTER + JOBS)


def log_text(times, gpus=32, device="NVIDIA H100 80GB HBM3", per_thread=1):
    """What all_reduce_perf prints, from seconds by size."""
    lines = [f"# nThread 1 nGpus {per_thread} minBytes 1 maxBytes 1 step: 8(factor)"]
    lines += [f"#  Rank {rank} Group 0 Pid 1 on n{rank // 8} device {rank % 8} [0x1b] {device}" for rank in range(gpus)]
    lines.append("# size count type redop root time algbw busbw #wrong time algbw busbw #wrong")
    for size, seconds in times.items():
        algbw = size / seconds / 1e9
        half = f"{seconds * 1e6:.2f} {algbw:.2f} {algbw * 2 * (gpus - 1) / gpus:.2f} 0"
        lines.append(f"{size} {size // 4} float sum -1 {half} {half}")
    return "\n".join(lines) + "\n"


def job_under(clustersim, calibration, scenario, name, *sets):
    (clustersim.directory / "given.yaml").write_text(yaml.safe_dump(calibration))
    options = [word for each in ("simulation.calibration=given.yaml", *sets) for word in ("--set", each)]
    return clustersim.json("run", scenario, *options)["jobs"][name]


def all_reduce_times(clustersim, calibration, gpus=32):
    sizes = ", ".join(f"{size} B" for size in SIZES)
    job = f"jobs.test={{kind: collective, op: all-reduce, gpus: {gpus}, size: [{sizes}]}}"
    sizes = job_under(clustersim, calibration, "cluster.yaml", "test", job)["sizes"]
    return {size: each["time_s"] for size, each in zip(SIZES, sizes)}


def test_logs_give_back_the_fabric_and_predict_another_scale(clustersim, tmp_path):
    truth = {"links": {"infiniband": {"efficiency": 0.75, "hop": "12 us"}}}
    for gpus in (8, 32):
        (tmp_path / f"{gpus}.log").write_text(log_text(all_reduce_times(clustersim, truth, gpus), gpus))
    result = clustersim.json("calibrate", "cluster.yaml", "8.log", "32.log", "-o", "ours.yaml")
    errors = result["errors"]["collective"]
    assert errors["points"] == 2 * len(SIZES) and errors["before"] > 0.08 and errors["kept_out"] < 0.03
    assert not result["warnings"]

    fitted = yaml.safe_load((tmp_path / "ours.yaml").read_text())
    assert fitted["links"]["infiniband"]["efficiency"] == pytest.approx(0.75, rel=0.03)
    assert float(fitted["links"]["infiniband"]["hop"].split()[0]) == pytest.approx(12, rel=0.1)
    after = [point["after"] for point in result["measurements"][1]["points"]]
    assert after == list(all_reduce_times(clustersim, fitted).values())
    assert all_reduce_times(clustersim, fitted, 24) == pytest.approx(all_reduce_times(clustersim, truth, 24), rel=0.05)


def test_logs_give_back_a_slow_pcie_host(clustersim, tmp_path):
    server = "{gpu: l40s, gpus: 8, interconnect: pcie}"
    (tmp_path / "cluster.yaml").write_text("cluster: {nodes: {all: {server: %s}}}" % server)
    for gpus, bus in {2: 20e9, 4: 12e9, 8: 9e9}.items():
        times = {size: size * 2 * (gpus - 1) / gpus / bus for size in (2**30, 2**31, 2**32)}
        (tmp_path / f"{gpus}.log").write_text(log_text(times, gpus, "NVIDIA L40S"))
    errors = clustersim.json("calibrate", "cluster.yaml", "2.log", "4.log", "8.log")["errors"]["collective"]
    assert errors["points"] == 9 and errors["before"] > 0.2 and errors["kept_out"] < 0.03


def test_a_point_that_is_kept_out_has_no_say_in_its_prediction(clustersim, tmp_path):
    def last_point(seconds):
        (tmp_path / "run.log").write_text(log_text({2**31: 0.012, 2**32: 0.024, 2**33: seconds}))
        return clustersim.json("calibrate", "cluster.yaml", "run.log")["measurements"][0]["points"][-1]

    usual, slow = last_point(0.048), last_point(0.06)
    assert slow["kept_out"] == usual["kept_out"] == pytest.approx(0.048, rel=0.03)
    assert slow["after"] > usual["after"]


def test_a_log_at_the_rate_of_one_nic_in_eight_is_flagged(clustersim, tmp_path):
    (tmp_path / "slow.log").write_text(log_text({size: size * 62 / 32 / 48e9 for size in (2**30, 2**31, 2**32)}))
    done = clustersim("calibrate", "cluster.yaml", "slow.log", "-o", "ours.yaml")
    assert "slow.log:35: all-reduce on 32 GPUs, 8 a node is far below" in done.stderr
    assert "FLAGGED" in done.stdout and "far from" in (tmp_path / "ours.yaml").read_text()


def test_one_slow_run_among_sound_ones_does_not_move_the_fit(clustersim, tmp_path):
    def log(bus_rate):
        return log_text({size: size * 62 / 32 / bus_rate for size in (2**32, 2**33, 2**34)})

    (tmp_path / "runs.log").write_text(log(360e9) + log(90e9) + log(360e9))
    result = clustersim.json("calibrate", "cluster.yaml", "runs.log")
    assert [(each["flagged"], each["used"]) for each in result["measurements"]] == [
        (False, True), (True, False), (False, True)]
    assert result["errors"]["collective"]["points"] == 6 and result["errors"]["collective"]["after"] < 0.02
    assert not [each for each in result["constants"] if each["path"].endswith((".hop", ".launch"))]


def test_what_does_not_match_the_scenario_is_pointed_out(clustersim, tmp_path):
    times = {1024: 40e-6, 2**30: 0.004}
    (tmp_path / "run.log").write_text(log_text(times, 8, "NVIDIA A100", per_thread=8))
    warnings = "\n".join(clustersim.json("calibrate", "cluster.yaml", "run.log")["warnings"])
    assert "1 of 2 rows" in warnings and "'NVIDIA A100'" in warnings and "none can be kept out" in warnings
    (tmp_path / "run.log").write_text(log_text(times, 64))
    assert "run.log:67: the scenario cannot run" in clustersim("calibrate", "cluster.yaml", "run.log", status=2).stderr


def test_step_times_predict_a_layout_that_was_not_measured(clustersim, tmp_path):
    truth = {"training-software": {"megatron-core": {"gemm_speed": 0.75}}}

    def step(calibration, gpus, length):
        sets = "jobs.chat=null", f"jobs.train.gpus={gpus}", f"jobs.train.seq_len={length}"
        return job_under(clustersim, calibration, "jobs.yaml", "train", *sets)["step_time_s"]

    rows = [f"{gpus};{length};{1000 * step(truth, gpus, length):.2f};x".replace(".", ",")
            for gpus, length in [(8, 4096), (16, 8192), (4, 16384), (32, 4096)]]
    (tmp_path / "steps.csv").write_text("\n".join(["GPUs;seq_len;Step time (ms);remark", *rows]))
    result = clustersim.json("calibrate", "jobs.yaml", "steps.csv", "-o", "ours.yaml")
    assert result["errors"]["training"]["before"] > 0.08 and result["errors"]["training"]["kept_out"] < 0.04
    assert len(result["warnings"]) == 1 and "'remark'" in result["warnings"][0]
    fitted = yaml.safe_load((tmp_path / "ours.yaml").read_text())
    assert step(fitted, 24, 6144) == pytest.approx(step(truth, 24, 6144), rel=0.03)


def test_a_table_may_use_the_usual_short_names(clustersim, tmp_path):
    (tmp_path / "steps.csv").write_text("Num GPUs;TP;PP;GBS;Step time (ms)\n16;2;4;32;250,5\n")
    [row] = clustersim.json("calibrate", "jobs.yaml", "steps.csv")["measurements"]
    assert set(row["title"].split()) == {
        "train", "gpus=16", "parallel.tensor=2", "parallel.pipeline=4", "global_batch=32"}
    assert row["points"][0]["measured"] == pytest.approx(0.2505)


def test_serving_rates_add_to_an_earlier_calibration(clustersim, tmp_path):
    truth = {"serving-software": {"vllm": {"iteration_overhead": "10 ms"}}}
    lines = ["requests.arrival.concurrency,output_tokens_per_s,ttft_s"]
    for users in (1, 4, 16):
        sets = "jobs.train=null", f"jobs.chat.requests.arrival.concurrency={users}"
        job = job_under(clustersim, truth, "jobs.yaml", "chat", *sets)
        lines.append(f"{users},{job['output_tokens_per_s']},{job['ttft_s']['mean']}")
    (tmp_path / "rates.csv").write_text("\n".join(lines))
    (tmp_path / "first.yaml").write_text("links: {roce: {efficiency: 0.8}}\n")
    options = "--set", "simulation.calibration=first.yaml", "-o", "ours.yaml"
    errors = clustersim.json("calibrate", "jobs.yaml", "rates.csv", *options)["errors"]["serving"]
    assert errors["points"] == 6 and errors["before"] > 0.1 and errors["kept_out"] < 0.05
    fitted = yaml.safe_load((tmp_path / "ours.yaml").read_text())
    assert fitted["links"] == {"roce": {"efficiency": 0.8}} and "vllm" in fitted["serving-software"]


@pytest.mark.parametrize("table, message", [
    ("hello\n", "neither an nccl-tests log"),
    ("gpus,step_time_s\n", "no rows"),
    ("gpus,step_time_s\n8,0\n", "in.csv:2:3: "),
    ("gpus,step_time_s\n8,fast\n", "in.csv:2:3: "),
    ("gpus,step_time_s\n8,\n", "no measured result"),
    ("gpus,step_time_s\n800,1\n", "in.csv:2: the scenario cannot run"),
    ("recompute,step_time_s\nsome,1\n", "in.csv:2: the scenario cannot run"),
    ("job,step_time_s\ntrian,1\n", "Did you mean 'train'"),
    ("ttft_s,step_time_s\n1,1\n", "both training and serving"),
])
def test_a_bad_table_is_refused_and_the_old_file_stays(clustersim, tmp_path, table, message):
    (tmp_path / "in.csv").write_text(table)
    (tmp_path / "ours.yaml").write_text("old")
    assert message in clustersim("calibrate", "jobs.yaml", "in.csv", "-o", "ours.yaml", status=2).stderr
    assert (tmp_path / "ours.yaml").read_text() == "old"


def test_no_input_is_overwritten(clustersim, tmp_path):
    (tmp_path / "run.log").write_text(log_text({2**30: 0.006}))
    (tmp_path / "top.yaml").write_text("base: cluster.yaml\n")
    for name in ("run.log", "top.yaml", "cluster.yaml"):
        text = (tmp_path / name).read_text()
        clustersim("calibrate", "top.yaml", "run.log", "-o", name, status=2)
        assert (tmp_path / name).read_text() == text


def test_a_run_quotes_the_recorded_error(clustersim, root):
    job = "--set", "jobs.test={kind: collective, op: all-reduce, gpus: 8, size: 1 GiB}"
    large = yaml.safe_load((root / "scenarios/catalog/accuracy/collectives.yaml").read_text())["figures"]["large"]
    quoted = clustersim.json("run", "cluster.yaml", *job)["accuracy"]["collective"]["large"]
    assert (quoted["fitted"], quoted["left_out"]) == (large["fitted"], large["left_out"])
    assert clustersim.json("run", "cluster.yaml", *job, "--set", "simulation.calibration=none")["accuracy"] == {}
