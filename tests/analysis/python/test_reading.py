"""Traces and sweeps as DataFrames and xarray, and files that cannot be read."""

import io
import os
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

import clustersim


@pytest.fixture
def stored(root):
    return root / "tests" / "formats"


def test_every_stored_version_is_read(stored):
    traces, sweeps = list(stored.glob("trace-*.h5")), list(stored.glob("sweep-*.h5"))
    assert traces and sweeps
    for path in traces:
        with clustersim.Trace(path) as trace:
            jobs = trace.table("jobs").set_index("name")
            assert jobs.loc["hold", ["kind", "gpus", "end_s"]].tolist() == ["fixed", 4, 2]
            assert trace.summary["name"] == "formats" and "dgx-h100" in trace.scenario
            assert trace.columns("links").loc["bytes", "units"] == "B"
            assert trace.table("placements")["job_name"].value_counts().to_dict() == {"train": 10, "hold": 4, "chat": 2}
    for path in sweeps:
        points = clustersim.Sweep(path).points
        np.testing.assert_array_equal(points["makespan_s"], [1, 1, 2, 2, np.nan, np.nan] * 2)
        assert list(points["status"]) == (["ok"] * 4 + ["invalid"] * 2) * 2


def test_every_table_equals_the_programs_csv(stored):
    trace = clustersim.Trace(stored / "trace-1.0.h5")
    assert {"spans", "series/queue"} < set(trace.tables)
    for name in trace.tables:
        text = subprocess.check_output([os.environ["CLUSTERSIM"], "export", stored / "trace-1.0.h5", "--table", name])
        expected = pd.read_csv(io.BytesIO(text), float_precision="round_trip")
        table = trace.table(name, list(expected)).astype(object).replace("", np.nan)
        pd.testing.assert_frame_equal(table, expected, check_dtype=False, check_index_type=False)


def test_a_failed_cable_has_the_names_of_its_ends(queue):
    changes = {"cluster.nodes.n.count": 2, "failures": {"link": {"mtbf": "60 s", "repair": "1 s"}, "restart": "1 s"}}
    trace = clustersim.run(queue, overrides=changes)
    cables = set(trace.table("links", ["from", "to"]).itertuples(index=False, name=None))
    failed = set(trace.table("failures", ["from", "to"]).itertuples(index=False, name=None))
    assert failed and failed <= cables


@pytest.mark.parametrize("start_s, end_s, names", [
    (None, 4, ["first"]), (5, 6, ["first", "second"]), (10, None, ["second"]), (30, 40, [])])
def test_a_time_range_keeps_the_rows_that_overlap_it(queue, start_s, end_s, names):
    jobs = clustersim.run(queue).table("jobs", ["name"], start_s=start_s, end_s=end_s)
    assert list(jobs) == ["name"] and list(jobs["name"]) == names


@pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")
def test_an_unfinished_row_lasts_and_a_rejected_one_does_not(queue, service):
    jobs = clustersim.run(queue, overrides={"simulation.until": "15 s"}).table("jobs", start_s=14)
    assert list(jobs["name"]) == ["second"]
    requests = clustersim.run(service).table("requests", start_s=5)
    assert requests["arrival_s"][requests["outcome"] == "rejected"].min() >= 5


def test_only_the_columns_and_chunks_asked_for_are_read(queue):
    stream = {"kind": "stream", "count": 20_000, "arrival": {"kind": "poisson", "rate": "1 /s"},
              "mix": {"one": {"job": {"kind": "fixed", "gpus": 1, "duration": "2 s"}}}}
    with clustersim.run({**queue, "jobs": {"many": stream}}, "long.h5") as trace:
        whole = trace.table("jobs")
    with h5py.File("long.h5") as file:
        offsets = [file["jobs"][name].id.get_chunk_info(chunk).byte_offset for name, chunk in [("gpus", 1), ("job", 0)]]
    with open("long.h5", "r+b") as file:
        for offset in offsets:
            file.seek(offset)
            file.write(b"\xff" * 16)
        file.truncate(file.seek(-27, 2))  # without its checksum, damage shows only where it is read

    trace = clustersim.Trace("long.h5")
    late = whole[whole["end_s"] > 19_000]
    assert list(trace.table("jobs", ["job"], start_s=19_000)["job"]) == list(late["job"]) and len(late) > 100
    with pytest.raises(clustersim.FormatError, match="long.h5' is damaged"):
        trace.table("jobs", ["job"])


@pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")
def test_the_latencies_of_requests_agree_with_the_summary(service):
    trace = clustersim.run(service)
    for metric in ["ttft_s", "tpot_s", "latency_s"]:
        times = trace.table("requests", [metric])[metric]
        expected = trace.summary["jobs"]["chat"][metric]
        assert (times.mean(), times.max()) == pytest.approx((expected["mean"], expected["max"]), rel=1e-6)


def test_a_wrong_request_says_what_would_be_right(stored):
    with clustersim.Trace(stored / "trace-1.0.h5") as trace:
        for arguments, options, said in [(["job"], {}, "Did you mean 'jobs'"), (["jobs", ["wait"]], {}, "'wait_s'"),
                                         (["links"], {"end_s": 1}, "no times"), (["jobs"], {"end_s": "1 h"}, "seconds"),
                                         (["jobs"], {"start_s": 2, "end_s": 1}, "backwards")]:
            with pytest.raises(clustersim.InputError, match=said):
                trace.table(*arguments, **options)
    with pytest.raises(clustersim.InputError, match="closed"):
        trace.table("jobs")


@pytest.mark.parametrize("reader, kind, other", [(clustersim.Trace, "trace", "sweep"),
                                                 (clustersim.Sweep, "sweep", "trace")])
def test_a_file_that_cannot_be_read_is_named_with_the_cause(stored, reader, kind, other):
    whole = (stored / f"{kind}-1.0.h5").read_bytes()
    for name, content in {"half": whole[:len(whole) // 2], "nearly": whole[:-1], "stub": whole[:20], "empty": b"",
                          "text": b"name: no trace\n", "newer": whole, "unversioned": whole}.items():
        Path(name).write_bytes(content)
    shutil.copy(stored / f"{other}-1.0.h5", "other")
    with h5py.File("foreign", "w") as file:
        file["data"] = [1, 2]
    with h5py.File("newer", "r+") as file:
        file.attrs["format_version"] = [2, 0]
    with h5py.File("unversioned", "r+") as file:
        del file.attrs["format_version"]
    for name, cause in {"half": "is truncated", "nearly": "is truncated", "stub": "is (truncated|damaged)",
                        "empty": "not an HDF5", "text": "not an HDF5", "foreign": "not a clustersim",
                        "newer": "version 2.0.*a newer", "unversioned": "damaged", "other": f"is a {other}"}.items():
        with pytest.raises(clustersim.FormatError, match=f"^'{name}' .*{cause}"):
            reader(name)
    with pytest.raises(FileNotFoundError):
        reader("missing")


@pytest.mark.parametrize("reader, kind", [(clustersim.Trace, "trace"), (clustersim.Sweep, "sweep")])
def test_a_damaged_index_is_an_error_and_no_crash(stored, reader, kind):
    whole = (stored / f"{kind}-1.0.h5").read_bytes()
    heaps = [found.start() for found in re.finditer(b"FRHP", whole)]
    assert heaps
    for offset in heaps[:3]:
        Path("bad.h5").write_bytes(whole[:offset] + bytes(4) + whole[offset + 4:])
        with pytest.raises(clustersim.FormatError, match="damaged"), reader("bad.h5") as file:
            for name in file.tables:
                file.table(name)


def test_a_newer_minor_version_is_read(stored):
    with h5py.File(shutil.copyfile(stored / "trace-1.0.h5", "later.h5"), "r+") as file:
        file.attrs["format_version"] = [1, 99]
        file.copy("gpus", "later")
    assert list(clustersim.Trace("later.h5").table("later")["type"]) == ["h100-sxm"] * 16


def test_a_sweep_as_xarray_has_a_dimension_for_each_thing_crossed(stored):
    data = clustersim.Sweep(stored / "sweep-1.0.h5").to_xarray()
    assert dict(data.sizes) == {"case": 2, "jobs.hold.duration": 3, "replication": 2}
    assert data["makespan_s"].attrs["units"] == "s"
    assert data["makespan_s"].sel({"case": "whole", "jobs.hold.duration": 2}).values.tolist() == [2, 2]
    assert data["cluster.allocation"].sel({"jobs.hold.duration": 1}).values[:, 0] == pytest.approx([0.5, 1])
    assert (data["status"].sel({"jobs.hold.duration": -1}) == "invalid").all()
    assert data["jobs.hold.gpus"].dims == ("case",)


def test_a_latin_hypercube_is_one_dimension(queue):
    samples = {"samples": 4, "ranges": {"jobs.second.duration": {"from": "1 s", "to": "9 s"}}}
    sweep = clustersim.sweep({**queue, "sweep": {"latin_hypercube": samples}},
                             grid={"jobs.first.duration": ["20 s", "10 s"]})
    data = sweep.to_xarray(["makespan_s"])
    assert dict(data.sizes) == {"jobs.first.duration": 2, "sample": 4, "replication": 1}
    assert abs(data["makespan_s"] - data["jobs.first.duration"] - data["jobs.second.duration"]).max() < 1e-6


def test_a_swept_seed_is_a_dimension(queue):
    data = clustersim.sweep(queue, grid={"seed": [7, 9]}).to_xarray(["makespan_s"])
    assert data["makespan_s"].sel(seed=9).values.tolist() == [30]


def test_what_is_no_array_is_refused(queue, stored):
    subprocess.check_call([os.environ["CLUSTERSIM"], "sweep", stored / "sweep.yaml", "--shard=0/2", "-o", "part.h5"])
    with pytest.raises(clustersim.InputError, match="merge"):
        clustersim.Sweep("part.h5").to_xarray()
    with pytest.raises(clustersim.InputError, match="repeats|twice"):
        clustersim.sweep(queue, grid={"jobs.first.duration": ["60 s", "1 min", "2 min"]}).to_xarray()
