"""Plots of a trace over time. The x axis is in seconds."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..errors import InputError, unknown
from ..trace import Trace
from .drawing import axes_or_new, colour, legend, line_legend, literal, name_ticks, time_axis, unused_colours


def bars(ax: Axes, rows: Any, starts: Any, ends: Any, fill: Any, height: float = 0.8) -> PolyCollection:
    """One collection, since a patch for each bar is too slow for a long trace.

    Snapping to pixels would widen or drop short bars, so it is only for rows that touch, which show seams without it.
    """
    low, high = np.asarray(rows) - height / 2, np.asarray(rows) + height / 2
    corners = np.array([[starts, low], [starts, high], [ends, high], [ends, low]], dtype=float).transpose(2, 0, 1)
    return ax.add_collection(PolyCollection(corners, facecolors=[fill], linewidths=0, snap=height == 1))


def bars_by(ax: Axes, table: pd.DataFrame, key: str, height: float = 0.8) -> dict[str, PolyCollection]:
    groups = table.groupby(table[key].astype(str))
    return {name: bars(ax, part["row"], part["start_s"], part["end_s"], colour(index), height)
            for index, (name, part) in enumerate(groups)}


def whole_run_axis(ax: Axes, trace: Trace, start_s: float | None, end_s: float | None) -> None:
    time_axis(ax, start_s or 0, trace.summary["makespan_s"] if end_s is None else end_s)


def gpu_ranges(gpus: Iterable[int]) -> str:
    """Such as "GPUs 0-7, 64-71"."""
    numbers = np.unique(list(gpus))
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    listed = ", ".join(texts) if len(texts) <= 2 else f"{texts[0]}, ... ({len(numbers)})"
    return f"GPU{'s' * (len(numbers) > 1)} {listed}"


def gpu_timeline(trace: Trace, job: str | int | None = None, *, start_s: float | None = None,
                 end_s: float | None = None, ax: Axes | None = None) -> Axes:
    """What a job's GPUs did on each stream, by default until its first skipped step.

    `job` is a name or an id; the default is the first that has spans.
    """
    spans = trace.table("spans", start_s=start_s, end_s=end_s)
    if spans.empty:
        raise InputError("The trace has no spans in this time. It has them for the first steps of each job, or for "
                         "simulation.trace.window.")
    if job is not None:
        key = spans["job_name" if isinstance(job, str) else "job"]
        if not (key == job).any():
            raise unknown("There are no spans in this time of the job", job, key.unique())
        spans = spans[key == job]
    first = spans["job"].min()  # a stream's jobs share a name
    spans = spans[spans["job"] == first]
    start_s = spans["start_s"].min() if start_s is None else start_s
    if end_s is None:
        # A job has spans again after each restart, and days between them would make them too thin to see.
        steps = trace.table("steps", ["job", "skipped", "start_s"])
        skips = steps["start_s"][(steps["job"] == first) & (steps["skipped"] != 0)]
        spans = spans[~(spans["start_s"] >= skips[skips > spans["start_s"].min()].min())]
        end_s = spans["end_s"].max()

    held = trace.table("placements", ["job", "rank_class", "gpu"], start_s=start_s, end_s=end_s)
    gpus = {rank_class: gpu_ranges(own) for rank_class, own in held[held["job"] == first].groupby("rank_class")["gpu"]}
    tracks = spans[["rank_class", "stream"]].drop_duplicates().sort_values(["rank_class", "stream"])
    spans = spans.merge(tracks.assign(row=range(len(tracks))))

    ax = axes_or_new(ax, min(10, max(3, 1.5 + 0.25 * len(tracks))))
    legend(ax, bars_by(ax, spans, "activity"))
    name_ticks(ax.yaxis, [f"{gpus.get(rank_class, f'Class {rank_class}')}: {stream}"
                          for rank_class, stream in tracks.itertuples(index=False)], most=48, fontsize="small")
    ax.set(ylim=(len(tracks) - 0.5, -0.5), title=literal(f"{spans['job_name'].iloc[0]}: the recorded steps"))
    time_axis(ax, start_s, end_s)
    return ax


def placements(trace: Trace, *, start_s: float | None = None, end_s: float | None = None,
               ax: Axes | None = None) -> Axes:
    """Which job held each GPU."""
    held = trace.table("placements", ["job_name", "gpu", "start_s", "end_s"], start_s=start_s, end_s=end_s)
    if held.empty:
        raise InputError("The trace has no placements in this time. At the level 'summary' it has none at all.")
    held = held.assign(row=held["gpu"], end_s=held["end_s"].fillna(trace.summary["makespan_s"]))
    ax = axes_or_new(ax)
    legend(ax, bars_by(ax, held, "job_name", height=1))
    ax.set(ylim=(len(trace.table("gpus", ["gpu"])) - 0.5, -0.5), ylabel="GPU")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 8, 10]))
    whole_run_axis(ax, trace, start_s, end_s)
    return ax


def attempts_and_waits(trace: Trace, jobs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cuts each job's run at its interruptions. Both results have the columns of `jobs`."""
    waits = jobs.assign(start_s=jobs["submit_s"], end_s=jobs["start_s"])
    if "interruptions" not in trace.tables:  # format 1.0
        return jobs, waits
    stops = trace.table("interruptions", ["job", "start_s", "end_s"]).fillna(trace.summary["makespan_s"])
    stops = jobs.drop(columns=["start_s", "end_s"]).merge(stops, on="job")
    attempts = pd.concat([jobs, stops.assign(start_s=stops["end_s"])]).sort_values(["job", "start_s"])
    ends = pd.concat([jobs, stops.assign(end_s=stops["start_s"])]).sort_values(["job", "end_s"])
    return attempts.assign(end_s=ends["end_s"].to_numpy()), pd.concat([waits, stops])


def gantt(trace: Trace, *, by: str = "name", start_s: float | None = None, end_s: float | None = None,
          ax: Axes | None = None) -> Axes:
    """Each job's waits and attempts, in order of submission, coloured `by` a column of the table "jobs"."""
    columns = ["job", "name", "submit_s", "start_s", "end_s", by]
    jobs = trace.table("jobs", columns, start_s=start_s, end_s=end_s)
    # A stream or a replay only submits jobs, which have rows of their own.
    parents = trace.table("jobs", ["parent"])["parent"]
    jobs = jobs[~jobs["job"].isin(parents) & jobs["submit_s"].notna()].sort_values(["submit_s", "job"])
    ends = jobs["end_s"].fillna(trace.summary["makespan_s"])
    jobs = jobs.assign(row=range(len(jobs)), end_s=ends, start_s=jobs["start_s"].fillna(ends))

    ax = axes_or_new(ax)
    attempts, waits = attempts_and_waits(trace, jobs)
    drawn = {"(waiting)": bars(ax, waits["row"], waits["start_s"], waits["end_s"], "0.8"), **bars_by(ax, attempts, by)}
    if len(jobs) > 200:  # rows thinner than a pixel would fade away
        for collection in drawn.values():
            collection.set(edgecolor="face", linewidth=0.5)
    legend(ax, drawn)
    if len(jobs) <= 32:
        name_ticks(ax.yaxis, list(jobs["name"]))
    else:
        ax.set_ylabel("Jobs, in order of submission")
    ax.set_ylim(max(len(jobs), 1) - 0.5, -0.5)
    whole_run_axis(ax, trace, start_s, end_s)
    return ax


def series(trace: Trace, table: str, lines: dict[str, str], start_s: float | None, end_s: float | None,
           ax: Axes | None) -> Axes:
    bins = trace.table(table, ["start_s", "end_s", *lines], start_s=start_s, end_s=end_s)
    if bins.empty:
        raise InputError(f"The run has nothing in this time. It ended at {trace.summary['makespan_s']:g} s.")
    ax = axes_or_new(ax, 3)
    edges = [*bins["start_s"], bins["end_s"].iloc[-1]]
    line_legend(ax, {name: ax.stairs(bins[column], edges, baseline=None, color=fresh, linewidth=1.3)
                     for (column, name), fresh in zip(lines.items(), unused_colours(ax))})
    whole_run_axis(ax, trace, start_s, end_s)
    return ax


def utilization(trace: Trace, *, start_s: float | None = None, end_s: float | None = None,
                ax: Axes | None = None) -> Axes:
    """The shares of GPU time that jobs held, and that they spent computing."""
    lines = {"allocation": "held by jobs", "compute_utilization": "computing"}
    ax = series(trace, "series/utilization", lines, start_s, end_s, ax)
    ax.set(ylim=(0, 1.03), ylabel="GPU time")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def queue(trace: Trace, *, start_s: float | None = None, end_s: float | None = None, ax: Axes | None = None) -> Axes:
    """The jobs that waited, and the GPUs that they wanted."""
    ax = series(trace, "series/queue", {"jobs": "jobs", "gpus": "GPUs wanted"}, start_s, end_s, ax)
    ax.set(ylim=(0, max(1, ax.get_ylim()[1])), ylabel="Waiting")
    return ax
