"""Whole runs of the program, on one core and with the default trace."""

from pathlib import Path

from beside_simgrid import random_flows, write_flows
from programs import Cost, cost_of, duration, header, row, seconds_without_set_up

SCENARIOS = Path(__file__).resolve().parent / "scenarios"

WHOLE_RUNS = ["small", "data-parallel-1k", "llama-405b-16k", "llama-405b-131k", "experts-ecmp-4k", "contending-4k",
              "million-chat-requests", "million-jobs", "training-month"]
TIMED_WITHOUT_SET_UP = {"data-parallel-1k"}
OVERLOAD = "jobs.users.arrival.rate=800/h"

# What grows, the scenario, and the settings of a tenth and of the whole.
GROWTH: list[tuple[str, str, list[str], list[str]]] = [
    ("GPUs", "llama-405b-131k", ["cluster.nodes.compute.count=1648", "jobs.train.gpus=13184",
                                 "jobs.train.global_batch=1648"], []),
    ("steps", "llama-405b-16k", ["jobs.train.steps=10000"], []),
    ("requests", "million-chat-requests", ["jobs.chat.requests.count=100000"], []),
    ("jobs, from 20,000", "million-jobs", ["jobs.users.count=20000"], ["jobs.users.count=200000"]),
    ("jobs, from 100,000", "million-jobs", ["jobs.users.count=100000"], []),
    ("jobs, overloaded", "million-jobs", ["jobs.users.count=50000", OVERLOAD], ["jobs.users.count=500000", OVERLOAD]),
]


def run(folder: Path, scenario: Path, sets: list[str]) -> Cost:
    """The best of as many runs as fit in a second."""
    costs: list[Cost] = []
    while sum(cost.elapsed for cost in costs) < 1:
        costs.append(cost_of("run", scenario, "-o", folder / "trace.h5", *(f"--set={one}" for one in sets)))
    return min(costs, key=lambda cost: cost.seconds)


def time_and_memory(folder: Path) -> None:
    header("Scenario", "Time", "Memory")
    for name in WHOLE_RUNS:
        scenario = SCENARIOS / f"{name}.yaml"
        cost = run(folder, scenario, [])
        seconds = seconds_without_set_up(scenario) if name in TIMED_WITHOUT_SET_UP else cost.seconds
        work = f"`{name}`" + ", timed without set-up or a trace" * (name in TIMED_WITHOUT_SET_UP)
        row(work, duration(seconds), f"{cost.bytes / 1e6:,.0f} MB")


def growth(folder: Path) -> None:
    def report(what: str, tenth: Cost, whole: Cost) -> None:
        row(what, f"{whole.seconds / tenth.seconds:.1f}", f"{whole.bytes / tenth.bytes:.1f}")

    header("Ten times the", "Multiplies time by", "Multiplies memory by")
    for what, name, tenth, whole in GROWTH:
        report(what, *(run(folder, SCENARIOS / f"{name}.yaml", sets) for sets in (tenth, whole)))
    report("flows", *(run(folder, write_flows(folder / "flows.yaml", 1024, "adaptive", random_flows(count)), [])
                      for count in (100_000, 1_000_000)))


def sweep(folder: Path) -> None:
    seconds = [cost_of("sweep", SCENARIOS / "million-chat-requests.yaml", "--set=jobs.chat.requests.count=30000",
                       "--set=sweep.replications=40", "-j", cores, "-o", folder / f"sweep-{cores}.h5").elapsed
               for cores in (1, 2)]
    header("Sweep, in elapsed time", "1 core", "2 cores", "Times faster")
    row("40 runs of a service", *map(duration, seconds), f"{seconds[0] / seconds[1]:.2f}")
