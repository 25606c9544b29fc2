"""The tables of measurements, and what it takes to predict one."""

from __future__ import annotations

import csv
import importlib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = Path(os.environ.get("CLUSTERSIM", ROOT / "build/clustersim")).parent
RECORDS = ROOT / "scenarios/catalog/accuracy"

Row = dict[str, Any]


class UsageError(Exception):
    """An argument or a file is wrong; the message says how."""


@dataclass(frozen=True)
class Prediction:
    figures: dict[str, float] = field(default_factory=dict)
    refusal: str = ""
    fits: bool = True
    intervals: dict[str, list[float]] = field(default_factory=dict)  # low and high, from the other sources' errors
    job_kind: str = ""
    features: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Kind:
    """`kinds/NAME.py` defines one as `KIND`, for the table `NAME.csv`."""

    name: str
    # The figures that a row counts towards, and the measured value of each.
    measured: Callable[[Row], dict[str, float]]
    # From the program, rows and a calibration (`builtin`, `none` or a file): the same figures, in the same units.
    predict: Callable[[Path, Sequence[Row], str], list[Prediction]]
    program: str = "clustersim"  # in the build directory
    by_median: tuple[str, ...] = ()  # figures for which a source's error is its median, not its mean
    is_rate: Callable[[Row, str], bool] = lambda row, figure: False  # a figure that is not a time
    same_work: tuple[str, ...] = ()  # columns that are equal in rows that differ only in layout, for regret


def kind_names() -> list[str]:
    return sorted(path.stem.replace("_", "-") for path in (HERE / "kinds").glob("[a-z]*.py"))


def load_kind(name: str) -> Kind:
    kind: Kind = importlib.import_module("kinds." + name.replace("-", "_")).KIND
    return kind


@cache
def recorded_sources() -> set[str]:
    """Those whose errors the program's intervals come from."""
    tables = (path.read_text(encoding="utf-8").splitlines() for path in RECORDS.glob("*.csv"))
    return {line["source"] for table in tables for line in csv.DictReader(table)}


def typed(text: str) -> Any:
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    if re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", text):
        return float(text)
    return {"": None, "true": True, "false": False}.get(text, text)


def read_rows(kind: Kind) -> list[Row]:
    """The rows that count towards a figure. One without an id is named by its line."""
    with (HERE / f"{kind.name}.csv").open(newline="", encoding="utf-8") as table:
        rows = [
            {"id": f"line-{line}"} | {column: typed(text) for column, text in cells.items()}
            for line, cells in enumerate(csv.DictReader(table), start=2)
        ]
    return [row for row in rows if kind.measured(row)]


def cell_matches(cell: Any, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return any(cell_matches(cell, each) for each in wanted)
    if isinstance(wanted, dict):
        if not set(wanted) <= {"min", "max", "not"}:
            raise UsageError(f"{wanted} is not a condition: its keys can be min, max and not")
        if "not" in wanted and cell_matches(cell, wanted["not"]):
            return False
        if set(wanted) == {"not"}:
            return True
        return isinstance(cell, (int, float)) and bool(wanted.get("min", cell) <= cell <= wanted.get("max", cell))
    if isinstance(wanted, str):
        return cell is not None and fnmatchcase(str(cell), wanted)
    return bool(cell == wanted)


def matches(row: Row, selector: Mapping[str, Any] | list[Mapping[str, Any]]) -> bool:
    """Whether the row meets every condition of the map, or of any map in the list."""
    if isinstance(selector, list):
        return any(matches(row, each) for each in selector)
    return all(cell_matches(column_of(row, column), wanted) for column, wanted in selector.items())


def column_of(row: Row, column: str) -> Any:
    if column not in row:
        raise UsageError(f"there is no column '{column}'; the columns are {', '.join(row)}")
    return row[column]


def sample(rows: Sequence[Row], per_source: int | None) -> list[Row]:
    """At most `per_source` rows of each source. A larger sample contains a smaller one, so cached runs carry over."""
    if per_source is None:
        return list(rows)
    golden_ratio = (5**0.5 - 1) / 2  # its multiples are evenly spread, and in step with no period in the table
    kept: list[int] = []
    for source in {row["source"] for row in rows}:
        own = [index for index, row in enumerate(rows) if row["source"] == source]
        kept += sorted(own, key=lambda index: index * golden_ratio % 1)[:per_source]
    return [rows[index] for index in sorted(kept)]
