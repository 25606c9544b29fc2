"""show and export, and what they do with files of other versions and with broken ones."""

import csv
import io
import json
import re
import shutil

import h5py
import pytest
import yaml

READERS = ["show", "export", "merge", "report"]


@pytest.fixture
def stored(root):
    return root / "tests" / "formats"


@pytest.fixture
def trace(stored, tmp_path):
    """A copy of the stored trace of format 1.0, which tests/formats/trace.yaml gave."""
    return shutil.copy(stored / "trace-1.0.h5", tmp_path / "trace.h5")


def events(clustersim, *arguments):
    return json.loads(clustersim("export", *arguments).stdout, parse_constant=pytest.fail)["traceEvents"]


def test_show_prints_what_run_printed(clustersim, stored):
    printed = clustersim("run", stored / "trace.yaml", "-o", "new.h5").stdout
    assert clustersim("show", "new.h5").stdout == printed
    again = clustersim.json("run", "-", input=clustersim("show", "new.h5", "--scenario").stdout)
    assert clustersim.json("show", "new.h5") == again


def test_every_stored_version_is_read(clustersim, stored):
    for path in stored.glob("trace-*.h5"):
        assert clustersim.json("show", path)["jobs"]["hold"]["end_s"] == 2
        assert "hold: fixed on 4 GPUs" in clustersim("show", path).stdout
        assert any(event["name"] == "hold" for event in events(clustersim, path))
    for path in stored.glob("sweep-*.h5"):
        assert [row["makespan_s"] for row in clustersim.json("show", path)["points"]] == [1, 1, 2, 2, None, None] * 2


def leaves(tree, path=()):
    if not isinstance(tree, dict):
        return {(path, str(tree))}
    return {leaf for key, value in tree.items() for leaf in leaves(value, (*path, key))}


def test_every_stored_scenario_runs(clustersim, stored):
    for path in stored.glob("scenario-*.yaml"):
        summary = clustersim.json("run", path)
        assert {job["status"] for job in summary["jobs"].values()} == {"completed"}
        assert summary["jobs"]["hold"]["end_s"] == 61
    for path in stored.glob("trace-*.h5"):
        scenario = clustersim("show", path, "--scenario").stdout
        assert clustersim.json("run", "-", input=scenario)["jobs"]["hold"]["end_s"] == 2


def test_a_stored_resolved_scenario_loses_no_key(clustersim, stored):
    for path in stored.glob("resolved-*.yaml"):
        assert leaves(yaml.safe_load(path.read_text())) <= leaves(yaml.safe_load(clustersim("check", path).stdout))


def constants_in(text):
    def plain(value):
        time = re.fullmatch(r"([\d.]+) (ms|us|ns)", value)
        return round(float(time[1]) * {"ms": 1e6, "us": 1e3, "ns": 1}[time[2]], 3) if time else value
    return {(keys[-1], plain(value)) for keys, value in leaves(yaml.safe_load(text))}


def test_every_constant_of_a_stored_calibration_is_used(clustersim, stored):
    for path in stored.glob("calibration-*.yaml"):
        resolved = clustersim("check", stored / "scenario-1.0.yaml", "--set", f"simulation.calibration={path}").stdout
        assert constants_in(path.read_text()) <= constants_in(resolved)


@pytest.mark.parametrize("command, kind", [("run", "trace"), ("sweep", "sweep")])
def test_the_current_version_is_stored_and_keeps_its_columns(clustersim, stored, tmp_path, command, kind):
    clustersim(command, stored / f"{kind}.yaml", "-o", "new.h5")
    with h5py.File(tmp_path / "new.h5") as new:
        major, minor = new.attrs["format_version"]
        with h5py.File(stored / f"{kind}-{major}.{minor}.h5") as old:
            names, new_names = [], []
            old.visit(names.append)
            new.visit(new_names.append)
            if kind == "trace":  # a sweep has a column for whatever the summary holds
                assert set(new_names) <= set(names), "A new table or column raises the minor version."
            for name in names:
                if isinstance(old[name], h5py.Dataset):
                    assert (new[name].dtype, new[name].attrs.get("units")) == (
                        old[name].dtype, old[name].attrs.get("units")), name


@pytest.mark.parametrize("command", READERS)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(clustersim, trace, tmp_path, command):
    whole = trace.read_bytes()
    (tmp_path / "half.h5").write_bytes(whole[:len(whole) // 2])
    (tmp_path / "empty.h5").touch()
    (tmp_path / "text.h5").write_text("name: not a trace\n")
    with h5py.File(tmp_path / "foreign.h5", "w") as file:
        file["data"] = [1, 2]
    with h5py.File(trace, "r+") as file:
        file.attrs["format_version"] = [2, 0]
    for name, cause in [("half.h5", "is truncated"), ("empty.h5", "not an HDF5"), ("text.h5", "not an HDF5"),
                        ("foreign.h5", "not a clustersim"), ("trace.h5", "newer clustersim"), ("no.h5", "No such")]:
        done = clustersim(command, name, status=2)
        assert name in done.stderr and cause in done.stderr and done.stderr.count("\n") == 1
        assert done.stdout == ""


def test_a_newer_minor_version_is_read(clustersim, trace):
    before = clustersim("show", trace).stdout, clustersim("export", trace).stdout
    with h5py.File(trace, "r+") as file:
        file.attrs["format_version"] = [1, 99]
        file.create_group("later").attrs["description"] = "A table of a later version"
    assert (clustersim("show", trace).stdout, clustersim("export", trace).stdout) == before


def test_slices_on_a_track_do_not_overlap(clustersim, trace):
    ends = {}
    for event in sorted((event for event in events(clustersim, trace) if event["ph"] == "X"), key=lambda e: e["ts"]):
        assert event["ts"] >= ends.get(event["tid"], 0) - 1e-4
        ends[event["tid"]] = event["ts"] + event["dur"]
    assert len(ends) > 16


def test_the_timeline_has_each_attempt_apart(clustersim):
    clustersim("run", "-", "-o", "preempted.h5", input="""
        cluster: {nodes: {n: {server: dgx-h100}}}
        scheduler: {preemption: true}
        jobs:
          low: {kind: fixed, gpus: 8, duration: 2 s}
          high: {kind: fixed, gpus: 8, duration: 10 s, submit: 1 s, priority: 1}""")
    begun = [(e["name"], e["ts"] / 1e6) for e in events(clustersim, "preempted.h5")
             if e["ph"] == "b" and e["args"]["job"] == "low"]
    assert begun == [("running job", 0), ("waiting job", 1), ("running job", 11)]


def test_the_timeline_is_cut_by_time_and_gpu(clustersim, trace):
    with h5py.File(trace) as file:
        gpu = file["placements/gpu"][:][file["placements/job"][:] == 2][0]
    cut = events(clustersim, trace, "--from", "500ms", "--to", "1.5 s", "--gpus", gpu)
    assert [(e["name"], e["ts"], e["dur"]) for e in cut if e["ph"] == "X"] == [("hold", 500_000, 1_000_000)]
    assert all(500_000 <= event["ts"] <= 1_500_000 for event in cut if "ts" in event)
    for option, value in [("--from", "5"), ("--from", "1 d"), ("--gpus", "16"), ("--gpus", "3-1"), ("--table", "job")]:
        clustersim("export", trace, option, value, "-o", "out", status=2)
        assert not (trace.parent / "out").exists()


def test_a_long_table_is_exported_exactly_with_names_for_codes(clustersim, stream, tmp_path):
    clustersim("run", stream, "-o", "long.h5")
    rows = list(csv.DictReader(io.StringIO(clustersim("export", "long.h5", "--table", "jobs").stdout)))
    with h5py.File(tmp_path / "long.h5") as file:
        assert [float(row["end_s"]) for row in rows] == list(file["jobs/end_s"][:])
    assert {row["kind"] for row in rows} == {"fixed", "stream"}


def test_names_stay_text(clustersim, tmp_path):
    names = ["=1+1", "@SUM(A1)", "-2", 'a,"b"', "back\\slash"]
    jobs = {name: {"kind": "fixed", "gpus": 1, "duration": f"{i + 1} s"} for i, name in enumerate(names)}
    scenario = {"cluster": {"nodes": {"n": {"server": "dgx-h100", "count": 1}}}, "jobs": jobs}
    clustersim("run", "-", "-o", "names.h5", input=json.dumps(scenario))
    rows = csv.DictReader(io.StringIO(clustersim("export", "names.h5", "--table", "jobs").stdout))
    assert [row["name"] for row in rows] == ["'=1+1", "'@SUM(A1)", "'-2", 'a,"b"', "back\\slash"]
    assert [event["name"] for event in events(clustersim, "names.h5") if event["ph"] == "X"] == names
