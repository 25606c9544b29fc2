"""Measures speed, and prints the tables of docs/speed.md."""

import argparse
import tempfile
from pathlib import Path

import agreement
import beside_simgrid
import whole_runs

PARTS = {"budgets": whole_runs.time_and_memory, "growth": whole_runs.growth, "sweep": whole_runs.sweep,
         "agreement": agreement.compare, "simgrid": beside_simgrid.compare}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part; may be repeated")
    with tempfile.TemporaryDirectory() as folder:
        for part in parser.parse_args().only or PARTS:
            PARTS[part](Path(folder))
