"""That -o replaces no scenario, and nothing else of the user's that a scenario reads."""

import pytest

DRAFTS = {
    "other.yaml": "base: small.yaml\n",
    "LOUD.YML": "jobs: {hold: [\n",
    "gpu.Json": '{"base": "h100-sxm"}',
    "no-extension": "cluster: {}\n",
}


def test_no_command_replaces_a_scenario(clustersim, small, tmp_path):
    clustersim("run", small, "-o", "one.h5")
    clustersim("sweep", small, "--set", "sweep.replications=2", "-o", "all.h5")
    (tmp_path / "topology.conf").write_text("SwitchName=leaf Nodes=n[1-2]\n")
    commands = [("run", small, "-o"), ("report", "one.h5", "-o"), ("export", "one.h5", "-o"), ("merge", "all.h5", "-o"),
                ("sweep", small, "--set", "sweep.replications=2", "--csv"),
                ("import", "topology.conf", "--server", "dgx-h100", "-o")]
    for name, text in DRAFTS.items():
        (tmp_path / name).write_text(text, encoding="utf-16" if name == "other.yaml" else "utf-8")
    (tmp_path / "link.html").symlink_to("LOUD.YML")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for command in commands:
        for name in [*DRAFTS, "link.html"]:
            assert "holds a scenario" in clustersim(*command, name, status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_outputs_replace_earlier_ones(clustersim, small):
    for _ in range(2):
        clustersim("run", small, "-o", "one.h5")
        clustersim("report", "one.h5")
        clustersim("export", "one.h5", "-o", "timeline.json")
        clustersim("export", "one.h5", "--table", "jobs", "-o", "jobs.csv")


def test_a_log_that_the_trace_was_made_from_is_kept(clustersim, small, tmp_path):
    (tmp_path / "flows.csv").write_text("start_s,src,dst,bytes\n0,0,1,1e9\n")
    clustersim("run", small, "--set", "jobs.copy={kind: flows, file: flows.csv}", "-o", "one.h5")
    assert "an input" in clustersim("export", "one.h5", "--table", "flows", "-o", "flows.csv", status=2).stderr


@pytest.mark.parametrize("command", [
    ("import", "topology.conf", "--server", "dgx-h100", "-o", "out/cluster.yaml"),
    ("choose", "small.yaml", "--server", "dgx-h100", "--nodes", "1", "-o", "out"),
])
def test_a_command_replaces_its_own_scenario_until_it_is_edited(clustersim, small, tmp_path, command):
    (tmp_path / "topology.conf").write_text("SwitchName=leaf Nodes=n[1-2]\n")
    (tmp_path / "out").mkdir()
    clustersim(*command)
    (written,) = (tmp_path / "out").iterdir()
    first = written.read_text()
    clustersim(*command, *(["--no-job"] if command[0] == "import" else ["--seed", 7]))
    assert written.read_text() != first
    clustersim("run", small, "-o", written, status=2)
    written.write_text("# Ours\n" + first)
    clustersim(*command, status=2)
    assert written.read_text() == "# Ours\n" + first
