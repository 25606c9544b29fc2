"""Chakra execution traces, mostly on one switch where 1 MB takes 20 us and nothing has latency."""

import gzip
import heapq
import json
import random

import h5py
import pytest
from chakra import (ALL_GATHER, ALL_REDUCE, ALL_TO_ALL, BARRIER, BROADCAST, COLLECTIVE, COMPUTE, GATHER, LOAD, METADATA,
                    RECEIVE, REDUCE, REDUCE_SCATTER, SCATTER, SEND, field, node, trace_file, write_trace)

MB = 10 ** 6
SCENARIO = """
cluster:
  nodes:
    hosts:
      server:
        gpu: {base: h100-sxm, flops: {bf16: 100 TFLOP/s}, memory_bandwidth: 1 TB/s}
        gpus: 1
        interconnect: pcie
        nics: {count: 1, rate: 400 Gb/s}
      count: 16
  fabric: {kind: single-switch}
jobs:
  t: {kind: execution-trace, files: "trace.{rank}.et"}
simulation: {calibration: none}
"""


def kernel(number, us, after=(), **more):
    return node(number, COMPUTE, after, us, **more)


def collective(number, kind, size, after=(), **more):
    return node(number, COLLECTIVE, after, comm_type=kind, comm_size=size, **more)


def send(number, to, after=(), size=10 * MB, tag=0):
    return node(number, SEND, after, comm_dst=to, comm_size=size, comm_tag=tag)


def receive(number, source, after=(), size=10 * MB, tag=0):
    return node(number, RECEIVE, after, comm_src=source, comm_size=size, comm_tag=tag)


@pytest.fixture
def arguments(tmp_path):
    """Writes the ranks' nodes, and gives the arguments that name their scenario."""
    def write(ranks, *settings, groups=None):
        (tmp_path / "s.yaml").write_text(SCENARIO)
        write_trace(tmp_path, ranks)
        if groups:
            (tmp_path / "groups.json").write_text(json.dumps(groups))
            settings += ("jobs.t.groups=groups.json",)
        return ["s.yaml", *(f"--set={setting}" for setting in settings)]
    return write


@pytest.fixture
def run(clustersim, arguments):
    return lambda *given, **groups: clustersim.json("run", *arguments(*given, **groups))["jobs"]["t"]


def us(seconds):
    return pytest.approx(seconds * 1e6, rel=1e-4)


def parts(job):
    return {part: round(time * 1e6) for part, time in job["breakdown_s"].items() if time}


def test_the_host_works_beside_the_gpu_and_a_control_dependency_holds(run):
    job = run([[kernel(0, 100), kernel(1, own, [0]), kernel(2, 300, [0]), kernel(3, 800, [0], is_cpu_op=1),
                kernel(4, 50, [1, 2], control=[3])] for own in (200, 800)])
    assert us(job["step_time_s"]) == 100 + 1100 + 50
    assert parts(job) == {"compute": 950, "host": 150, "straggler": 150}


@pytest.mark.parametrize("kind, size, time", [
    (ALL_REDUCE, 64, 14 * 160), (ALL_GATHER, 4, 7 * 80), (REDUCE_SCATTER, 16, 7 * 40), (ALL_TO_ALL, 64, 7 * 160),
    (BROADCAST, 50, 1000), (REDUCE, 50, 1000), (GATHER, 4, 7 * 80), (SCATTER, 16, 7 * 40), (BARRIER, 80, 0)])
def test_a_collective_takes_the_time_of_its_bytes_and_not_the_recorded_one(run, kind, size, time):
    job = run([[kernel(0, 100), collective(1, kind, size * MB, [0], us=1234)]] * 8)
    assert job["step_time_s"] * 1e6 == pytest.approx(100 + time, abs=0.01)
    assert job["rank_classes"] == 1


def data_parallel(sizes):
    layers = len(sizes)
    nodes = [kernel(0, 500 * layers, name="forward")]
    for layer, size in enumerate(sizes):
        nodes += [kernel(1 + layer, 1000, [layer], name=f"backward{layer}"),
                  collective(100 + layer, ALL_REDUCE, size * MB, [1 + layer])]
    return nodes + [kernel(200, 300, range(100, 100 + layers), name="optimizer")]


def test_gradients_hide_behind_the_backward_pass_but_the_last(run):
    job = run([data_parallel([16, 48, 8, 24])] * 8, "jobs.t.steps=1000000")
    assert parts(job) == {"compute": 6300, "collective": 24 * 35}
    assert us(job["end_s"] / 1e6) == 7140 and job["steps_done"] == 10 ** 6 and job["nodes"] == 80


def test_a_straggler_holds_up_a_collective(run):
    job = run([[kernel(0, 3000 if rank == 5 else 1000), collective(1, ALL_REDUCE, 64 * MB, [0])] for rank in range(8)])
    assert parts(job) == {"compute": 1250, "straggler": 1750, "collective": 2240}
    assert job["rank_classes"] == 2


def test_a_pipeline_fills_and_folds_its_replicas(run):
    def stage(rank):
        nodes = []
        for batch in range(4):
            nodes += [receive(3 * batch, rank - 1, tag=batch + rank)] * (rank % 3 > 0)
            nodes += [kernel(3 * batch + 1, 1000, [3 * batch] * (rank % 3 > 0))]
            nodes += [send(3 * batch + 2, rank + 1, [3 * batch + 1], tag=batch + rank + 1)] * (rank % 3 < 2)
        return nodes
    job = run([stage(rank) for rank in range(12)])
    assert us(job["step_time_s"]) == (4 + 2) * 1000 + 2 * 200
    assert job["rank_classes"] == 3 and set(parts(job)) == {"compute", "pipeline_comm", "bubble"}


@pytest.mark.parametrize("fold, classes", [("true", 4), ("false", 16)])
def test_groups_run_side_by_side(run, fold, classes):
    groups = {f"t{i}": [*range(4 * i, 4 * i + 4)] for i in range(4)} | {f"d{i}": [*range(i, 16, 4)] for i in range(4)}
    job = run([[collective(0, ALL_REDUCE, 8 * MB, pg_name=f"t{rank // 4}"),
                collective(1, ALL_REDUCE, (40 + 8 * (rank % 4)) * MB, [0], pg_name=f"d{rank % 4}")]
               for rank in range(16)], f"simulation.fold_ranks={fold}", groups=groups)
    assert (us(job["step_time_s"]), job["rank_classes"]) == (30 * (8 + 64), classes)


def test_a_ring_of_sends_is_one_class(run):
    job = run([[send(0, (rank + 1) % 8), receive(1, (rank - 1) % 8), kernel(2, 50, [1])] for rank in range(8)])
    assert (us(job["step_time_s"]), job["rank_classes"]) == (250, 1)


def test_collectives_that_are_numbered_against_each_other_still_run(run):
    job = run([[collective(number, ALL_REDUCE, MB, pg_name=name) for number, name in enumerate(order)]
               for order in ("ab", "ba")], groups={"a": [0, 1], "b": [0, 1]})
    assert us(job["step_time_s"]) == 40


@pytest.mark.parametrize("kind", [ALL_REDUCE, ALL_GATHER])
def test_a_group_of_one_rank_takes_no_time(run, kind):
    job = run([[kernel(0, 10), collective(1, kind, MB, [0], pg_name=f"g{rank}")] for rank in range(9)],
              "simulation.calibration=builtin", groups={f"g{rank}": [rank] for rank in range(9)})
    assert us(job["step_time_s"]) == 10


def test_a_kernel_does_not_wait_behind_one_whose_data_the_jobs_own_traffic_delays(run):
    """Two messages share a NIC and arrive at 400 us, by when kernel 4 has begun."""
    job = run([[receive(0, 1), receive(1, 2), kernel(2, 300), kernel(3, 10, [0, 1]), kernel(4, 1000, [2])],
               [send(0, 0)], [send(0, 0)]])
    assert us(job["step_time_s"]) == 300 + 1000 + 10


def test_a_late_receive_holds_up_no_other(run, tmp_path):
    (tmp_path / "flows.csv").write_text("start_s,src,dst,bytes\n" + "0,1,3,1e9\n" * 9)
    job = run([[receive(0, 1, size=MB), receive(1, 2, size=MB), kernel(2, 1000, [1])], [send(0, 0, size=MB)],
               [kernel(0, 30), send(1, 0, [0], size=MB)]], "jobs.noise={kind: flows, file: flows.csv}")
    assert us(job["step_time_s"]) == 30 + 20 / 0.9 + 1000  # the slow message keeps a tenth of the NIC


def test_a_node_that_takes_no_time_loses_its_waiter_no_turn(run):
    job = run([[node(0, METADATA), kernel(1, 100, [0]), kernel(2, 1000), collective(3, ALL_REDUCE, 50 * MB, [1])]] * 2)
    assert us(job["step_time_s"]) == 1100


def test_a_closing_collective_is_not_blamed_on_another_groups_straggler(run):
    job = run([[kernel(0, 108 if rank == 0 else 100), collective(1, ALL_REDUCE, 50 * MB, [0], pg_name=f"g{rank // 2}")]
               for rank in range(8)], groups={f"g{i}": [2 * i, 2 * i + 1] for i in range(4)})
    assert parts(job) == {"compute": 101, "collective": 1000, "straggler": 7}


def replayed(graph, ranks):
    """When the last rank ends, for ranks that all have this graph of (stream, time, dependencies) by id."""
    done, busy, running, now = set(), set(), [], 0
    left = dict(graph)
    while left or running:
        for number, (stream, time, after) in sorted(left.items()):
            if stream not in busy and done.issuperset(after):
                busy.add(stream)
                heapq.heappush(running, (now + (time * 40 * (ranks - 1) if stream == "net" else time), number))
                del left[number]
        now = running[0][0]
        while running and running[0][0] == now:
            number = heapq.heappop(running)[1]
            done.add(number)
            busy.remove(graph[number][0])
    return now


@pytest.mark.parametrize("seed", range(6))
def test_a_random_graph_ends_when_a_plain_replayer_says(run, seed):
    draw = random.Random(seed)
    ids = draw.sample(range(1000), 60)
    graph = {number: (draw.choice(["gpu", "cpu", "net"]), draw.randint(1, 9) * 20,
                      draw.sample(ids[:place], min(place, draw.randint(0, 3)))) for place, number in enumerate(ids)}
    graph = {number: (stream, time // 20 if stream == "net" else time, after)
             for number, (stream, time, after) in graph.items()}
    nodes = [collective(number, ALL_REDUCE, 4 * time * MB, after) if stream == "net"
             else kernel(number, time, after, is_cpu_op=int(stream == "cpu"))
             for number, (stream, time, after) in graph.items()]
    job = run([nodes] * 4, f"simulation.fold_ranks={'true' if seed % 2 else 'false'}")
    assert us(job["step_time_s"]) == replayed(graph, 4)
    assert sum(job["breakdown_s"].values()) == pytest.approx(job["step_time_s"])


def test_counts_are_timed_by_the_roofline(run):
    job = run([[kernel(0, 0, num_ops=10 ** 11, tensor_size=MB), kernel(1, 0, num_ops=1000, tensor_size=500 * MB)]])
    assert (us(job["step_time_s"]), job["kernel_times"]) == (1000 + 500, "from operations and bytes")


@pytest.mark.parametrize("more, time", [({"name": "triton_tem_fused_mm_0"}, 500), ({"name": "layer_norm"}, 2000),
                                        ({"num_ops": 1000, "tensor_size": MB}, 2000), ({"is_cpu_op": 1}, 1000)])
def test_a_recorded_time_scales_with_what_bounds_the_kernel(run, more, time):
    job = run([[kernel(0, 1000, **more)]],
              "jobs.t.recorded_on={base: h100-sxm, flops: {bf16: 50 TFLOP/s}, memory_bandwidth: 2 TB/s}")
    assert us(job["step_time_s"]) == time


def test_a_load_crosses_pcie(run):
    job = run([[node(0, LOAD, tensor_size=630 * MB), kernel(1, 100, [0])]])
    assert job["breakdown_s"]["offload"] == pytest.approx(630e6 / 63.015e9, rel=0.01)  # PCIe 5 x16


def test_pytorchs_conventions(clustersim, arguments):
    groups = json.dumps([{"pg_name": "0", "ranks": [], "group_size": 2}, {"pg_name": "7", "ranks": [0, 1]}])
    nodes = [node(1, METADATA, name="## process_group:init ##", inputs=f"['{groups}']", is_cpu_op=1, rf_id=1),
             kernel(2, 10, control=[3, 99], is_cpu_op=1), kernel(3, 1000, [2]),
             node(4, COLLECTIVE, [2], 10, is_cpu_op=1), collective(5, ALL_REDUCE, 5 * MB, [4], pg_name="7")]
    done = clustersim("run", *arguments([nodes] * 2), "--json")
    assert us(json.loads(done.stdout)["jobs"]["t"]["step_time_s"]) == 10 + 1000 + 100
    assert "no kernel of its trace waits for a collective" in done.stderr and "'recorded_on'" in done.stderr


def test_a_last_rank_that_only_pytorch_lists_is_missed(clustersim, arguments):
    listed = node(0, METADATA, name="process_group:init", inputs='[{"pg_name": "0", "ranks": [], "group_size": 3}]')
    done = clustersim("check", *arguments([[listed, collective(1, ALL_REDUCE, MB)]] * 2), status=2)
    assert "rank 2, whose file 'trace.2.et' is missing" in done.stderr


def test_gzipped_and_padded_files_in_folders(clustersim, arguments, tmp_path):
    for rank in range(2):
        (tmp_path / f"[r]{rank:02}").mkdir()
        (tmp_path / f"[r]{rank:02}/t.gz").write_bytes(gzip.compress(trace_file([collective(0, ALL_REDUCE, MB)])))
    (tmp_path / "[r]1-old").mkdir()
    (tmp_path / "[r]1-old/t.gz").write_text("")
    given = arguments([], 'jobs.t.files="[r]{rank}/t.gz"')
    assert us(clustersim.json("run", *given)["jobs"]["t"]["step_time_s"]) == 20
    packed = tmp_path / "[r]01/t.gz"
    packed.write_bytes(packed.read_bytes()[:-9])
    assert "[r]01/t.gz': its gzip data is cut short" in clustersim("run", *given, status=2).stderr


def test_another_jobs_traffic_slows_it(run, tmp_path):
    (tmp_path / "flows.csv").write_text("start_s,src,dst,bytes\n0,0,1,1e9\n")
    job = run([[send(0, 1)], [receive(0, 0)]], "jobs.noise={kind: flows, file: flows.csv}")
    assert us(job["step_time_s"]) == 2 * 200


def test_its_trace_has_a_timeline_and_a_scenario_that_runs_again(clustersim, arguments, tmp_path):
    clustersim("run", *arguments([data_parallel([16, 48])] * 4), "-o", "t.h5")
    clustersim("export", "t.h5", "-o", "t.json")
    names = {event["name"] for event in json.loads((tmp_path / "t.json").read_text())["traceEvents"]}
    assert {"forward", "backward", "optimizer", "all-reduce"} <= names
    with h5py.File(tmp_path / "t.h5") as trace:
        assert us(trace["step_parts/collective_s"][0]) == 48 * 30
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/again.yaml").write_text(clustersim("show", "t.h5", "--scenario").stdout)
    assert us(clustersim.json("run", "elsewhere/again.yaml")["jobs"]["t"]["step_time_s"]) == 3300 + 48 * 30
    write_trace(tmp_path, [data_parallel([16, 40])] * 4)
    assert "has changed since" in clustersim("run", "elsewhere/again.yaml").stderr


def test_studies_take_it(clustersim, arguments, tmp_path):
    arguments([[kernel(0, 100), collective(1, ALL_REDUCE, 500 * MB, [0])]] * 4)
    assert clustersim.json("explain", "s.yaml")["bottleneck"] == "nic"
    (tmp_path / "slow.yaml").write_text(SCENARIO.replace("400 Gb/s", "200 Gb/s"))
    designs = clustersim.json("compare", "s.yaml", "slow.yaml")["designs"]
    assert [us(design["jobs"]["t"]["step_time_s"]) for design in designs] == [15100, 30100]
    (tmp_path / "sweep.yaml").write_text("base: s.yaml\nsweep: {grid: {jobs.t.steps: [1, 2]}}\n")
    clustersim("sweep", "sweep.yaml", "-o", "sweep.h5")


def test_it_claims_no_measurement(run):
    job = run([data_parallel([16])] * 2, "simulation.calibration=builtin")
    assert job["evidence"]["grade"] == "unmeasured"
    assert job["interval"]["low"]["step_time_s"] < job["step_time_s"] < job["interval"]["high"]["step_time_s"]


WORK = [kernel(0, 1)]
FAULTS = {
    "cycle": ([WORK, [kernel(1, 1, [2], name="a"), kernel(2, 1, [1], name="b")]],
              ["'trace.1.et' has a cycle", "node 1 ('a')", "node 2 ('b')"]),
    "itself": ([[kernel(1, 1, [1])]], ["node 1 waits for itself"]),
    "lost dependency": ([[kernel(1, 1, control=[5])]], ["'trace.0.et', node 1: it depends on node 5"]),
    "same id": ([[kernel(1, 1), kernel(1, 2)]], ["node 1: another node has the same id"]),
    "no nodes": ([WORK, []], ["'trace.1.et' has no nodes"]),
    "send": ([[send(3, 1)], WORK], ["'trace.0.et', node 3: unmatched send"]),
    "tag": ([[send(3, 1, tag=2)], [receive(4, 0, tag=1)]], ["'trace.1.et', node 4: unmatched receive"]),
    "size": ([[send(3, 1)], [receive(4, 0, size=5)]], ["node 4: it receives 5 B", "'trace.0.et', node 3"]),
    "peer": ([[send(3, 1)]], ["node 3: its peer is rank 1, whose file 'trace.1.et' is missing"]),
    "no peer": ([[node(3, SEND, comm_size=1)], WORK, WORK], ["node 3: it has no 'comm_dst'"]),
    "other type": ([[collective(1, ALL_REDUCE, 8)], [collective(2, ALL_GATHER, 8)]],
                   ["'trace.1.et', node 2: mismatched", "all-reduce of 8 B at 'trace.0.et', node 1"]),
    "other size": ([[collective(1, ALL_REDUCE, 8)], [collective(2, ALL_REDUCE, 9)]], ["node 2: mismatched"]),
    "one fewer": ([WORK, [collective(2, ALL_REDUCE, 9)]], ["'trace.1.et', node 2", "'trace.0.et' has only 0"]),
    "group": ([[collective(1, ALL_REDUCE, 8, pg_name="4")]], ["node 1: its group '4' is not known"]),
    "comm_type": ([[collective(1, 12, 8)]], ["node 1: it needs a 'comm_type'"]),
    "negative": ([[collective(1, ALL_REDUCE, -8)]], ["node 1: its size must be"]),
    "text": ([[kernel(1, 0, num_ops="many")]], ["node 1: its 'num_ops' is not a number"]),
    "node type": ([[node(1, 9)]], ["node 1: its type is not one of Chakra's"]),
    "damaged": ([[kernel(1, 1), field(1, 2) + b"\x12\x40"]], ["'trace.0.et' is damaged after node 1"]),
    "deadlock": ([[receive(1, 1 - rank), send(2, 1 - rank, [1])] for rank in range(2)],
                 ["deadlock", "'trace.0.et', node 1", "'trace.1.et', node 2"]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_with_its_file_and_node(clustersim, arguments, fault):
    ranks, words = FAULTS[fault]
    error = clustersim("check", *arguments(ranks), status=2).stderr
    assert [word for word in words if word not in error] == [], error


def test_missing_and_truncated_files(clustersim, arguments, tmp_path):
    def error():
        return clustersim("check", *given, status=2).stderr
    given = arguments([[kernel(0, 1), kernel(1, 1, name="last")]] * 3, groups={"1": [0, 1, 2]})
    last = tmp_path / "trace.2.et"
    last.write_bytes(last.read_bytes()[:-2])
    assert "'trace.2.et' is truncated after node 0" in error()
    last.write_text('{"schema": "1.0.2-chakra.0.0.4", "nodes": []}' * 9)
    assert "'trace.2.et' is truncated before its first node, or is not a Chakra trace" in error()
    last.unlink()
    assert "the group '1' has rank 2, whose file 'trace.2.et' is missing" in error()
    (tmp_path / "trace.0.et").unlink()
    assert "the file of rank 0, 'trace.0.et', is missing" in error()
