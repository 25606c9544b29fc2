import os
import re

import pytest


def test_version_and_help(clustersim):
    assert re.fullmatch(r"clustersim \d+\.\d+\.\d+\n", clustersim("--version").stdout)
    assert "Simulate a scenario" in clustersim("--help").stdout
    assert "--set PATH=VALUE" in clustersim("run", "--help").stdout


@pytest.mark.parametrize(
    "arguments, message",
    [
        ([], "Usage: clustersim COMMAND"),
        (["rnu"], "Did you mean 'run'?"),
        (["run"], "SCENARIO is required"),
        (["run", "absent.yaml"], "absent.yaml"),
        (["run", "small.yaml", "--seeds", "2"], "Did you mean '--seed'?"),
        (["run", "small.yaml", "--seed", "-1"], "--seed needs a whole number, 0 or more"),
        (["run", "small.yaml", "--seed", "1", "--seed", "2"], "--seed"),
        (["run", "small.yaml", "--seed", 2**63], "seed"),
        (["run", "small.yaml", "trace.h5"], "Unexpected argument 'trace.h5'"),
        (["run", "small.yaml", "-o"], "--output"),
        (["run", "small.yaml", "-o", ""], "--output needs a value"),
    ],
)
def test_bad_usage_is_status_2(clustersim, small, arguments, message):
    done = clustersim(*arguments, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_an_error_found_by_the_simulation_has_its_place(clustersim, small):
    small.write_text(small.read_text().replace("gpus: 8", "gpus: 17"))
    assert re.match(r"small\.yaml:4:\d+: ", clustersim("run", "small.yaml", status=2).stderr)


def test_options_may_come_before_the_scenario(clustersim, small):
    sets = ["--set", "jobs.hold.duration=3 s", "--set", "jobs.hold.placement.node_ids=[1]"]
    summary = clustersim.json("run", *sets, "--seed", "010", "-", input=small.read_text())
    assert (summary["makespan_s"], summary["seed"]) == (3, 10)


def test_the_json_summary(clustersim, small):
    summary = clustersim.json("run", small)
    assert list(summary) == ["format", "name", "seed", "makespan_s", "cluster", "jobs", "site", "cost", "cloud",
                             "accuracy", "standing", "warnings"]
    assert (summary["format"], summary["name"], summary["makespan_s"], summary["warnings"]) == (1, "small", 10, [])
    assert summary["cluster"]["allocation"] == pytest.approx(0.5)


def test_a_plain_run_prints_a_summary_and_nothing_else(clustersim, small, tmp_path):
    done = clustersim("run", small)
    assert "hold: fixed on 8 GPUs, completed in 10 s" in done.stdout
    assert "50% held by jobs" in done.stdout
    assert done.stderr == ""
    assert list(tmp_path.iterdir()) == [small]


def test_a_failed_write_to_standard_output_is_status_1(clustersim, small):
    with open("/dev/full", "w") as full:
        assert "No space left" in clustersim("run", small, stdout=full, status=1).stderr


def test_a_closed_pipe_ends_it_quietly(clustersim, small):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert clustersim("run", small, stdout=pipe, status=1).stderr == ""


def test_the_manual_names_every_command_and_option(clustersim, root):
    manual = "".join(page.read_text() for page in (root / "docs").rglob("*.md"))
    for command in re.findall(r"^  (\w+)  ", clustersim("--help").stdout, re.MULTILINE):
        assert f"| `{command}" in (root / "docs" / "commands.md").read_text()
        for option in re.findall(r"--[a-z-]+", clustersim(command, "--help").stdout):
            assert option in manual, f"{command} {option}"
