"""`simulate` and the studies. Each returns what its command prints with --json, and takes its options."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from .engine import FilePath, Json, Overrides, Question, Scenario, parsed
from .policies import Placement, Policies, Routing, Scheduling

Names = str | Iterable[str] | None
Counts = int | Iterable[int] | None
Hardware = str | Mapping[str, Any] | Iterable[str | Mapping[str, Any]] | None


def simulate(scenario: Scenario, *, overrides: Overrides = None, seed: int | None = None,
             scheduling_policies: Scheduling = None, placement_policies: Placement = None,
             routing_policies: Routing = None) -> Json:
    """Simulates a scenario, given as a dict or a file's path, and returns its summary. It writes no file.

    `overrides` maps dotted paths to values, as `--set` does. The scenario may name the policies by their keys.
    """
    policies = Policies(scheduling_policies, placement_policies, routing_policies)
    return parsed(Question.of([scenario], overrides, seed, policies).call("run", {"json": True}))


def tune(scenario: Scenario, *, overrides: Overrides = None, seed: int | None = None, job: str | None = None,
         top: int | None = None, keep: Names = None, trials: int | None = None, scheduling_policies: Scheduling = None,
         placement_policies: Placement = None, routing_policies: Routing = None) -> Json:
    """The fastest layouts of a training job that fit."""
    policies = Policies(scheduling_policies, placement_policies, routing_policies)
    options = {"job": job, "top": top, "keep": keep, "trials": trials, "json": True}
    return parsed(Question.of([scenario], overrides, seed, policies).call("tune", options))


def scale(scenario: Scenario, *, overrides: Overrides = None, seed: int | None = None, job: str | None = None,
          gpus: Counts = None, strong: bool = False, weak: bool = False, scheduling_policies: Scheduling = None,
          placement_policies: Placement = None, routing_policies: Routing = None) -> Json:
    """How a training job scales over counts of GPUs."""
    policies = Policies(scheduling_policies, placement_policies, routing_policies)
    options = {"job": job, "gpus": gpus, "strong": strong, "weak": weak, "json": True}
    return parsed(Question.of([scenario], overrides, seed, policies).call("scale", options))


def capacity(scenario: Scenario, *, overrides: Overrides = None, seed: int | None = None, job: str | None = None,
             rate: str | None = None, scheduling_policies: Scheduling = None, placement_policies: Placement = None,
             routing_policies: Routing = None) -> Json:
    """A service's highest rate, and the fewest replicas for a `rate` such as "200 /s"."""
    policies = Policies(scheduling_policies, placement_policies, routing_policies)
    options = {"job": job, "rate": rate, "json": True}
    return parsed(Question.of([scenario], overrides, seed, policies).call("capacity", options))


def explain(scenario: Scenario, *, overrides: Overrides = None, seed: int | None = None, job: str | None = None,
            price: Mapping[str, str] | None = None, scheduling_policies: Scheduling = None,
            placement_policies: Placement = None, routing_policies: Routing = None) -> Json:
    """What to repair, the bottleneck, and what upgrades gain. `price` is by resource: {"nic": "50000 USD"}."""
    policies = Policies(scheduling_policies, placement_policies, routing_policies)
    options = {"job": job, "price": [f"{resource}={amount}" for resource, amount in (price or {}).items()],
               "json": True}
    return parsed(Question.of([scenario], overrides, seed, policies).call("explain", options))


def compare(scenarios: Iterable[Scenario] | Scenario, *more: Scenario, overrides: Overrides = None,
            seed: int | None = None, job: str | None = None, workload: Scenario | None = None,
            replications: int | None = None, days: float | None = None, max_wait: str | None = None,
            budget: str | None = None, max_power: str | None = None, report: FilePath | None = None,
            scheduling_policies: Scheduling = None, placement_policies: Placement = None,
            routing_policies: Routing = None) -> Json:
    """Runs one workload on several designs, and says which to buy."""
    policies = Policies(scheduling_policies, placement_policies, routing_policies)
    options: Json = {"job": job, "replications": replications, "days": days, "max_wait": max_wait, "budget": budget,
                     "max_power": max_power, "report": report, "json": True}
    designs = [scenarios, *more] if isinstance(scenarios, (str, os.PathLike, Mapping)) else [*scenarios, *more]
    question = Question.of(designs if workload is None else [*designs, workload], overrides, seed, policies)
    if workload is not None:
        options["workload"] = question.paths.pop()
    return parsed(question.call("compare", options))


def choose(scenario: Scenario | None = None, *, overrides: Overrides = None, seed: int | None = None,
           job: str | None = None, serve: str | None = None, finetune: str | None = None, method: str | None = None,
           precision: str | None = None, server: Hardware = None, gpu: Hardware = None, fabric: Hardware = None,
           nodes: Counts = None, max_gpus: int | None = None, ecc: bool = False,
           spare_memory: float | str | None = None, exhaustive: bool = False, days: float | None = None,
           max_wait: str | None = None, budget: str | None = None, max_power: str | None = None,
           output: FilePath | None = None, report: FilePath | None = None, scheduling_policies: Scheduling = None,
           placement_policies: Placement = None, routing_policies: Routing = None) -> Json:
    """Searches the designs that can be bought, for a scenario or for a model to `serve` or `finetune`."""
    policies = Policies(scheduling_policies, placement_policies, routing_policies)
    options = {"job": job, "serve": serve, "finetune": finetune, "method": method, "precision": precision,
               "server": server, "gpu": gpu, "fabric": fabric, "nodes": nodes, "max_gpus": max_gpus, "ecc": ecc,
               "spare_memory": spare_memory, "exhaustive": exhaustive, "days": days, "max_wait": max_wait,
               "budget": budget, "max_power": max_power, "output": output, "report": report, "json": True}
    question = Question.of([] if scenario is None else [scenario], overrides, seed, policies)
    return parsed(question.call("choose", options))


def topology(scenario: Scenario, *, overrides: Overrides = None, seed: int | None = None,
             scheduling_policies: Scheduling = None, placement_policies: Placement = None,
             routing_policies: Routing = None) -> Json:
    """A cluster's parts, bisection bandwidth and paths."""
    policies = Policies(scheduling_policies, placement_policies, routing_policies)
    return parsed(Question.of([scenario], overrides, seed, policies).call("topology", {"json": True}))
