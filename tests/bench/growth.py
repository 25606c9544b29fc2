"""How time and memory grow with ten times the work."""

from pathlib import Path

from beside_simgrid import random_flows, write_flows
from programs import Cost, header, row
from whole_runs import FAILURES, Work

ECMP = ("cluster.fabric.routing=ecmp", "simulation.hashings=1")
TENTH_OF_THE_GPUS = ["cluster.nodes.compute.count=1648", "jobs.train.gpus=13184", "jobs.train.global_batch=1648"]
TENTH_OF_THE_REPLICAS = ["cluster.nodes.compute.count=52", "jobs.chat.replicas=410",
                         "jobs.chat.requests.arrival.rate=2048/s"]

# What grows, the work, and the settings of a tenth and of the whole.
GROWTH: list[tuple[str, Work, list[str], list[str]]] = [
    ("GPUs", Work("llama-405b-131k"), TENTH_OF_THE_GPUS, []),
    ("GPUs, under ECMP", Work("llama-405b-131k", sets=ECMP), TENTH_OF_THE_GPUS, []),
    ("GPUs, to a million", Work("million-gpus", trace=False),
     ["cluster.nodes.compute.count=13104", "jobs.train.gpus=104832", "jobs.train.global_batch=13104"], []),
    ("steps", Work("llama-405b-16k"), ["jobs.train.steps=10000"], []),
    ("failures", FAILURES, ["simulation.until=5.4d"], []),
    ("failures, under ECMP", Work("failures-roce", trace=False, sets=ECMP), ["simulation.until=3d"], []),
    ("requests", Work("million-chat-requests"), ["jobs.chat.requests.count=100000"], []),
    ("replicas", Work("many-replicas", trace=False), TENTH_OF_THE_REPLICAS, []),
    ("jobs", Work("million-jobs"), ["jobs.users.count=100000"], []),
    ("jobs, overloaded", Work("million-jobs", sets=("jobs.users.arrival.rate=800/h",)), ["jobs.users.count=50000"],
     ["jobs.users.count=500000"]),
    ("training jobs", Work("training-month"), ["jobs.users.count=1000"], []),
    ("training jobs, under ECMP", Work("training-month", sets=ECMP), ["jobs.users.count=100"],
     ["jobs.users.count=1000"]),
]


def measure(scratch: Path) -> None:
    def report(what: str, tenth: Cost, whole: Cost) -> None:
        row(what, f"{whole.seconds / tenth.seconds:.1f}", f"{whole.bytes / tenth.bytes:.1f}")

    def flows(count: int) -> Cost:
        write_flows(scratch / "flows.yaml", 1024, "adaptive", random_flows(count))
        return Work("flows", folder=scratch).cost(scratch)

    header("Ten times the", "Multiplies time by", "Multiplies memory by")
    for what, work, tenth, whole in GROWTH:
        report(what, work.cost(scratch, *tenth), work.cost(scratch, *whole))
    report("flows", flows(100_000), flows(1_000_000))
