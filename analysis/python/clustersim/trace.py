"""Reads the trace of one run."""

import json
import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

import h5py
import numpy as np
import pandas as pd

from .errors import InputError
from .stored import CHUNK_ROWS, Mask, StoredFile

Column = Callable[[str], pd.Series]

LATENCY_PARTS = ["overhead_s", "queue_s", "prefill_s", "kv_transfer_s", "preempted_s", "decode_s"]
WAIT_REASONS = ["no_free_gpus_s", "fragmentation_s", "quota_s", "reservation_s", "priority_s"]

# Columns that are worked out from a table's stored ones.
DERIVED: dict[str, dict[str, Callable[[Column], pd.Series]]] = {
    "requests": {
        "ttft_s": lambda column: column("first_token_s") - column("arrival_s"),
        "tpot_s": lambda column: ((column("end_s") - column("first_token_s")) / (column("output_tokens") - 1)).where(
            (column("outcome") == "completed") & (column("output_tokens") > 1)),
        "latency_s": lambda column: (column("end_s") - column("arrival_s")).where(column("outcome") == "completed"),
    },
}


class Trace(StoredFile):
    """The file that `clustersim run -o` writes."""

    _format = "clustersim-trace"

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `clustersim run --json` prints."""
        with self._reading():
            return dict(json.loads(self._text("summary")))

    def table(self, name: str, columns: Sequence[str] | None = None, *, start_s: float | None = None,
              end_s: float | None = None) -> pd.DataFrame:
        """A table, such as "jobs" or "series/queue", with names in place of codes.

        Only these columns are read, and only the rows that overlap the time from `start_s` to `end_s`.
        """
        with self._reading():
            group = self._group(name)
            keep = None
            if start_s is not None or end_s is not None:
                keep = self._rows_between(group, seconds(start_s, -math.inf), seconds(end_s, math.inf))

            @cache
            def stored(column: str) -> pd.Series:
                return pd.Series(self._column(group[column], keep))

            derived = dict(DERIVED.get(group.name[1:], {}))
            if "job" in group and group.name != "/jobs":
                derived["job_name"] = lambda column: self._job_names(column("job"))
            chosen = self._chosen(name, columns, [*group, *(each for each in derived if each not in group)])
            if len({len(group[each]) for each in chosen if each in group}) > 1:
                raise ValueError(f"the columns of {group.name} differ in length")
            return pd.DataFrame({each: stored(each) if each in group else derived[each](stored) for each in chosen})

    def link_traffic(self, *, start_s: float | None = None, end_s: float | None = None) -> pd.DataFrame:
        """Which link, when, and whose traffic: a row for each of the busiest links, time bin and job that used it."""
        traffic = self._recent_table("series/link_traffic", start_s=start_s, end_s=end_s)
        traffic["job_name"] = traffic["job_name"].astype(object).fillna("(others)").astype("category")
        return traffic

    def latency_parts(self, *, start_s: float | None = None, end_s: float | None = None) -> pd.DataFrame:
        """Why a request was slow: a row for each completed one, with the parts that add up to its `latency_s`."""
        columns = ["job", "job_name", "request", "arrival_s", "ttft_s", "latency_s", *LATENCY_PARTS]
        requests = self._recent_table("requests", columns, start_s=start_s, end_s=end_s)
        return requests.dropna(subset="latency_s").reset_index(drop=True)

    def wait_reasons(self) -> pd.DataFrame:
        """Why a job waited: a row for each that asked for GPUs, with all its time in the queue and the reasons."""
        jobs = self._gpu_jobs(["name", "user", "gpus", "priority", "submit_s"])
        waits = self._recent_table("waits", ["job", *WAIT_REASONS]).groupby("job").sum()
        waits = waits.reindex(jobs["job"], fill_value=0.0).reset_index(drop=True)
        return pd.concat([jobs.assign(queued_s=waits.sum(axis="columns")), waits], axis="columns")

    def attempts(self) -> pd.DataFrame:
        """A row for each time that a job started: how that attempt ended, what it lost, and the wait before it."""
        jobs = self._gpu_jobs(["name", "status", "start_s", "end_s", "lost_s"]).dropna(subset="start_s")
        stops = self._recent_table("interruptions", ["job", "cause", "start_s", "end_s", "lost_s"])
        stops["attempt"] = stops.groupby("job").cumcount()
        restarts = stops.dropna(subset="end_s")
        starts = pd.concat([jobs[["job", "start_s"]].assign(attempt=0),
                            restarts[["job"]].assign(start_s=restarts["end_s"], attempt=restarts["attempt"] + 1)])
        stopped = stops[["job", "attempt", "lost_s"]].assign(end_s=stops["start_s"], ending=stops["cause"])
        rows = starts.merge(stopped.astype({"ending": object}), how="left").sort_values(["job", "attempt"])
        own = jobs.set_index("job").reindex(rows["job"]).set_index(rows.index)
        last = rows["ending"].isna()
        rows["lost_s"] = rows["lost_s"].mask(last, own["lost_s"] - rows.groupby("job")["lost_s"].transform("sum"))
        rows = rows.assign(name=own["name"], end_s=rows["end_s"].mask(last, own["end_s"]),
                           ending=rows["ending"].mask(last, own["status"].astype(object)))
        # A job that was given up at a failure did not start again.
        rows = rows[~(last & (rows["ending"] == "failed") & (rows["start_s"] == rows["end_s"]) & (rows["attempt"] > 0))]
        waits = self._recent_table("waits", ["job", "attempt", *WAIT_REASONS])
        rows = rows[["job", "name", "attempt", "start_s", "end_s", "ending", "lost_s"]].merge(waits, how="left")
        return rows.fillna(dict.fromkeys(WAIT_REASONS, 0.0))

    def _gpu_jobs(self, columns: list[str]) -> pd.DataFrame:
        jobs = self.table("jobs", list(dict.fromkeys(["job", *columns, "gpus", "submit_s"])))
        jobs = jobs[(jobs["gpus"] > 0) & jobs["submit_s"].notna()].sort_values("job")
        return jobs[["job", *columns]].reset_index(drop=True)

    def _recent_table(self, name: str, columns: Sequence[str] | None = None, **times: float | None) -> pd.DataFrame:
        """Refuses a trace that would give an empty answer only because it did not record one."""
        if self.attrs["format_version"] < [1, 2]:
            raise InputError(f"'{self._path}' was written before traces had this. Run its scenario again.")
        if self.attrs["level"] == "summary":
            raise InputError(f"'{self._path}' has the level 'summary', which leaves this out. Run it at 'standard'.")
        return self.table(name, columns, **times)

    def _rows_between(self, table: h5py.Group, start_s: float, end_s: float) -> Mask:
        """The rows that overlap [start_s, end_s). One that never ended lasts for ever, unless it was rejected."""
        beginning = next((name for name in ("submit_s", "arrival_s", "start_s") if name in table), None)
        if beginning is None:
            raise InputError(f"The table '{table.name[1:]}' has no times, so it cannot be cut to a time range.")
        if not start_s <= end_s:
            raise InputError(f"The time range from {start_s} s to {end_s} s runs backwards.")
        keep = np.zeros(len(table[beginning]), dtype=bool)
        unended = keep.copy()
        for first in range(0, len(keep), CHUNK_ROWS):
            chunk = slice(first, first + CHUNK_ROWS)
            begins, ends = table[beginning][chunk], table["end_s"][chunk]
            keep[chunk] = (begins < end_s) & ((begins >= start_s) | ~(ends <= start_s))
            unended[chunk] = keep[chunk] & (begins < start_s) & np.isnan(ends)
        for ending in {"outcome", "status"} & set(table):
            keep[unended] = self._column(table[ending], unended) != "rejected"
        return keep

    def _job_names(self, ids: pd.Series) -> pd.Series:
        names = self.table("jobs", ["job", "name"]).set_index("job")["name"]
        return names.reindex(ids).reset_index(drop=True).cat.remove_unused_categories()


def seconds(time: float | None, default: float) -> float:
    try:
        return default if time is None else float(time)
    except (TypeError, ValueError):
        raise InputError(f"A time is a number of seconds, not {time!r}.") from None
