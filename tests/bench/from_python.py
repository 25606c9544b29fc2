"""What the Python package adds to a run, and what Dask adds to a sweep."""

import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

from programs import BUILD, duration, header, row

QUEUE: dict[str, object] = {"cluster": {"nodes": {"n": {"server": "dgx-h100", "count": 1}}},
                            "jobs": {"hold": {"kind": "fixed", "gpus": 8, "duration": "10 s"}}}


def best_of(times: int, action: Callable[[], object]) -> float:
    def elapsed() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return min(elapsed() for _ in range(times))


def measure(scratch: Path) -> None:
    sys.path.insert(0, str(BUILD / "python"))
    from distributed import Client

    import clustersim

    warnings.simplefilter("ignore", clustersim.ScenarioWarning)
    study = QUEUE | {"sweep": {"replications": 200}}
    header("From Python, in elapsed time", "Time")
    row("`simulate` of one `fixed` job", duration(best_of(200, lambda: clustersim.simulate(QUEUE))))
    row("A sweep of 200 such runs, on 2 cores", duration(best_of(5, lambda: clustersim.sweep(study, jobs=2))))
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
                local_directory=scratch) as client:
        row("The same on 2 Dask workers", duration(best_of(5, lambda: clustersim.sweep(study, client=client))))
