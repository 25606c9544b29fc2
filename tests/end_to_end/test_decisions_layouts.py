"""`parallel: auto` against layouts written by hand, on large and awkward clusters, and the shortcuts that they need."""

from typing import Any

import pytest

DEEPSEEK = "model: deepseek-v3, precision: fp8, seq_len: 4096, global_batch: 7680"
LLAMA = "model: llama-3.1-70b, seq_len: 8192, global_batch: 1024"
RACKS = "{server: gb200-nvl72-tray, count: 198, nvlink_domain: 72}", "{technology: roce, oversubscription: 2}"
B200 = "{server: dgx-b200, count: 88}", "{kind: rail-optimized, technology: infiniband}"
MI325 = "{server: {base: oam-8x-mi300x, gpu: mi325x}, count: 136}", "{kind: rail-optimized, technology: roce}"
TAPERED = "{server: dgx-h100, count: 512}", "{technology: roce, oversubscription: 4}"
ETHERNET = "{server: {base: dgx-h100, nics: {count: 1, rate: 25 Gb/s}}, count: 4}", "{technology: ethernet}"


def run(clustersim: Any, cluster: tuple[str, str], jobs: list[str], *sets: str) -> Any:
    scenario = "simulation: {hashings: 1}\ncluster: {nodes: {a: %s}, fabric: %s}\njobs:\n" % cluster
    scenario += "".join(f"  j{i}: {{kind: training, {job}}}\n" for i, job in enumerate(jobs))
    return clustersim.json("run", "-", *(part for one in sets for part in ("--set", one)), input=scenario)


@pytest.mark.parametrize(
    "cluster, work, most, by_hand",
    [
        (TAPERED, LLAMA, "4096", "gpus: 4096, parallel: {tensor: 8, pipeline: 4, interleave: 5}, zero: 0"),
        (RACKS, DEEPSEEK, "100%", "gpus: 704, parallel: {pipeline: 11, interleave: 3, expert: 32}"),
        (RACKS, DEEPSEEK, "50%", "gpus: 384, parallel: {pipeline: 6, interleave: 2, expert: 64}"),
        (B200, DEEPSEEK, "50%", "gpus: 336, parallel: {pipeline: 21, interleave: 3, expert: 16}"),
        (MI325, LLAMA, "20%", "gpus: 192, parallel: {tensor: 2, pipeline: 3}"),
        (ETHERNET, LLAMA.replace("1024", "61"), "32", "gpus: 32, parallel: {tensor: 8, pipeline: 4}"),
    ],
)
def test_auto_is_as_fast_as_a_layout_by_hand(
    clustersim: Any, cluster: tuple[str, str], work: str, most: str, by_hand: str
) -> None:
    auto = run(clustersim, cluster, [f"{work}, steps: 1, gpus: {most}, parallel: auto"])
    given = run(clustersim, cluster, [f"{work}, steps: 1, {by_hand}"])["jobs"]["j0"]
    assert auto["jobs"]["j0"]["fits"] and auto["jobs"]["j0"]["step_time_s"] <= 1.01 * given["step_time_s"]
    assert not any("search" in warning for warning in auto["warnings"])


def test_large_jobs_that_hardly_meet_take_as_long_as_without_shortcuts(clustersim: Any) -> None:
    cluster = "{server: dgx-h100, count: 11}", "{technology: roce, switch: {ports: 16}, oversubscription: 2}"
    work = "model: llama-3.1-8b, seq_len: 8192, steps: 24"
    jobs = [
        f"{work}, gpus: 40, global_batch: 480, parallel: {{tensor: 2, pipeline: 4, interleave: 4}}",
        f"{work}, gpus: 48, global_batch: 576, parallel: {{tensor: 2, pipeline: 3, interleave: 4}}",
    ]
    quick = run(clustersim, cluster, jobs)["jobs"]
    for shortcut, steps in ("fast_forward", 24), ("fold_ranks", 2):
        lengths = [f"jobs.{name}.steps={steps}" for name in quick]
        exact = run(clustersim, cluster, jobs, f"simulation.{shortcut}=false", *lengths)
        for name, job in exact["jobs"].items():
            assert quick[name]["step_time_s"] == pytest.approx(job["step_time_s"], rel=0.01)
