"""Runs the built programs, and measures them."""

import json
import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"


@dataclass
class Cost:
    seconds: float  # of processor time
    elapsed: float
    bytes: int


def output_of(*command: object, timeout: float | None = None) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=timeout)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def cost_of(*arguments: object) -> Cost:
    """From start to exit. GNU time starts it, since a child of Python would inherit Python's peak memory."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", BUILD / "clustersim", *map(str, arguments)],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(seconds, elapsed, int(done.stderr.split()[-1]) * 1024)


def seconds_without_set_up(scenario: Path) -> float:
    report = json.loads(output_of(BUILD / "tests/bench/bench_simulate", scenario, "--benchmark_format=json"))
    cluster, whole = (float(row["cpu_time"]) for row in report["benchmarks"])
    return whole - cluster


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
