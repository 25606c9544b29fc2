"""`run` and `sweep` on this machine."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot

import clustersim


def test_the_package_has_the_programs_version(queue):
    assert clustersim.run(queue).attrs["program_version"] == clustersim.__version__


def test_a_dict_runs_and_leaves_no_file(queue, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    trace = clustersim.run(queue)
    assert list(tmp_path.iterdir()) == []
    assert trace.summary["makespan_s"] == 30
    assert list(trace.table("jobs")["wait_s"]) == [0, 6]


def test_a_path_gives_the_file_that_the_command_does(root):
    scenario = root / "tests/formats/trace.yaml"
    clustersim.run(scenario, "-a é.h5", overrides={"jobs.hold.duration": "3 s", "jobs.train": None}, seed=7)
    subprocess.run([os.environ["CLUSTERSIM"], "run", scenario, "-o", "command.h5", "--set", "jobs.hold.duration=3s",
                    "--set", "jobs.train=null", "--seed", "7"], check=True)
    assert Path("-a é.h5").read_bytes() == Path("command.h5").read_bytes()


def test_a_dict_may_hold_paths_numpy_values_and_any_text(queue):
    Path("queue.json").write_text(json.dumps(queue))
    name = 'é "😀": #1'
    for base in ["queue.json", Path("queue.json")]:
        trace = clustersim.run({"base": base, "name": name}, overrides={"jobs.first.gpus": np.int64(4)})
        assert (trace.summary["name"], trace.summary["makespan_s"]) == (name, 24)


def test_an_output_that_is_open_can_be_written_again(queue):
    old = clustersim.run(queue, "trace.h5")
    new = clustersim.run(queue, "trace.h5", overrides={"jobs.second": None})
    assert (old.summary["makespan_s"], new.summary["makespan_s"]) == (30, 10)


@pytest.mark.parametrize("action", [clustersim.run, clustersim.sweep])
def test_wrong_input_is_raised_with_the_programs_words(queue, action):
    if action is clustersim.sweep:
        queue["sweep"] = {"replications": 2}
    with pytest.raises(clustersim.InputError, match="missing.yaml"):
        action("missing.yaml")
    with pytest.raises(clustersim.InputError, match="cannot hold"):
        action(queue, overrides={"name": object()})
    queue["jobs"]["first"]["priorty"] = 1
    with pytest.raises(clustersim.InputError, match="(?s)Did you mean 'priority'.*\"priorty\": 1"):
        action(queue, "out.h5")
    assert os.listdir() == []


def test_the_programs_warnings_are_pythons(service):
    with pytest.warns(clustersim.ScenarioWarning, match="^job 'chat': it rejected") as caught:
        clustersim.run(service)
    assert [warning.filename for warning in caught] == [__file__]


def test_a_file_that_cannot_be_written_is_not_an_input_error(queue):
    with pytest.raises(clustersim.ProgramError, match="Cannot write"):
        clustersim.run(queue, "x" * 300)


def test_a_sweep_has_a_row_for_each_point_even_a_bad_one(queue):
    queue["sweep"] = {"cases": {"both": {}, "alone": {"jobs.second": None}}}
    points = clustersim.sweep(queue, grid={"jobs.first.gpus": np.array([4, 8, 16])}, jobs=1, traces="traces").points
    np.testing.assert_array_equal(points["makespan_s"], [24, 30, np.nan, 10, 10, np.nan])
    assert list(points["status"]) == ["ok", "ok", "invalid"] * 2
    assert clustersim.Trace("traces/point-1-0.h5").summary["makespan_s"] == 30


def test_none_in_a_grid_is_a_value(queue):
    points = clustersim.sweep(queue, grid={"jobs.second.submit": [None, "15 s"]}).points
    assert list(points["jobs.second.wait_s"]) == [10, 0]


@pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")
def test_the_manuals_code_runs(root):
    Path("scenarios").symlink_to(root / "scenarios")
    page = (root / "docs/guide/python.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    exec("".join(blocks), {})
    pyplot.close("all")
    assert {"jobs.png", "latency.png", "study.h5"} < set(os.listdir())
