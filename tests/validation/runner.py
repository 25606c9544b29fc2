"""Runs a kind's predictor, in parallel and through a cache on disk."""

from __future__ import annotations

import argparse
import dataclasses
import hashlib
import json
import os
import sqlite3
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tables import BUILD, HERE, ROOT, Kind, Prediction, Row, UsageError, kind_names


def digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()


class Runner:
    """A prediction is kept under the program's bytes, the predictor's source, the calibration and the row."""

    def __init__(self, kind: Kind, program: Path, jobs: int = 1, cache: Path | None = None) -> None:
        if not (program.is_file() and os.access(program, os.X_OK)):
            raise UsageError(f"{program} is not built")
        self.kind, self.program, self.jobs = kind, program.resolve(), jobs
        self.rows_run = 0
        self.built_at = program.stat().st_mtime_ns
        sources = [program, HERE / "simulation.py", *(HERE / "kinds").glob(kind.name.replace("-", "_") + ".py")]
        self.identity = digest(*(source.read_bytes() for source in sources))
        if cache:
            cache.mkdir(parents=True, exist_ok=True)
        self.cache = sqlite3.connect(cache / f"{kind.name}.sqlite" if cache else ":memory:")
        self.cache.execute("PRAGMA synchronous = OFF")
        self.cache.execute("CREATE TABLE IF NOT EXISTS predictions (key BLOB PRIMARY KEY, prediction TEXT)")

    def predict(self, rows: Sequence[Row], calibration: str = "builtin") -> list[Prediction]:
        named = calibration in ("builtin", "none")
        values = digest(self.identity, calibration.encode() if named else Path(calibration).read_bytes())
        keys = [digest(values, repr(row).encode()) for row in rows]
        known = {key: found for key in keys if (found := self.recall(key))}
        missing = {key: row for key, row in zip(keys, rows) if key not in known}
        known.update(zip(missing, self.run(list(missing.values()), calibration)))
        # A refusal is not kept: it may be the machine's, such as a timeout.
        fresh = [(key, json.dumps(dataclasses.asdict(known[key]))) for key in missing if not known[key].refusal]
        with self.cache:
            self.cache.executemany("REPLACE INTO predictions VALUES (?, ?)", fresh)
        return [known[key] for key in keys]

    def recall(self, key: bytes) -> Prediction | None:
        found = self.cache.execute("SELECT prediction FROM predictions WHERE key = ?", (key,)).fetchone()
        return Prediction(**json.loads(found[0])) if found else None

    def run(self, rows: list[Row], calibration: str) -> list[Prediction]:
        shares = [rows[first::self.jobs] for first in range(min(self.jobs, len(rows)))]
        # The first share runs in this thread, where an interrupt stops it at once.
        with ThreadPoolExecutor(self.jobs) as pool:
            others = [pool.submit(self.kind.predict, self.program, share, calibration) for share in shares[1:]]
            done = [self.kind.predict(self.program, share, calibration) for share in shares[:1]]
            done += [other.result() for other in others]
        if self.program.stat().st_mtime_ns != self.built_at:
            raise UsageError(f"{self.program} was rebuilt during the run; give --program a copy of it")
        self.rows_run += len(rows)
        return [done[index % self.jobs][index // self.jobs] for index in range(len(rows))]


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def common_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("kind", choices=kind_names())
    parser.add_argument("--program", type=Path, help="default: the kind's program in build/")
    parser.add_argument("--cache", type=Path, default=ROOT / "build/validation", metavar="DIR",
                        help="default: build/validation")
    parser.add_argument("--sample", type=count, metavar="N", help="use at most N rows of each source")
    parser.add_argument("-j", "--jobs", type=count, default=1, metavar="N", help="runs at once (default: 1)")
    parser.add_argument("--markdown", action="store_true", help="print tables as Markdown")
    return parser


def runner_for(kind: Kind, arguments: argparse.Namespace) -> Runner:
    return Runner(kind, arguments.program or BUILD / kind.program, arguments.jobs, arguments.cache)


def run_command(main: Callable[[], None]) -> None:
    try:
        main()
    except (UsageError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
