"""The tables of left-out errors, from which the program takes its intervals, and their summary by regime."""

from __future__ import annotations

import csv
import math
from collections.abc import Callable, Sequence
from statistics import fmean, median

from accuracy import Comparison, table_text
from tables import RECORDS, Kind

TABLE_OF_JOBS = {"collective": "collectives", "training": "training", "serving": "serving"}
MAIN_FIGURES = {"training": "step_time", "serving": "speed"}
QUEUED = "queued "

Line = dict[str, str]


def slowdown(kind: Kind, each: Comparison, value: float) -> float:
    """The time that this value of the figure stands for, over the predicted one."""
    return each.predicted / value if kind.is_rate(each.row, each.figure) else value / each.predicted


def line_of(kind: Kind, each: Comparison) -> Line:
    features = each.prediction.features
    figure = MAIN_FIGURES[each.prediction.job_kind] if kind.name == "other-workloads" else each.figure
    # Queueing magnifies these errors. The program does that itself, so it must not take them for errors of speed.
    if features.get("load") == "saturated" and not kind.is_rate(each.row, each.figure):
        figure = QUEUED + figure
    low, high = sorted(slowdown(kind, each, end) for end in each.prediction.intervals[each.figure])
    numbers = {"error": each.error, "low": low, "high": high, "slowdown": slowdown(kind, each, each.measured)}
    names = {"row": f"{kind.name}:{each.row['id']}", "source": each.row["source"], "figure": figure}
    return names | {name: f"{number:.4g}" for name, number in numbers.items()} | features


def lines_of(kind: Kind, comparisons: Sequence[Comparison]) -> dict[str, list[Line]]:
    """By table."""
    tables: dict[str, list[Line]] = {}
    for each in comparisons:
        if each.figure in each.prediction.intervals:
            tables.setdefault(TABLE_OF_JOBS[each.prediction.job_kind], []).append(line_of(kind, each))
    return tables


def read_lines(table: str) -> list[Line]:
    with (RECORDS / f"{table}.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_lines(kind: Kind, left_out: Sequence[Comparison]) -> None:
    for table, lines in lines_of(kind, left_out).items():
        others = [line for line in read_lines(table) if not line["row"].startswith(f"{kind.name}:")]
        with (RECORDS / f"{table}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(lines[0]), extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(lines + others if kind.name == table else others + lines)


def by_source(lines: Sequence[Line], value: Callable[[Line], float]) -> list[list[float]]:
    sources: dict[str, list[float]] = {}
    for line in lines:
        sources.setdefault(line["source"], []).append(value(line))
    return list(sources.values())


def coverage(lines: Sequence[Line]) -> float:
    """The share inside their interval. Each source counts equally."""
    inside = by_source(lines, lambda line: float(line["low"]) <= float(line["slowdown"]) <= float(line["high"]))
    return fmean(map(fmean, inside))


def width(lines: Sequence[Line]) -> float:
    return math.exp(median(math.log(float(line["high"]) / float(line["low"])) for line in lines)) - 1


def select(table: str, figures: str, **features: str) -> list[Line]:
    return [line for line in read_lines(table) if line["figure"] in figures.split(",")
            and all(line[name] == word for name, word in features.items())]


def regimes() -> dict[str, list[Line]]:
    dense = "dense language models"
    return {
        "**Collective**": select("collectives", "large,small"),
        "From 64 MiB, in a server or NVLink domain": select("collectives", "large", across="no"),
        "From 64 MiB, across them": select("collectives", "large", across="yes"),
        "Smaller, in one": select("collectives", "small", across="no"),
        "Smaller, across them": select("collectives", "small", across="yes"),
        "**Training step**": select("training", "step_time"),
        "Dense language model, in a server or domain": select("training", "step_time", family=dense, across="no"),
        "Dense, across them": select("training", "step_time", family=dense, across="yes"),
        "Mixture of experts": select("training", "step_time", family="experts"),
        "Vision, BERT and recommenders": select("training", "step_time", language="no"),
        "**Serving speed**": select("serving", "speed,queued speed"),
        "Dense language model": select("serving", "speed", family=dense, pools="no"),
        "Mixture of experts ": select("serving", "speed", family="experts", pools="no"),
        "Separate pools for prefill": select("serving", "speed", pools="yes"),
        "Vision and diffusion": select("serving", "speed", language="no"),
        "Time per token, above 75% load": select("serving", "queued speed"),
        "**Time to first token**": select("serving", "ttft,queued ttft"),
        "Below 75% load, or a closed load": select("serving", "ttft"),
        "Above 75% load": select("serving", "queued ttft"),
    }


def regime_table() -> str:
    def cells(lines: list[Line]) -> list[str]:
        errors = by_source(lines, lambda line: abs(float(line["error"])))
        # A few rows in which requests queue would decide a source's mean.
        error = fmean(median(own) if lines[0]["figure"].endswith("ttft") else fmean(own) for own in errors)
        inside, wide = coverage(lines), width(lines)
        return [str(len(lines)), str(len(errors)), f"{error:.1%}", f"{inside:.0%}", f"{wide:,.0%}"]

    rows = [[title.strip(), *cells(lines)] for title, lines in regimes().items()]
    return table_text([["Prediction", "Rows", "Sources", "Error", "Inside the interval", "Its width"], *rows], True)
