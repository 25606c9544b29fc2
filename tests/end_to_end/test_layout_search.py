"""What `parallel: auto` says of its search: the GPUs that it left idle, and its gap."""

import textwrap
from typing import Any

import pytest

# Gradients take far longer to cross 1 Gb/s than the step takes to compute, so one server beats two.
SLOW_NETWORK = """\
cluster: {nodes: {a: {server: {base: dgx-h100, nics: {count: 1, rate: 1 Gb/s}}, count: 2}}}
jobs:
  j:
    kind: training
    model: resnet-50
    gpus: 16
    parallel: auto
    global_batch: 256
    steps: 3
"""
FAST_NETWORK = "--set", "cluster.nodes.a.server.nics={count: 8, rate: 400 Gb/s}"


@pytest.mark.parametrize("gpus", ["16", "100%"])
def test_auto_leaves_gpus_idle_where_that_is_faster(clustersim: Any, gpus: str) -> None:
    arguments = "-", "--set", f"jobs.j.gpus={gpus}"
    job = clustersim.json("run", *arguments, input=SLOW_NETWORK)["jobs"]["j"]
    on_all = clustersim.json("run", *arguments, "--set", "jobs.j.parallel={data: 16}", input=SLOW_NETWORK)["jobs"]["j"]
    assert job["gpus"] == job["search"]["idle_gpus"] == 8 and job["step_time_s"] < on_all["step_time_s"]
    assert "8 of its 16 GPUs: no layout that fits on more" in clustersim("run", *arguments, input=SLOW_NETWORK).stdout
    resolved = clustersim("check", *arguments, input=SLOW_NETWORK).stdout
    assert clustersim.json("run", "-", input=resolved)["jobs"]["j"] == job


def test_a_number_that_the_batch_does_not_divide_over_is_the_most(clustersim: Any) -> None:
    sets = *FAST_NETWORK, "--set", "jobs.j={gpus: 13, global_batch: 3072}"
    job = clustersim.json("run", "-", *sets, input=SLOW_NETWORK)["jobs"]["j"]
    assert job["gpus"] == 12 and "do not divide" in job["search"]["idle_reason"]


def test_tune_takes_fewer_gpus_unless_they_are_kept_and_scale_never_does(clustersim: Any) -> None:
    tuned = clustersim.json("tune", "-", input=SLOW_NETWORK)
    first = tuned["layouts"][0]
    assert (tuned["gpus"], tuned["idle_gpus"], first["gpus"]) == (16, 8, 8)
    assert "gpus: 8" in first["yaml"] and "leaves 8 GPUs idle" in clustersim("tune", "-", input=SLOW_NETWORK).stdout
    kept = clustersim.json("tune", "-", "--keep", "gpus", input=SLOW_NETWORK)["layouts"][0]
    assert kept["gpus"] == 16
    rows = clustersim.json("scale", "-", "--strong", "--gpus", "8,16", input=SLOW_NETWORK)["strong"]
    assert [row["step_time_s"] for row in rows] == pytest.approx([first["step_time_s"], kept["step_time_s"]])


@pytest.mark.parametrize("command", [["run"], ["explain"], ["compare", "a.yaml"]])
@pytest.mark.parametrize("gap, warns", [(0.07, True), (0.015, False)])
def test_a_gap_that_matters_is_in_every_result(clustersim: Any, command: list[str], gap: float, warns: bool) -> None:
    record = textwrap.indent(f"searched: {{gpus: 16, gap: {gap}}}\n", "    ")
    for name in "a.yaml", "b.yaml":
        (clustersim.directory / name).write_text(SLOW_NETWORK.replace("auto", "{data: 16}") + record)
    warnings = clustersim.json(*command, "b.yaml")["warnings"]
    assert any(f"could be up to {gap:.1%} faster" in warning for warning in warnings) == warns
