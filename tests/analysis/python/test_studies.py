"""`simulate` and the studies, beside the commands."""

import inspect
import json
import os
import re
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import clustersim

pytestmark = pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")

STUDIES = ["tune", "scale", "capacity", "explain", "compare", "choose", "topology"]
TRAINING = {
    "name": "small", "cluster": {"nodes": {"n": {"server": "dgx-h100", "count": 1}}},
    "jobs": {"train": {"kind": "training", "model": "llama-3.1-8b", "gpus": 8, "seq_len": 1024, "global_batch": 16,
                       "steps": 10, "parallel": {"tensor": 8}}},
}
ENDLESS = {"kind": "stream", "count": 10**9, "arrival": {"kind": "poisson", "rate": "1 /s"},
           "mix": {"one": {"job": {"kind": "fixed", "gpus": 1, "duration": "2 s"}}}}


def printed(*words):
    return subprocess.run([os.environ["CLUSTERSIM"], *words], check=True, capture_output=True, text=True).stdout


def test_simulate_gives_the_commands_summary_with_no_program_and_no_file(root, monkeypatch):
    path = root / "tests/formats/trace.yaml"
    expected = json.loads(printed("run", path, "--json", "--set", "jobs.hold.duration=3s", "--seed", "7"))
    monkeypatch.delenv("CLUSTERSIM")
    monkeypatch.setenv("PATH", "")
    assert clustersim.simulate(path, overrides={"jobs.hold.duration": "3 s"}, seed=7) == expected
    assert os.listdir() == []


@pytest.mark.parametrize("study, arguments, words", [
    ("tune", {"top": 2, "keep": ["tensor", "pipeline"]}, "--top 2 --keep tensor,pipeline"),
    ("scale", {"gpus": range(8, 17, 8), "weak": True}, "--gpus 8,16 --weak"),
    ("explain", {"price": {"nvlink": "5000 USD"}}, "--price nvlink=5000USD"),
    ("choose", {"server": ["dgx-h100", "dgx-a100"], "nodes": 1, "days": 2.5},
     "--server dgx-h100,dgx-a100 --nodes 1 --days 2.5"),
    ("topology", {"overrides": {"cluster.nodes.n.count": 4}}, "--set cluster.nodes.n.count=4"),
])
def test_a_study_returns_its_commands_json(study, arguments, words):
    Path("small.json").write_text(json.dumps(TRAINING))
    assert getattr(clustersim, study)(TRAINING, **arguments) == json.loads(
        printed(study, "small.json", "--json", *words.split()))


def test_capacity_and_compare_return_their_commands_json(service):
    service["jobs"]["chat"]["requests"]["input_tokens"] = 100
    Path("chat.json").write_text(json.dumps(service))
    assert clustersim.capacity("chat.json", rate="50 /s") == json.loads(
        printed("capacity", "chat.json", "--json", "--rate", "50/s"))

    designs = [{"name": name, "cluster": {"nodes": {"n": {"server": name, "count": 1}}}}
               for name in ("dgx-h100", "dgx-a100")]
    paths = [os.path.abspath(design["name"] + ".json") for design in designs]
    for path, design in zip(paths, designs):
        Path(path).write_text(json.dumps(design))
    expected = json.loads(printed("compare", *paths, "--json", "--workload", "chat.json", "--budget", "300000 USD"))
    assert clustersim.compare(*paths, workload="chat.json", budget="300000 USD") == expected
    assert clustersim.compare(designs, workload=service, budget="300000 USD")["verdict"] == expected["verdict"]


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_takes_every_option_of_its_command(study):
    options = set(re.findall(r"^ +(?:-\w,)?--([a-z-]+)", printed(study, "--help"), re.MULTILINE))
    parameters = {name.replace("_", "-") for name in inspect.signature(getattr(clustersim, study)).parameters}
    assert options - parameters - {"format", "dot"} == {"help", "set", "case", "json"}


@pytest.mark.parametrize("action", [clustersim.simulate, clustersim.run, clustersim.sweep, clustersim.explain])
def test_another_thread_runs_meanwhile_and_can_interrupt(queue, action):
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        action({**queue, "jobs": {"many": ENDLESS}, "sweep": {"replications": 4}})
    timer.join()
    assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    assert clustersim.simulate(queue)["makespan_s"] == 30


def test_threads_run_and_read_side_by_side(queue):
    def makespan(seconds):
        trace = clustersim.run(queue, overrides={"jobs.second.duration": f"{seconds} s"})
        return trace.table("jobs")["end_s"].max()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(makespan, range(1, 25))) == list(range(11, 35))


@pytest.mark.parametrize("as_overrides", [
    lambda point: point.coords, lambda point: {name: value.item() for name, value in point.coords.items()}])
def test_a_sweeps_coordinates_give_its_point_again(queue, as_overrides):
    stream = {**ENDLESS, "count": 20}
    study = {**queue, "jobs": {**queue["jobs"], "a/b": stream}, "sweep": {
        "cases": {"plain": {}, "other": {"jobs.second": None, "jobs.first.gpus": 4, "scheduler.preemption": True}},
        "grid": {"jobs.a/b.arrival.rate": ["30 /min", "2 /s"], "jobs.first.placement": [None, {"policy": "spread"}]},
        "latin_hypercube": {"samples": 2, "ranges": {"jobs.first.duration": {"from": "1 min", "to": "2 min"}}},
        "replications": 2}}
    results = clustersim.sweep(study).to_xarray(["makespan_s"])["makespan_s"]
    assert results.size == 32 == int(results.count())
    for point in results.stack(run=results.dims).reset_index("run"):
        assert clustersim.simulate(study, overrides=as_overrides(point))["makespan_s"] == point


def test_only_a_float_is_in_base_units(queue):
    assert clustersim.simulate(queue, overrides={"jobs.second.duration": 1e3})["makespan_s"] == 1010
    with pytest.raises(clustersim.InputError, match="unit"):
        clustersim.simulate(queue, overrides={"jobs.second.duration": 1000})
    with pytest.raises(clustersim.InputError, match="no case 'x'"):
        clustersim.simulate(queue, overrides={"case": "x"})
    with pytest.raises(clustersim.InputError, match="runs all its cases"):
        clustersim.sweep({**queue, "sweep": {"cases": {"x": {}, "y": {}}}}, overrides={"case": "x"})
