import json
import re
import subprocess

import h5py
import pytest

EVERY_KIND = """
name: "caf\u00e9"
cluster:
  nodes: {compute: {server: dgx-h100, count: 4}}
jobs:
  train: {kind: training, model: llama-3.1-8b, gpus: 16, parallel: {tensor: 4}, seq_len: 1024, global_batch: 8,
          steps: 20}
  chat:
    kind: serving
    model: llama-3.1-8b
    replicas: 1
    requests: {count: 20, arrival: {kind: poisson, rate: 10 /s}, input_tokens: 100, output_tokens: {uniform: [5, 20]}}
  reduce: {kind: collective, op: all-reduce, size: 1 GB, gpus: 8}
  background: {kind: flows, file: flows.csv}
  "\u8a13\u7df4": {kind: fixed, gpus: 1, duration: 1 s}
  small:
    kind: stream
    count: 10
    arrival: {kind: poisson, rate: 1 /s}
    mix: {one: {weight: 1, job: {kind: fixed, gpus: 1, duration: {exponential: 2 s}}}}
"""


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "flows.csv").write_text("start_s,src,dst,bytes\n0,0,31,1e9\n0.5,8,1,2e9\n")
    (tmp_path / "mix.yaml").write_text(EVERY_KIND, encoding="utf-8")
    return "mix.yaml"


@pytest.fixture
def trace(clustersim, scenario, tmp_path):
    clustersim("run", scenario, "--seed", 7, "-o", "trace.h5")
    with h5py.File(tmp_path / "trace.h5") as file:
        yield file


def tables_of(trace):
    names = []
    trace.visit(names.append)
    return sorted({trace[name].parent.name for name in names if isinstance(trace[name], h5py.Dataset)} - {"/"})


def test_two_runs_give_the_same_bytes(clustersim, scenario, trace, tmp_path):
    clustersim("run", scenario, "--seed", 7, "-o", "again.h5")
    assert (tmp_path / "again.h5").read_bytes() == (tmp_path / "trace.h5").read_bytes()
    # Runs within one second would hide time stamps.
    names = ["/"]
    trace.visit(names.append)
    assert {h5py.h5g.get_objinfo(trace.id, name.encode()).mtime for name in names} == {0}


def test_the_stored_scenario_runs_again_to_the_stored_summary(clustersim, trace):
    again = clustersim("run", "-", "--json", input=trace["scenario"].asstr()[()], cwd="/")
    assert again.stdout == trace["summary"].asstr()[()]


def test_writing_a_trace_does_not_change_the_result(clustersim, scenario, trace):
    assert clustersim.json("run", scenario, "--seed", 7) == json.loads(trace["summary"][()])


def test_the_root_attributes(clustersim, trace):
    assert trace.attrs["format"] == "clustersim-trace"
    assert list(trace.attrs["format_version"]) == [1, 2]
    assert trace.attrs["program_version"] == clustersim("--version").stdout.split()[1]
    assert trace.attrs["seed"] == 7


def test_every_column_is_described_and_compressed(trace):
    assert {"/jobs", "/requests", "/gpus", "/links", "/steps", "/spans", "/placements", "/flows"} < {*tables_of(trace)}
    for table in map(trace.get, tables_of(trace)):
        assert table.attrs["description"]
        assert len({column.shape for column in table.values()}) == 1
        for column in table.values():
            assert column.attrs["units"] and column.attrs["description"], column.name
            assert (column.ndim, column.compression) == (1, "gzip")
            assert column.dtype in ("i8", "f8") or h5py.check_string_dtype(column.dtype).encoding == "utf-8"
            assert column.attrs["units"] != "s" or column.dtype == "f8"


def test_codes_lead_to_names(trace):
    names = trace["names/job/name"].asstr()[:][trace["jobs/name"][:]]
    assert {"train", "chat", "\u8a13\u7df4"} < set(names)


def test_h5dump_reads_it(trace):
    dump = subprocess.run(["h5dump", trace.filename], capture_output=True, check=True)
    assert b'"clustersim-trace"' in dump.stdout
    assert dump.stderr == b""


@pytest.mark.parametrize("rows", [16383, 16384, 16385, 32768])
def test_no_row_is_lost_at_the_edge_of_a_chunk(clustersim, stream, tmp_path, rows):
    clustersim("run", stream, "--set", f"jobs.many.count={rows - 1}", "-o", "trace.h5")
    with h5py.File(tmp_path / "trace.h5") as trace:
        assert sorted(trace["jobs/job"][:]) == list(range(rows))


def test_the_specification_has_every_table_and_column(trace, root):
    page = (root / "docs" / "trace.md").read_text()
    sections = dict(re.findall(r"^### `(/\S+)`\n(.*?)(?=^#|\Z)", page, re.MULTILINE | re.DOTALL))
    for table in tables_of(trace):
        if table.startswith("/names/"):
            assert f"`{table}`" in page
            continue
        rows = re.findall(r"^\| (`.*?) \| (.*?) \|", sections[table], re.MULTILINE)
        specified = {name: units for names, units in rows for name in re.findall(r"`(\w+)`", names)}
        assert specified == {name: column.attrs["units"] for name, column in trace[table].items()}, table


def test_the_terminal_summary_fits_the_line(clustersim, scenario):
    assert max(map(len, clustersim("run", scenario).stdout.splitlines())) <= 100
