"""Plots that say why: whose traffic filled a link, what made requests slow, and what jobs waited for."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..errors import InputError, unknown
from ..trace import LATENCY_PARTS, WAIT_REASONS, Trace
from .drawing import axes_or_new, colour, in_time_unit, legend, literal, name_ticks, stacked_bars, time_axis
from .timelines import bars, whole_run_axis

MOST_BANDS = 19
MOST_BARS = 24
ENDINGS = ["completed", "preemption", "running", "failure", "timed-out", "failed"]
WORDS = {"overhead_s": "outside the engines", "queue_s": "queueing", "kv_transfer_s": "KV transfer",
         "decode_s": "decoding", "no_free_gpus_s": "no free GPUs"}


def link_traffic(trace: Trace, link: int | str | None = None, *, by: str | None = None, start_s: float | None = None,
                 end_s: float | None = None, ax: Axes | None = None) -> Axes:
    """One link's load over time, by job. `link` is a row of the table "links", or a tier for its busiest.

    The default is the busiest of all. A stream's jobs get a band each `by` "job", and share one `by` "name". The
    default is by job where they are few.
    """
    if by not in (None, "job", "name"):
        raise unknown("Traffic cannot be grouped by", by, ["job", "name"])
    traffic = trace.link_traffic(start_s=start_s, end_s=end_s)
    if traffic.empty:
        raise InputError("No link carried traffic in this time.")
    if link is not None:
        key = traffic["tier" if isinstance(link, str) else "link"]
        if not (key == link).any():
            raise unknown("The trace has no traffic by job in this time for", link, key.unique())
        traffic = traffic[key == link]
    busy_s = traffic["load"] * (traffic["end_s"] - traffic["start_s"])
    traffic = traffic.assign(busy_s=busy_s)[traffic["link"] == busy_s.groupby(traffic["link"]).sum().idxmax()]
    names = traffic["job_name"].astype(str)
    if by == "job" or (by is None and traffic["job"].nunique() <= MOST_BANDS):
        shared = traffic["job"].groupby(names).transform("nunique") > 1
        names = names.mask(shared, names + " (" + traffic["job"].astype(str) + ")")
    named = traffic["busy_s"].groupby(names).sum().drop("(others)", errors="ignore").nlargest(MOST_BANDS).index
    edges = np.union1d(traffic["start_s"], traffic["end_s"])
    loads = traffic["load"].groupby([traffic["start_s"], names.where(names.isin(named), "(others)")]).sum().unstack()
    loads = loads.reindex(edges[:-1], columns=[*named, "(others)"]).dropna(axis="columns", how="all").fillna(0)

    ax = axes_or_new(ax, 3.5)
    tops = loads.cumsum(axis="columns")
    legend(ax, {name: ax.stairs(tops[name], edges, baseline=tops[name] - loads[name], fill=True, linewidth=0,
                                color=colour(index)) for index, name in enumerate(loads)})
    first = traffic.iloc[0]
    ax.set(title=literal(f"{first['from']} \N{RIGHTWARDS ARROW} {first['to']} ({first['tier']})"), ylabel="Load",
           ylim=(0, 1.05 * tops.to_numpy().max()))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    whole_run_axis(ax, trace, start_s, end_s)
    return ax


def bars_of_parts(parts: pd.DataFrame, ax: Axes | None) -> Axes:
    ax = axes_or_new(ax, max(2.6, 1.2 + 0.35 * len(parts)))
    legend(ax, stacked_bars(ax, parts.rename(columns=lambda name: WORDS.get(name, name.removesuffix("_s")))))
    return ax


def latency_parts(trace: Trace, *, start_s: float | None = None, end_s: float | None = None,
                  ax: Axes | None = None) -> Axes:
    """What the mean latency is made of, for all of a service's completed requests and for the slowest."""
    requests = trace.latency_parts(start_s=start_s, end_s=end_s)
    if requests.empty:
        raise InputError("No request was completed in this time.")
    means = {f"{name}: {words}": own.nlargest(math.ceil(len(own) / one_in), "latency_s")[LATENCY_PARTS].mean()
             for name, own in requests.groupby("job_name", observed=True)
             for words, one_in in {"all": 1, "slowest 10%": 10, "slowest 1%": 100}.items()}
    ax = bars_of_parts(pd.DataFrame(means).T, ax)
    time_axis(ax, 0, 1.03 * max(parts.sum() for parts in means.values()), "Mean latency")
    return ax


def wait_reasons(trace: Trace, *, by: str = "name", ax: Axes | None = None) -> Axes:
    """The reasons' shares of the time in the queue, for the jobs of each name, user, gpus, priority or job."""
    jobs = trace.wait_reasons()
    if by not in (keys := ["name", "user", "gpus", "priority", "job"]):
        raise unknown("Jobs cannot be grouped by", by, keys)
    if not jobs["queued_s"].any():
        raise InputError("No job waited.")
    means = jobs.groupby(by, observed=True)[WAIT_REASONS].mean()
    totals = means.sum(axis="columns")[means.any(axis="columns")]
    longest = totals.nlargest(MOST_BARS)
    # As shares, since one kind of job may wait a thousand times as long as another.
    shares = means.loc[longest.index].div(longest, axis="index")
    ax = bars_of_parts(shares.set_axis([f"{key}: {in_time_unit(mean)}" for key, mean in longest.items()]), ax)
    cut = "" if len(longest) == len(totals) else f" ({len(longest)} of {len(totals)})"
    ax.set(xlim=(0, 1), xlabel="Share of the time in the queue", ylabel=f"{by}: mean wait{cut}")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def attempts(trace: Trace, job: str | int | None = None, *, ax: Axes | None = None) -> Axes:
    """The attempts of the jobs that had most, from their submission, coloured by ending. `job` is a name or an id."""
    rows = trace.attempts()
    if job is not None:
        key = rows["name" if isinstance(job, str) else "job"]
        if not (key == job).any():
            raise unknown("There is no attempt of the job", job, key.unique())
        rows = rows[key == job]
    if rows.empty:
        raise InputError("No job that holds GPUs has started.")
    jobs = pd.Index(sorted(rows.groupby("job").size().nlargest(MOST_BARS).index))
    submitted = trace.table("jobs", ["job", "submit_s"]).set_index("job")["submit_s"]

    def since_submission(table: pd.DataFrame) -> pd.DataFrame:
        own = table[table["job"].isin(jobs)].fillna({"end_s": trace.summary["makespan_s"]})
        return own.assign(**{time: own[time] - own["job"].map(submitted) for time in ("start_s", "end_s")})

    rows, waits = since_submission(rows), since_submission(trace.table("waits", ["job", "start_s", "end_s"]))

    ax = axes_or_new(ax, max(2.6, 1.2 + 0.25 * len(jobs)))
    drawn = {"(waiting)": bars(ax, jobs.get_indexer(waits["job"]), waits["start_s"], waits["end_s"], "0.8")}
    for ending, own in rows.groupby("ending"):
        drawn[ending] = bars(ax, jobs.get_indexer(own["job"]), own["start_s"], own["end_s"],
                             colour(ENDINGS.index(ending)))
    ax.vlines(rows["start_s"], jobs.get_indexer(rows["job"]) - 0.4, jobs.get_indexer(rows["job"]) + 0.4, color="0.2",
              linewidth=0.5)
    legend(ax, drawn)
    names = rows.groupby("job")["name"].first()
    name_ticks(ax.yaxis, [f"{names[each]} ({each})" for each in jobs], fontsize="small")
    ax.set_ylim(len(jobs) - 0.4, -0.6)
    time_axis(ax, 0, 1.03 * max([*rows["end_s"], *waits["end_s"]]), "Time since submission")
    return ax
