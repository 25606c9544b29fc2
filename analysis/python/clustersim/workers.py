"""Shares a sweep's runs among Dask's workers."""

import math
import os
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from .engine import Question
from .errors import InputError

if TYPE_CHECKING:
    from distributed import Client

# A task lasts long enough to be worth sending, and not so long that an interruption would lose much.
SHORTEST_TASK_S, LONGEST_TASK_S = 0.1, 30.0


def run_task(question: Question, traces: str, fingerprint: str, runs: list[int]) -> tuple[list[str], float]:
    """The runs' outcomes, and the time that each took."""
    from . import _engine

    start = time.monotonic()
    if traces:
        os.makedirs(traces, exist_ok=True)
    own_fingerprint, outcomes = _engine.sweep_runs(replace(question, one_thread=True), runs, traces)
    if own_fingerprint != fingerprint:
        raise InputError("A worker has another scenario, input file or version of clustersim than the client.")
    return outcomes, (time.monotonic() - start) / len(runs)


@dataclass(frozen=True)
class Workers:
    client: "Client"
    question: Question
    traces: str
    shards: int | None

    def share(self, fingerprint: str, runs: list[int]) -> Iterator[tuple[int, str]]:
        """Yields each run with its outcome. Dask gives the tasks of a worker that dies to another."""
        from distributed import as_completed

        random.Random(0).shuffle(runs)  # so that no task gets only slow ones
        task = partial(run_task, self.question, self.traces, fingerprint)
        arrivals = as_completed(loop=self.client.loop)
        pending: dict[Any, list[int]] = {}
        run_s = math.inf
        try:
            while runs or pending:
                # Two tasks for each thread, so that it has one while the other's answer travels.
                slots = self.shards or 2 * max(1, sum(self.client.nthreads().values()))
                while runs and len(pending) < slots:
                    size = self.task_size(len(runs), slots, len(pending), run_s)
                    batch = [runs.pop() for _ in range(size)]
                    future = self.client.submit(partial(task, batch), key=f"clustersim-{os.urandom(16).hex()}")
                    pending[future] = batch
                    arrivals.add(future)
                for future in arrivals.next_batch():
                    outcomes, run_s = future.result()
                    yield from zip(pending.pop(future), outcomes)
        finally:
            if pending:
                self.client.cancel(list(pending))

    def task_size(self, left: int, slots: int, busy: int, run_s: float) -> int:
        """One run until their time is known. Then tasks shrink with what is left, so that all threads end together."""
        if self.shards:
            return math.ceil(left / (slots - busy))
        size = min(max(left / slots, SHORTEST_TASK_S / run_s), LONGEST_TASK_S / run_s)
        return min(left, max(1, round(size)))
