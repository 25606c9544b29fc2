"""Measures speed, and prints the tables of docs/speed.md."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import agreement
import beside_simgrid
import from_python
import growth
import other_commit
import refusals
import whole_runs

if __name__ == "__main__":
    other: Path | None = None
    parts: dict[str, Callable[[Path], None]] = {
        "budgets": lambda scratch: whole_runs.time_and_memory(scratch, other), "growth": growth.measure,
        "refusals": refusals.measure, "sweep": whole_runs.sweep, "agreement": agreement.compare,
        "simgrid": beside_simgrid.compare, "python": from_python.measure}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run this part; may be repeated")
    parser.add_argument("--beside", metavar="COMMIT", help="build this commit too, and give its time for each run")
    options = parser.parse_args()
    if options.beside:
        other = other_commit.build_of(options.beside)
    with tempfile.TemporaryDirectory() as folder:
        for part in options.only or parts:
            parts[part](Path(folder))
