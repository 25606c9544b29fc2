"""Plots of a run's steps, links and requests."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from ..errors import InputError, unknown
from ..trace import Trace
from .drawing import (axes_or_new, legend, line_legend, literal, log_scale, name_ticks, stacked_bars, time_axis,
                      unused_colours)

Traces = Trace | Mapping[str, Trace]

LATENCIES = {"ttft_s": "Time to first token", "tpot_s": "Time per output token", "latency_s": "Latency",
             "queue_s": "Time in the queue"}
MOST_CDF_POINTS = 4_000


def prefixed(traces: Traces) -> dict[str, Trace]:
    return {"": traces} if isinstance(traces, Trace) else {f"{label}: ": trace for label, trace in traces.items()}


def doubt_about(job: Mapping[str, Any]) -> str:
    grade = job.get("evidence", {}).get("grade", "measured")
    return "" if grade == "measured" else f" ({grade})"


def steps_of_streams(trace: Trace) -> dict[str, Any]:
    """For the jobs of each name that streams submitted, the mean of all their steps, as a summary would give it."""
    if "step_parts" not in trace.tables:
        return {}
    jobs = trace.table("jobs", ["job", "parent"])
    rows = trace.table("step_parts")
    rows = rows[rows["job"].isin(jobs["job"][jobs["parent"] >= 0])]
    parts = [name for name in rows if name.endswith("_s")]
    return {f"{name} (mean of {own['job'].nunique()})": {
        "breakdown_s": {part.removesuffix("_s"): np.average(own[part], weights=own["steps"]) for part in parts}
    } for name, own in rows.groupby("job_name", observed=True)}


def step_breakdown(traces: Traces, *, ax: Axes | None = None) -> Axes:
    """Where each job's step goes, in one trace or in a dict of traces by label."""
    steps = {prefix + name: job for prefix, trace in prefixed(traces).items()
             for name, job in {**trace.summary["jobs"], **steps_of_streams(trace)}.items() if job.get("breakdown_s")}
    if not steps:
        raise InputError("No training job did a step. At the level 'summary' a trace has none of a stream's.")
    parts = pd.DataFrame([job["breakdown_s"] for job in steps.values()], dtype=float,
                         index=[name + doubt_about(job) for name, job in steps.items()]).fillna(0)
    ax = axes_or_new(ax, max(2.6, 1.2 + 0.45 * len(parts)))
    marks = stacked_bars(ax, parts.rename(columns=lambda name: name.replace("_", " ")))
    longest = parts.sum(axis="columns").max()
    for row, job in enumerate(steps.values()):
        if interval := job.get("interval"):
            ends = [interval[end]["step_time_s"] for end in ("low", "high")]
            marks["80% interval"] = ax.plot(ends, [row, row], color="black", marker="|", markersize=9)[0]
            longest = max(longest, *ends)
    legend(ax, marks)
    ax.set(xlabel="Step time (s)", xlim=(0, 1.03 * longest))
    return ax


def latency_cdf(traces: Traces, metric: str = "ttft_s", *, ax: Axes | None = None) -> Axes:
    """The share of each service's requests within a time. One that never got that far keeps the curve below 100%."""
    if metric not in LATENCIES:
        raise unknown("There is no latency", metric, LATENCIES)
    curves, tails = {}, {}
    for prefix, trace in prefixed(traces).items():
        if "requests" not in trace.tables:
            continue
        requests = trace.table("requests", ["job_name", "output_tokens", metric])
        if metric == "tpot_s":
            requests = requests[requests["output_tokens"] > 1]
        for name, times in requests.groupby("job_name", observed=True)[metric]:
            known = np.sort(times.dropna())
            if len(known):
                ranks = np.linspace(0, len(known) - 1, min(len(known), MOST_CDF_POINTS)).round().astype(int)
                curves[prefix + name] = np.r_[known[0], known[ranks]], np.r_[0, ranks + 1] / len(times)
                interval = trace.summary["jobs"].get(name, {}).get("interval")
                if interval and metric in interval["low"]:
                    tails[prefix + name] = [interval[end][metric]["p99"] for end in ("low", "high")]
    if not curves:
        raise InputError(f"No request has a {metric}. At the level 'summary' a trace has no requests.")
    ax = axes_or_new(ax)
    lines = {name: ax.step(*curve, where="post", color=colour)[0]
             for (name, curve), colour in zip(curves.items(), unused_colours(ax))}
    for name, ends in tails.items():
        ax.hlines(0.99, *ends, color=lines[name].get_color(), alpha=0.3, linewidth=5)
    line_legend(ax, lines, {"80% interval of p99": Patch(color="0.3", alpha=0.3, linewidth=0)} if tails else {})
    log_scale(ax, "x")
    ax.set(xlabel=f"{LATENCIES[metric]} (s)", ylabel="Requests", ylim=(0, 1.03))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(alpha=0.3)
    return ax


def link_heat_map(trace: Trace, tier: str | None = None, *, peak: bool = False, ax: Axes | None = None) -> Axes:
    """The load of each tier of links over time; or, given a `tier`, each of its links' mean or `peak` load."""
    if tier is not None:
        return links_of_tier(trace, tier, "peak_load" if peak else "mean_load", ax)
    if peak:
        raise InputError("A peak load is that of one link, so it needs a `tier`.")
    bins = trace.table("series/link_load", ["tier", "start_s", "end_s", "load"])
    if bins.empty:
        raise InputError("No link carried traffic.")
    loads = bins.pivot(index="tier", columns="start_s", values="load")
    ax = axes_or_new(ax, 3.5)
    edges = [*loads.columns, bins["end_s"].max()]
    rows = np.arange(len(loads) + 1) - 0.5
    cells = ax.pcolormesh(edges, rows, loads.to_numpy(), vmin=0, vmax=bins["load"].max() or 1)
    ax.figure.colorbar(cells, ax=ax, label="Mean load of the tier", format=PercentFormatter(1))
    name_ticks(ax.yaxis, list(loads.index))
    ax.invert_yaxis()
    time_axis(ax, edges[0], edges[-1])
    return ax


def links_of_tier(trace: Trace, tier: str, load: str, ax: Axes | None) -> Axes:
    links = trace.table("links", ["tier", "from", "to", load])
    if tier not in links["tier"].cat.categories:
        raise unknown("The trace has no links of the tier", tier, links["tier"].cat.categories)
    links = links[links["tier"] == tier].astype({"from": str, "to": str})
    links = links.sort_values(["from", "to"], key=in_number_order)
    # A row for each server or switch. A matrix of all pairs would be nearly empty.
    rows, senders = pd.factorize(links["from"].str.split("/").str[0])
    columns = links.groupby(rows).cumcount()
    loads = np.full((len(senders), columns.max() + 1), np.nan)
    loads[rows, columns] = links[load]

    ax = axes_or_new(ax, 6)
    cells = ax.imshow(loads, aspect="auto", vmin=0, vmax=links[load].max() or 1)
    ax.figure.colorbar(cells, ax=ax, label=load.replace("_", " ").capitalize(), format=PercentFormatter(1))
    name_ticks(ax.xaxis, range(loads.shape[1]), most=16)
    name_ticks(ax.yaxis, list(senders), fontsize="small")
    ax.set(xlabel="Outgoing link, in the order of its ends", title=literal(tier))
    return ax


def in_number_order(names: pd.Series) -> pd.Series:
    """A key that sorts leaf2 before leaf10."""
    return names.str.replace(r"\d+", lambda digits: digits[0].zfill(9), regex=True)
