"""Runs scenarios and sweeps into files, and opens those."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .code_digest import code_digest
from .engine import FilePath, Overrides, Question, Scenario
from .errors import InputError
from .policies import Placement, Policies, Routing, Scheduling
from .sweeps import Sweep
from .trace import Trace
from .workers import Workers

if TYPE_CHECKING:
    from distributed import Client


@contextmanager
def destination(output: FilePath | None, name: str) -> Iterator[Path]:
    """The output's path, or a temporary one. A file that was opened stays readable after it is removed."""
    if output is not None:
        yield Path(output).absolute()
        return
    with tempfile.TemporaryDirectory(prefix="clustersim-", ignore_cleanup_errors=True) as directory:
        yield Path(directory, name)


def run(scenario: Scenario, output: FilePath | None = None, *, overrides: Overrides = None, seed: int | None = None,
        scheduling_policies: Scheduling = None, placement_policies: Placement = None,
        routing_policies: Routing = None) -> Trace:
    """As `simulate`, but it opens the run's trace. Without `output` the trace is not kept."""
    policies = Policies(scheduling_policies, placement_policies, routing_policies)
    with destination(output, "trace.h5") as path:
        Question.of([scenario], overrides, seed, policies).call("run", {"output": path})
        return Trace(path)


def sweep(scenario: Scenario, output: FilePath | None = None, *, overrides: Overrides = None, seed: int | None = None,
          grid: Mapping[str, Any] | None = None, traces: FilePath | None = None, restart: bool = False,
          jobs: int | None = None, client: "Client | None" = None, shards: int | None = None,
          scheduling_policies: Scheduling = None, placement_policies: Placement = None,
          routing_policies: Routing = None) -> Sweep:
    """Runs a scenario at every point of its sweep, and opens the results.

    `grid` adds paths to the scenario's grid, or replaces their values. With `output`, the same call resumes a sweep
    that was interrupted. It does `jobs` runs at once here, or shares them among the workers of a Dask `client`.
    """
    if client is None and shards is not None:
        raise InputError("`shards` is the number of Dask tasks, so it needs a `client`.")
    if client is not None and jobs is not None:
        raise InputError("`jobs` is for a sweep on this machine. With a `client`, each worker thread does one run.")
    if shards is not None and shards < 1:
        raise InputError(f"`shards` must be at least 1, not {shards}.")
    policies = Policies(scheduling_policies, placement_policies, routing_policies)
    swept = {f"sweep.grid.{path}": values for path, values in (grid or {}).items()}
    question = Question.of([scenario], {**({} if overrides is None else overrides), **swept}, seed, policies,
                           code_digest(policies.by_kind()) if any(policies) else "")
    traces = None if traces is None else Path(traces).absolute()
    share = None if client is None else Workers(client, question, str(traces or ""), shards).share
    with destination(output, "sweep.h5") as path:
        question.call("sweep", {"output": path, "traces": traces, "restart": bool(restart), "jobs": jobs}, share)
        return Sweep(path)
