"""Runs the built programs, and measures them."""

import json
import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


@dataclass
class Cost:
    seconds: float  # of processor time
    elapsed: float
    bytes: int = 0


def output_of(*command: object, timeout: float | None = None) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=timeout)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def timed(command: list[object], status: int) -> tuple[Cost, str]:
    """What a command takes from start to exit, and its standard error. It must exit with `status`."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != status:
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr}")
    return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, elapsed), done.stderr


def cost_of(*arguments: object, build: Path = BUILD, status: int = 0) -> Cost:
    """The best of as many runs as fit in two seconds.

    GNU time starts the first and gives the memory, since a child of Python would inherit Python's peak.
    """
    command = [build / "clustersim", *arguments]
    first, said = timed(["/usr/bin/time", "-f", "%M", *command], status)
    costs = [first]
    while sum(cost.elapsed for cost in costs) < 2:
        costs.append(timed(command, status)[0])
    best = min(costs, key=lambda cost: cost.seconds)
    return Cost(best.seconds, best.elapsed, int(said.split()[-1]) * 1024)


def seconds_without_set_up(scenario: Path, build: Path = BUILD) -> float:
    report = json.loads(output_of(build / "tests/bench/bench_simulate", scenario, "--benchmark_format=json"))
    cluster, whole = (float(row["cpu_time"]) for row in report["benchmarks"])
    return whole - cluster


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
