"""The same traffic through clustersim and SimGrid."""

import contextlib
import json
import random
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
from programs import BUILD, duration, header, output_of, row, seconds_without_set_up

Flow = tuple[float, int, int, int]  # start, source, destination, bytes
LINK_RATE = 50e9
SIMGRID_OPTIONS = ["--cfg=network/model:CM02", "--cfg=network/crosstraffic:0", "--cfg=network/TCP-gamma:0",
                   "--cfg=surf/precision:1e-4", "--log=root.thresh:error"]


def random_flows(count: int, hosts: int = 1024, load: float = 0.6) -> list[Flow]:
    """Pareto sizes with alpha 1.2, bounded by 1 MB and 1 GB, in Poisson arrivals."""
    draw = random.Random(1)
    alpha, low, high = 1.2, 1e6, 1e9
    tail = 1 - (low / high) ** alpha
    mean = low * alpha / (alpha - 1) * (1 - (low / high) ** (alpha - 1)) / tail
    flows, now = [], 0.0
    for _ in range(count):
        now += draw.expovariate(load * hosts * LINK_RATE / mean)
        source, destination = draw.sample(range(hosts), 2)
        flows.append((round(now, 9), source, destination, round(low * (1 - draw.random() * tail) ** (-1 / alpha))))
    return flows


def uneven_all_to_all(hosts: int = 128) -> list[Flow]:
    draw = random.Random(1)
    return [(0, a, b, draw.randint(4_000_000, 12_000_000)) for a in range(hosts) for b in range(hosts) if a != b]


def write_scenario(path: Path, hosts: int, routing: str, job: dict[str, object]) -> Path:
    server = {"gpu": "h100-sxm", "gpus": 1, "interconnect": "pcie", "nics": {"count": 1, "rate": "400 Gb/s"}}
    cluster = {"nodes": {"hosts": {"server": server, "count": hosts}}, "fabric": {"routing": routing}}
    settings: dict[str, object] = {"calibration": "none"}
    if routing == "ecmp":
        settings["hashings"] = 1
    path.write_text(json.dumps({"cluster": cluster, "jobs": {"work": job}, "simulation": settings}))
    return path


def write_flows(path: Path, hosts: int, routing: str, flows: list[Flow]) -> Path:
    table = path.with_suffix(".csv")
    table.write_text("start_s,src,dst,bytes\n" + "".join("{:.9f},{},{},{}\n".format(*flow) for flow in flows))
    return write_scenario(path, hosts, routing, {"kind": "flows", "file": table.name})


def simgrid(scenario: Path, rounds: int = 1) -> tuple[float, list[float]]:
    """The time and the flows' ends, with the faster of its two solvers."""
    command = [BUILD / "tests/bench/bench_simgrid", scenario, rounds, *SIMGRID_OPTIONS]
    start = time.perf_counter()
    outputs = [output_of(*command, "--cfg=network/optim:Full")]
    with contextlib.suppress(subprocess.TimeoutExpired):  # it has lost by then
        outputs.append(output_of(*command, "--cfg=network/optim:Lazy", timeout=1.2 * (time.perf_counter() - start)))
    seconds, *ends = min([float(word) for word in output.split()] for output in outputs)
    return seconds, ends


def report(work: str, ours: float, theirs: float, difference: float) -> None:
    if difference >= 1e-3:
        raise SystemExit(f"{work}: the simulators differ by {difference:.1%}, so their times cannot be compared")
    row(work, duration(ours), duration(theirs), f"{difference:.0e}", f"{theirs / ours:,.0f}")


def compare_flows(work: str, folder: Path, hosts: int, routing: str, flows: list[Flow], shared: int) -> None:
    """SimGrid gets the first `shared` flows, and its time is scaled up to all of them."""
    sample = write_flows(folder / "sample.yaml", hosts, routing, flows[:shared])
    theirs, their_ends = simgrid(sample)
    output_of(BUILD / "clustersim", "run", sample, "-o", folder / "trace.h5")
    with h5py.File(folder / "trace.h5") as trace:
        ends = trace["flows/end_s"][:]
    starts = np.array([flow[0] for flow in flows[:shared]])
    difference = np.max(np.abs(ends - their_ends) / (ends - starts))  # NaN if a flow never ended
    ours = seconds_without_set_up(write_flows(folder / "all.yaml", hosts, routing, flows))
    report(f"{work}, `{routing}`", ours, theirs * len(flows) / shared, difference)


def compare_ring(folder: Path, hosts: int = 1024, size: int = 2**30) -> None:
    job = {"kind": "collective", "op": "all-reduce", "algorithm": "ring", "size": f"{size} B", "gpus": hosts}
    scenario = write_scenario(folder / "ring.yaml", hosts, "adaptive", job)
    ours = seconds_without_set_up(scenario)
    end = json.loads(output_of(BUILD / "clustersim", "run", scenario, "--json"))["jobs"]["work"]["time_s"]
    steps = 2 * (hosts - 1)
    for form, rounds in (("message by message", steps), ("as one long flow from each host", 1)):
        flows = [(0.0, host, (host + 1) % hosts, size // hosts * steps // rounds) for host in range(hosts)]
        theirs, ends = simgrid(write_flows(folder / "steps.yaml", hosts, "adaptive", flows), rounds)
        report(f"1 GiB ring all-reduce on 1,024 hosts, {form} in SimGrid", ours, theirs, abs(max(ends) / end - 1))


def compare(folder: Path) -> None:
    header("Work", "clustersim", "SimGrid", "Largest difference", "Times faster")
    for routing in ("adaptive", "ecmp"):
        compare_flows("100,000 random flows on 1,024 hosts", folder, 1024, routing, random_flows(100_000), 10_000)
    for routing in ("adaptive", "ecmp"):
        compare_flows("Uneven all-to-all on 128 hosts", folder, 128, routing, uneven_all_to_all(), 128 * 127)
    compare_ring(folder)
    print("\nSimGrid runs only the first 10,000 random flows: the difference is over those, and its time is scaled up.")
    print("\nSimGrid 3.32's public API has a cost quadratic in the active flows, which later versions lack. That "
          "flatters clustersim in every row, and most in the all-to-all.")
