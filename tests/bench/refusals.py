"""How soon input past a stated limit is refused."""

from pathlib import Path

from programs import cost_of, duration, header, megabytes, row
from whole_runs import SCENARIOS

INPUT_ERROR = 2  # the exit status


def measure(scratch: Path) -> None:
    def report(what: str, scenario: Path, *options: str) -> None:
        cost = cost_of("run", scenario, *options, status=INPUT_ERROR)
        row(what, duration(cost.seconds), megabytes(cost.bytes))

    scenario = scratch / "refused.yaml"
    header("Refused", "Time", "Memory")
    scenario.write_text("x-values: [" + "1," * 2_000_001 + "]\n")
    report("A scenario of over 2,000,000 values", scenario)
    scenario.write_text("x-pair: &pair [1, 2]\nx-values: [" + "*pair," * 700_000 + "]\n")
    report("The same through aliases", scenario)
    scenario.write_text("x-values: [" + "1," * 1_900_000 + "]\nx-deep: " + "[" * 65 + "]" * 65 + "\n")
    report("A scenario of 1,900,000 values, and then over 64 levels", scenario)
    (scratch / "long.csv").write_text("start_s,src,dst,bytes\n" + "0,0,1,1000\n" * 30_000_001)
    scenario.write_text("cluster: {nodes: {a: {server: dgx-h100}}}\njobs: {work: {kind: flows, file: long.csv}}\n")
    report("A table of over 30,000,000 lines", scenario)
    report("A cluster of over 1,048,576 GPUs", SCENARIOS / "million-gpus.yaml",
           "--set=cluster.nodes.compute.count=131073")
    report("A job on 1,048,576 GPUs that does not fit their memory", SCENARIOS / "million-gpus.yaml",
           "--set=simulation.memory_check=error")
