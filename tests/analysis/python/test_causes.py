"""Whose traffic, why a request was slow, and why a job waited, against closed forms."""

from pathlib import Path

import numpy as np
import pytest
import xarray
from matplotlib import pyplot
from matplotlib.colors import to_hex

import clustersim
from clustersim import plot
from clustersim.trace import LATENCY_PARTS, WAIT_REASONS
from clustersim.xarray_backend import Backend

pytestmark = pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")


@pytest.fixture(autouse=True)
def closing_figures():
    yield
    pyplot.close("all")


def fixed(gpus, seconds, submit=0, **more):
    return {"kind": "fixed", "gpus": gpus, "duration": f"{seconds} s", "submit": f"{submit} s", **more}


def on_nodes(count, jobs, **more):
    return {"cluster": {"nodes": {"n": {"server": "dgx-h100", "count": count}}}, "jobs": jobs, **more}


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_two_flows_share_a_link_only_while_both_send():
    def flow(size, submit):
        Path(f"{size}.csv").write_text(f"src,dst,bytes,start_s\n0,8,{size:.0f},0\n")
        return {"kind": "flows", "submit": submit, "file": f"{size}.csv"}

    # At 50 GB/s `long` is alone for 2 s, shares for 2 s, and is alone for the last 3 s.
    trace = clustersim.run(on_nodes(2, {"long": flow(300e9, "0 s"), "short": flow(50e9, "2 s")},
                                    simulation={"calibration": "none"}))
    traffic = trace.link_traffic()
    assert set(traffic["tier"]) == {"pcie", "nic"}
    cable = traffic[traffic["from"] == "node0/nic0"]
    assert trace.table("links").loc[cable["link"].iloc[0], "from"] == "node0/nic0"
    loads = cable.pivot(index="start_s", columns="job_name", values="load").fillna(0)
    for start, end, expected in [(0.1, 1.9, [1, 0]), (2.1, 3.9, [0.5, 0.5]), (4.1, 6.9, [1, 0])]:
        np.testing.assert_allclose(loads.loc[start:end, ["long", "short"]], [expected] * len(loads.loc[start:end]))
    assert loads.sum(axis="columns").max() <= 1 + 1e-9
    sent = (cable["bytes_per_s"] * (cable["end_s"] - cable["start_s"])).groupby(cable["job"]).sum()
    np.testing.assert_allclose(sent, [300e9, 50e9])

    ax = plot.link_traffic(trace, "nic")
    assert legend_of(ax) == ["long", "short"] and "(nic)" in ax.get_title()
    assert ax.patches[-1].get_data().values.max() == pytest.approx(1)


def test_a_collective_gives_way_to_a_flow_only_while_that_sends():
    Path("flow.csv").write_text("src,dst,bytes,start_s\n0,1,50000000000,2\n")
    server = {"gpu": "h100-sxm", "gpus": 1, "interconnect": "pcie", "nics": {"count": 1, "rate": "400 Gb/s"}}
    traffic = clustersim.run({
        "cluster": {"nodes": {"n": {"server": server, "count": 2}}},
        "simulation": {"calibration": "none", "memory_check": "warn"},
        "jobs": {"long": {"kind": "collective", "op": "all-to-all", "size": "600 GB", "gpus": 2},
                 "short": {"kind": "flows", "file": "flow.csv"}}}).link_traffic()
    cable = traffic[(traffic["from"] == "node0/nic0") & (traffic["tier"] == "nic")]
    loads = cable.pivot(index="start_s", columns="job_name", values="load")
    for start, end, expected in [(0.1, 1.9, 1), (2.1, 3.9, 0.5), (4.1, 6.9, 1)]:
        np.testing.assert_allclose(loads.loc[start:end, "long"], expected)


def test_traffic_by_job_adds_up_to_each_links_and_is_bounded(root):
    trace = clustersim.run(root / "scenarios/examples/training-beside-serving.yaml")
    traffic, links = trace.link_traffic(), trace.table("links")
    sent = (traffic["bytes_per_s"] * (traffic["end_s"] - traffic["start_s"])).groupby(traffic["link"]).sum()
    np.testing.assert_allclose(sent, links["bytes"][sent.index])
    assert links["mean_load"].idxmax() in sent.index
    assert traffic.groupby("tier", observed=True)["link"].nunique().max() == 8 and traffic["start_s"].nunique() <= 256


@pytest.mark.parametrize("jobs, scheduler, expected", [
    ({"a": fixed(16, 10), "it": fixed(4, 1, 4)}, {}, {"no_free_gpus_s": 6}),
    ({"a": fixed(5, 10), "b": fixed(5, 20), "it": fixed(6, 1, 1)}, {}, {"fragmentation_s": 9}),
    ({"a": fixed(4, 10, user="u"), "it": fixed(4, 1, 3, user="u")}, {"quotas": {"u": 6}}, {"quota_s": 7}),
    # `ahead` claims the quota while it waits for 10 s, and then holds it.
    ({"a": fixed(8, 10), "ahead": fixed(16, 5, user="u"), "it": fixed(8, 1, user="u")},
     {"quotas": {"u": 16}, "policy": "easy-backfill"}, {"quota_s": 15}),
    ({"a": fixed(8, 10), "wide": fixed(16, 5, 1), "it": fixed(4, 20, 2, user="u")}, {"quotas": {"u": 4}},
     {"priority_s": 8, "no_free_gpus_s": 5}),
    # It is behind `wide`, which starts at 10 s and then holds every GPU for 5 s.
    ({"a": fixed(8, 10), "wide": fixed(16, 5, 1), "it": fixed(4, 20, 2)}, {}, {"priority_s": 8, "no_free_gpus_s": 5}),
    ({"a": fixed(8, 10), "wide": fixed(16, 5, 1), "it": fixed(4, 20, 2)}, {"policy": "easy-backfill"},
     {"reservation_s": 8, "no_free_gpus_s": 5}),
    ({"a": fixed(8, 10, placement={"node_ids": [1]}), "it": fixed(8, 1, 2, placement={"node_ids": [1]})}, {},
     {"no_free_gpus_s": 8}),
])
def test_a_wait_is_divided_among_its_reasons(jobs, scheduler, expected):
    trace = clustersim.run(on_nodes(2, jobs, scheduler=scheduler))
    reasons = trace.wait_reasons().set_index("name").loc["it"]
    assert {name: reasons[name] for name in WAIT_REASONS if reasons[name]} == expected
    assert reasons["queued_s"] == trace.summary["jobs"]["it"]["wait_s"]
    ax = plot.wait_reasons(trace)
    row = [label.get_text() for label in ax.get_yticklabels()].index(f"it: {sum(expected.values())} s")
    widths = [bars[row].get_width() * sum(expected.values()) for bars in ax.containers]
    assert sorted(filter(None, widths)) == pytest.approx(sorted(expected.values()))


def test_each_attempt_has_its_ending_its_loss_and_the_wait_before_it():
    long = fixed(8, 100, checkpoint={"interval": "10 s", "overhead": "0 s"})
    failures = {"restart": "2 s", "events": [{"at": "53 s", "gpu": 0, "repair": "7 s"}]}
    trace = clustersim.run(on_nodes(1, {"long": long, "urgent": fixed(8, 5, 24, priority=1)}, failures=failures,
                                    scheduler={"preemption": True}))
    # It keeps 20 s of the first attempt and 20 s of the second, and restarts for 2 s.
    columns = ["name", "attempt", "start_s", "end_s", "ending", "lost_s", "no_free_gpus_s"]
    assert trace.attempts()[columns].values.tolist() == [
        ["long", 0, 0, 24, "preemption", 4, 0], ["long", 1, 29, 53, "failure", 4, 5],
        ["long", 2, 60, 122, "completed", 2, 7], ["urgent", 0, 24, 29, "completed", 0, 0]]
    assert legend_of(plot.attempts(trace, "long")) == ["(waiting)", "completed", "failure", "preemption"]

    failures["give_up_after"] = 1
    given_up = clustersim.run(on_nodes(1, {"long": fixed(8, 100)}, failures=failures)).attempts()
    assert given_up[["end_s", "ending", "lost_s"]].values.tolist() == [[53, "failure", 53]]


def test_a_lost_checkpoint_counts_against_the_attempt_that_wrote_it():
    train = {"kind": "training", "model": "llama-3.1-8b", "gpus": 8, "seq_len": 1024, "global_batch": 8, "steps": 2000,
             "parallel": {"tensor": 8}, "checkpoint": {"interval": "1 min"}}
    failures = {"restart": "10 s", "events": [{"at": "300 s", "node": 0}]}
    assert list(clustersim.run(on_nodes(2, {"train": train}, failures=failures)).attempts()["lost_s"]) == pytest.approx(
        [300, 10])


def chat(requests=None, **more):
    asked = {"count": 60, "arrival": {"kind": "poisson", "rate": "30 /s"}, "input_tokens": 4000, "output_tokens": 200}
    return {"chat": {"kind": "serving", "model": "llama-3.1-8b", "replicas": 1, **more,
                     "requests": {**asked, **(requests or {})}}}


@pytest.mark.parametrize("jobs, more, parts", [
    (chat(), {}, set()),
    (chat(prefill={"replicas": 1}), {}, {"kv_transfer_s"}),
    (chat({"count": 200, "output_tokens": 3000}), {}, {"preempted_s"}),
    (chat(replicas=2, prefill={"replicas": 2}),
     {"failures": {"events": [{"at": "1 s", "gpu": 0}, {"at": "2 s", "gpu": 2}]}}, {"kv_transfer_s", "preempted_s"}),
])
def test_a_requests_parts_add_up_to_its_latency(jobs, more, parts):
    trace = clustersim.run(on_nodes(1, jobs, **more))
    requests = trace.latency_parts()
    assert len(requests) == jobs["chat"]["requests"]["count"] and (requests[LATENCY_PARTS] >= 0).all(axis=None)
    np.testing.assert_allclose(requests[LATENCY_PARTS].sum(axis="columns"), requests["latency_s"])
    assert {name for name in LATENCY_PARTS if requests[name].any()} == {
        "overhead_s", "queue_s", "prefill_s", "decode_s", *parts}
    undisturbed = requests[requests["preempted_s"] == 0]
    np.testing.assert_allclose(undisturbed["decode_s"], undisturbed["latency_s"] - undisturbed["ttft_s"])
    if not more:
        assert list(requests["preempted_s"] > 0) == list(trace.table("requests")["preemptions"] > 0)
        assert requests["overhead_s"].nunique() == 1
    if parts == {"kv_transfer_s"}:
        assert requests["kv_transfer_s"].mean() == pytest.approx(trace.summary["jobs"]["chat"]["kv_transfer_s"]["mean"])
    ax = plot.latency_parts(trace)
    assert sum(bars[2].get_width() for bars in ax.containers) == pytest.approx(
        requests["latency_s"].nlargest(-(-len(requests) // 100)).mean())


def test_a_trace_that_recorded_no_reasons_says_so(queue, root):
    brief = clustersim.run(queue, overrides={"simulation.trace.level": "summary"})
    for trace, words in [(brief, "level 'summary'"), (clustersim.Trace(root / "tests/formats/trace-1.0.h5"), "before")]:
        for ask in (trace.link_traffic, trace.latency_parts, trace.wait_reasons, trace.attempts):
            with pytest.raises(clustersim.InputError, match=words):
                ask()


def test_a_streams_jobs_have_the_step_of_the_same_job_alone():
    train = {"kind": "training", "model": "llama-3.1-8b", "gpus": 8, "seq_len": 1024, "global_batch": 8, "steps": 5,
             "parallel": {"tensor": 8}}
    stream = {"kind": "stream", "count": 3, "arrival": {"kind": "poisson", "rate": "1 /s"},
              "mix": {"t": {"job": train}}}
    ax = plot.step_breakdown(clustersim.run(on_nodes(1, {"alone": train, "many": stream})))
    assert ax.get_yticklabels()[1].get_text().endswith("(mean of 3)")
    assert all(bars[1].get_width() == pytest.approx(bars[0].get_width()) for bars in ax.containers)


def test_no_two_lines_have_one_colour(service):
    trace = clustersim.run(service)
    ax = plot.latency_cdf({str(label): trace for label in range(150)})
    plot.latency_cdf(trace, "latency_s", ax=ax)
    assert len({to_hex(line.get_color()) for line in ax.lines}) == len(ax.lines) == 151
    ax = plot.queue(trace, ax=plot.queue(trace))
    assert len({patch.get_edgecolor() for patch in ax.patches}) == len(legend_of(ax)) == 4


@pytest.mark.parametrize("engine", [None, "netcdf4", "h5netcdf", Backend])
def test_xarray_opens_a_table(queue, engine):
    clustersim.run(queue, "trace.h5").close()
    clustersim.sweep(queue, "sweep.h5", grid={"jobs.first.gpus": [4, 8]}).close()
    for path, table, column, values in [("trace.h5", "jobs", "wait_s", [0, 6]), ("trace.h5", "flows", "end_s", []),
                                        ("sweep.h5", "points", "makespan_s", [24, 30])]:
        with xarray.open_dataset(path, group=table, engine=engine) as opened:
            assert dict(opened.sizes) == {table + "_row": len(values)}
            assert (list(opened[column].values), opened[column].attrs["units"]) == (values, "s")
