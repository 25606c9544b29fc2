"""Whole runs of the program, from start to exit."""

import runpy
from dataclasses import dataclass
from pathlib import Path

from beside_simgrid import random_flows, write_flows
from programs import BUILD, ROOT, Cost, cost_of, duration, header, megabytes, row, seconds_without_set_up

SCENARIOS = Path(__file__).resolve().parent / "scenarios"
EXAMPLES = ROOT / "scenarios/examples"


@dataclass
class Work:
    scenario: str
    trace: bool = True
    variant: str = ""  # what `sets` do, in words
    sets: tuple[str, ...] = ()
    folder: Path = SCENARIOS

    def title(self) -> str:
        return f"`{self.scenario}`" + f", {self.variant}" * bool(self.variant)

    def cost(self, scratch: Path, *sets: str, build: Path = BUILD) -> Cost:
        output = ["-o", scratch / "trace.h5"] if self.trace else ["--json"]
        options = [f"--set={one}" for one in (*self.sets, *sets)]
        return cost_of("run", self.folder / f"{self.scenario}.yaml", *output, *options, build=build)


FAILURES = Work("failures-54-days", folder=EXAMPLES)
WHOLE_RUNS = [
    Work("small", trace=False), Work("small"),
    Work("llama-405b-16k"), Work("llama-405b-131k"), Work("million-gpus", trace=False),
    Work("experts-ecmp-4k"), Work("contending-4k"),
    FAILURES, Work("failures-roce", trace=False),
    Work("two-jobs-nvl72", trace=False), Work("two-jobs-with-checkpoints", trace=False),
    Work("auto-layout-nvl72", trace=False),
    Work("training-month"), Work("million-jobs"),
    Work("million-jobs", variant="conservative backfill", sets=("scheduler.policy=conservative-backfill",)),
    Work("million-chat-requests"), Work("few-replicas", trace=False), Work("many-replicas", trace=False),
    Work("time-sliced-service", trace=False),
    Work("pools-beside-training", trace=False), Work("pools-beside-training"),
]


def data_parallel_trace(scratch: Path) -> Work:
    """A Chakra trace of 1,024 ranks, each of which reduces the gradients of 32 layers."""
    chakra = runpy.run_path(str(ROOT / "tests/end_to_end/chakra.py"))
    node = chakra["node"]
    nodes = [node(i, chakra["COMPUTE"], range(i)[-1:], 500 if i < 32 else 1000) for i in range(64)]
    nodes += [node(32 + i, chakra["COLLECTIVE"], [i], comm_type=0, comm_size=64_000_000) for i in range(32, 64)]
    chakra["write_trace"](scratch, [nodes] * 1024)
    (scratch / "execution-trace-1k.yaml").write_text(
        "cluster: {nodes: {compute: {server: dgx-h100, count: 128}}}\n"
        "jobs: {step: {kind: execution-trace, files: 'trace.{rank}.et'}}\n")
    return Work("execution-trace-1k", trace=False, folder=scratch)


def time_and_memory(scratch: Path, other: Path | None) -> None:
    """With the build of another commit, each row has its figures too."""
    def report(title: str, trace: bool, costs: list[Cost]) -> None:
        cells = [cell for cost in costs for cell in (duration(cost.seconds), megabytes(cost.bytes) * bool(cost.bytes))]
        row(title, "yes" if trace else "no", *cells, *(f"{cost.seconds / costs[0].seconds:.1f}" for cost in costs[1:]))

    builds = [BUILD, other] if other else [BUILD]
    header("Scenario", "Trace", "Time", "Memory", *["Other's time", "Other's memory", "Times faster"] * bool(other))
    for work in WHOLE_RUNS:
        report(work.title(), work.trace, [work.cost(scratch, build=build) for build in builds])
    traced = data_parallel_trace(scratch)
    report("A Chakra trace of 1,024 ranks and 32 layers", False, [traced.cost(scratch)])
    flows = write_flows(scratch / "flows.yaml", 1024, "adaptive", random_flows(100_000))
    for title, scenario in (("`data-parallel-1k`", SCENARIOS / "data-parallel-1k.yaml"), ("100,000 flows", flows)):
        report(f"{title}, without set-up", False, [Cost(seconds_without_set_up(scenario, one), 0) for one in builds])


def sweep(scratch: Path) -> None:
    seconds = [cost_of("sweep", SCENARIOS / "million-chat-requests.yaml", "--set=jobs.chat.requests.count=30000",
                       "--set=sweep.replications=40", "-j", cores, "-o", scratch / f"sweep-{cores}.h5").elapsed
               for cores in (1, 2)]
    header("Sweep, in elapsed time", "1 core", "2 cores", "Times faster")
    row("40 runs of a service", *map(duration, seconds), f"{seconds[0] / seconds[1]:.2f}")
