"""What each plot draws, against times and counts that the scenario fixes."""

import runpy
import sys

import numpy as np
import pytest
from matplotlib import pyplot

import clustersim
from clustersim import plot


@pytest.fixture(autouse=True)
def every_figure_renders():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


@pytest.fixture
def mixed(root):
    return clustersim.Trace(root / "tests/formats/trace-1.0.h5")


@pytest.fixture
def sweep(queue):
    """The makespan is the two durations' sum, and `apart` has a second server to overlap them on."""
    queue["sweep"] = {"cases": {"shared": {}, "apart": {"cluster.nodes.n.count": 2}}, "replications": 2,
                      "grid": {"jobs.first.duration": ["10 s", "40 s"], "jobs.second.duration": ["1 s", "2 s"]}}
    return clustersim.sweep(queue)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def bars(collection):
    """Each bar's row, start and end."""
    return [(round((box.y0 + box.y1) / 2), box.x0, box.x1) for box in (p.get_extents() for p in collection.get_paths())]


def test_gantt_has_each_wait_and_run(queue):
    given = pyplot.subplots()[1]
    ax = plot.gantt(clustersim.run(queue), ax=given)
    assert ax is given and legend(ax) == ["(waiting)", "first", "second"]
    assert [bars(each) for each in ax.collections] == [[(0, 0, 0), (1, 4, 10)], [(0, 0, 10)], [(1, 10, 30)]]


@pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")
def test_gantt_draws_each_attempt_apart(queue):
    queue["scheduler"] = {"preemption": True}
    queue["jobs"]["second"]["priority"] = 1
    trace = clustersim.run(queue)
    waits, first, second = map(bars, plot.gantt(trace).collections)
    assert (waits, first, second) == ([(0, 0, 0), (1, 4, 4), (0, 4, 24)], [(0, 0, 4), (0, 24, 34)], [(1, 4, 24)])
    assert trace.table("jobs").set_index("name")["requeued_s"].to_dict() == {"first": 20, "second": 0}
    assert list(trace.table("interruptions")["cause"]) == ["preemption"]
    waits, first, _ = map(bars, plot.gantt(clustersim.run(queue, overrides={"simulation.until": "9 s"})).collections)
    assert waits[-1] == (0, 4, 9) and sum(end - start for _, start, end in first) == 4


def test_gantt_draws_a_trace_of_format_1_0(mixed):
    assert legend(plot.gantt(mixed)) == ["(waiting)", "chat", "hold", "train"]


@pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")
def test_gantt_ends_unfinished_jobs_with_the_run(queue):
    ax = plot.gantt(clustersim.run(queue, overrides={"simulation.until": "8 s"}), by="status")
    assert [bars(each) for each in ax.collections[:2]] == [[(0, 0, 0), (1, 4, 8)], [(0, 0, 8)]]


@pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")
def test_gantt_shows_no_wait_for_a_rejected_job(queue):
    queue["jobs"]["second"] = {"kind": "stream", "count": 40, "arrival": {"kind": "at-once"}, "mix": {"one": {
        "job": {"kind": "fixed", "gpus": {"choice": {1: 1, 16: 1}}, "duration": "1 s"}}}}
    trace = clustersim.run(queue)
    rejected = trace.summary["jobs"]["second"]["rejected"]
    waits = [end - start for _, start, end in bars(plot.gantt(trace).collections[0])]
    assert rejected > 0 and np.count_nonzero(waits) == 40 - rejected


def test_placements_have_a_bar_for_each_gpu_held(queue):
    first, second = plot.placements(clustersim.run(queue)).collections
    assert sorted(bars(first)) == [(gpu, 0, 10) for gpu in range(8)]
    assert [bar[1:] for bar in bars(second)] == [(10, 30)] * 4


def test_utilization_and_queue_enclose_the_time_held_and_waited(queue):
    trace = clustersim.run(queue)
    lines = [plot.utilization(trace).patches[0], *plot.queue(trace).patches]
    areas = [line.get_data().values @ np.diff(line.get_data().edges) for line in lines]
    assert areas == pytest.approx([10 + 20 / 2, 6, 6 * 4])


def test_the_gpu_timeline_draws_every_span_of_its_job(mixed):
    ax = plot.gpu_timeline(mixed, "train")
    spans = mixed.table("spans").query("job_name == 'train'")
    drawn = dict(zip(legend(ax), ax.collections))
    assert {name: sorted(bar[1] for bar in bars(each)) for name, each in drawn.items()} == {
        name: sorted(starts) for name, starts in spans.groupby("activity", observed=True)["start_s"]}
    (row,) = {bar[0] for bar in bars(drawn["forward"])}
    assert ax.get_yticklabels()[row].get_text() == "GPUs 0-9: compute"
    with pytest.raises(clustersim.InputError, match="Did you mean 'train'"):
        plot.gpu_timeline(mixed, "trian")


def test_the_parts_of_a_step_end_at_its_time(mixed):
    ax = plot.step_breakdown({"a": mixed, "b": mixed})
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a: train", "b: train"]
    last = ax.patches[-1]
    assert last.get_x() + last.get_width() == pytest.approx(mixed.summary["jobs"]["train"]["step_time_s"])


@pytest.mark.filterwarnings("ignore::clustersim.ScenarioWarning")
def test_the_latency_cdf_stops_short_by_the_rejected_requests(service):
    trace = clustersim.run(service)
    chat = trace.summary["jobs"]["chat"]
    times, shares = plot.latency_cdf(trace, "latency_s").lines[0].get_data()
    assert chat["rejected"] > 0
    assert (times[-1], shares[-1]) == pytest.approx((chat["latency_s"]["max"], 1 - chat["rejected"] / 200))


def test_link_heat_maps_show_the_one_busy_path(queue, tmp_path):
    (tmp_path / "flows.csv").write_text("start_s,src,dst,bytes\n0,3,11,50e9\n")
    trace = clustersim.run({**queue, "jobs": {"copy": {"kind": "flows", "file": "flows.csv"}}},
                           overrides={"cluster.nodes.n.count": 2, "simulation.calibration": "none"})
    ax = plot.link_heat_map(trace, "nic")
    rows = [label.get_text() for label in ax.get_yticklabels()]
    busy = np.argwhere(ax.images[0].get_array().filled(0) > 0.99)
    assert [(rows[row], column) for row, column in busy] == [("leaf0", 11), ("node0", 3)]
    ax = plot.link_heat_map(trace)
    tiers = [label.get_text() for label in ax.get_yticklabels()]
    assert ax.collections[0].get_array().reshape(len(tiers), -1)[tiers.index("nic")].max() == pytest.approx(2 / 32)


def test_a_scaling_curve_has_a_line_for_each_other_setting(sweep):
    ax = plot.scaling_curve(sweep, "jobs.first.duration", "makespan_s")
    assert dict(zip(legend(ax), (list(line[0].get_ydata()) for line in ax.containers))) == {
        "shared, duration=1": [11, 41], "shared, duration=2": [12, 42],
        "apart, duration=1": [10, 40], "apart, duration=2": [10, 40]}
    ax = plot.scaling_curve(sweep, "cluster.gpus", "makespan_s", ideal=True,
                            where={"jobs.first.duration": 10, "jobs.second.duration": 2})
    assert ax.containers[0][0].get_xydata().tolist() == [[8, 12], [16, 10]]
    assert [list(line.get_ydata()) for line in ax.lines if line.get_linestyle() == ":"][0] == [12, 24]


def test_a_case_that_changes_nothing_is_on_the_curve(root):
    sweep = clustersim.Sweep(root / "tests/formats/sweep-1.0.h5")
    ax = plot.scaling_curve(sweep, "jobs.hold.gpus", "makespan_s", where={"jobs.hold.duration": 2})
    assert ax.containers[0][0].get_xydata().tolist() == [[4, 2], [8, 2]]


def test_error_bars_are_students_interval(queue):
    stream = {"kind": "stream", "count": 5, "arrival": {"kind": "poisson", "rate": "1 /s"},
              "mix": {"one": {"job": {"kind": "fixed", "gpus": 1, "duration": "1 s"}}}}
    sweep = clustersim.sweep({**queue, "jobs": {"s": stream}, "sweep": {"replications": 3}}, grid={"jobs.s.count": [5]})
    (segment,) = plot.scaling_curve(sweep, "jobs.s.count", "makespan_s").collections[0].get_segments()
    times = sweep.points["makespan_s"]
    assert segment[:, 1] == pytest.approx(times.mean() + np.array([-1, 1]) * 4.302653 * times.sem(), rel=1e-5)


def test_different_points_are_never_averaged(sweep):
    with pytest.raises(clustersim.InputError, match="Fix case with `where`"):
        plot.sweep_heat_map(sweep, "jobs.first.duration", "jobs.second.duration", "makespan_s")
    with pytest.raises(clustersim.InputError, match="same jobs.first.duration"):
        plot.scaling_curve(sweep, "jobs.first.duration", "makespan_s", by=["case"])
    ax = plot.sweep_heat_map(sweep, "jobs.first.duration", "jobs.second.duration", "makespan_s",
                             where={"case": "shared"})
    assert ax.images[0].get_array().tolist() == [[11, 41], [12, 42]]


def test_cost_against_speed_names_the_points_that_none_beats(queue):
    # A second server lets the jobs overlap, and a third does nothing.
    sweep = clustersim.sweep(queue, grid={"cluster.nodes.n.count": [3, 2, 1]})
    ax = plot.cost_against_speed(sweep, "makespan_s")
    assert legend(ax) == ["count=1", "count=2", "(beaten on both)"]
    assert list(ax.lines[0].get_xdata()) == [30, 24] and ax.get_ylabel() == "cost.total (USD)"
    assert legend(plot.cost_against_speed(sweep, "cluster.gpus")) == ["count=1", "count=2", "count=3"]


def test_a_point_that_was_cut_short_is_crossed_out_and_beats_none(queue):
    limit, count = "jobs.second.time_limit", "cluster.nodes.n.count"
    sweep = clustersim.sweep(queue, grid={limit: ["1 s", "1 min"], count: [1]})
    assert legend(plot.cost_against_speed(sweep, "makespan_s")) == ["time_limit=1 min, count=1", "(no answer)"]
    assert plot.scaling_curve(sweep, limit, "makespan_s").collections[-1].get_offsets().tolist() == [[1, 11]]
    assert [cell.get_xy() for cell in plot.sweep_heat_map(sweep, limit, count, "makespan_s").patches] == [(-0.5, -0.5)]


def test_names_stay_text(queue):
    queue["jobs"] = dict(zip([r"$\nothing$", "_hidden"], queue["jobs"].values()))
    assert len(legend(plot.gantt(clustersim.run(queue)))) == 3


@pytest.mark.parametrize("draw", [plot.gpu_timeline, plot.step_breakdown, plot.latency_cdf, plot.placements])
def test_nothing_to_draw_is_said(queue, draw):
    with pytest.raises(clustersim.InputError):
        draw(clustersim.run(queue, overrides={"simulation.trace.level": "summary"}))


def test_the_worked_example_makes_its_figure(root, monkeypatch, capsys):
    shorter = {f"jobs.{team}.duration": "3 d" for team in ["pretraining", "products", "students"]}
    clustersim.run(root / "scenarios/examples/shared-cluster.yaml", "shared.h5", overrides=shorter)
    monkeypatch.setattr(sys, "argv", ["who_waits.py", "shared.h5", "figure.png"])
    runpy.run_path(str(root / "analysis/python/examples/who_waits.py"))
    assert "students/try" in capsys.readouterr().out
    assert pyplot.imread("figure.png").shape[:2] == (700, 900)


def test_the_timeline_of_a_job_that_restarts_shows_its_first_steps(queue):
    queue["failures"] = {"gpu": {"mtbf": "2 h", "repair": "1 min"}, "restart": "1 min"}
    queue["jobs"] = {"train": {"kind": "training", "model": "llama-3.1-8b", "gpus": 8, "seq_len": 1024,
                               "global_batch": 8, "steps": 20000, "checkpoint": {"interval": "1 min"}}}
    queue["cluster"]["storage"] = {"bandwidth": "100 GB/s"}
    trace = clustersim.run(queue)
    job = trace.summary["jobs"]["train"]
    assert job["interruptions"]["failures"] > 0
    start, end = plot.gpu_timeline(trace).get_xlim()
    assert 0.9 * job["step_time_s"] < end - start < 10 * job["step_time_s"]


def test_idle_links_have_the_colour_of_no_load(queue):
    assert plot.link_heat_map(clustersim.run(queue)).collections[0].get_clim() == (0, 1)
