"""Plots of a sweep. A mark is one point's mean over its replications: different points are never averaged."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from ..errors import InputError, unknown
from ..sweeps import Sweep
from .drawing import axes_or_new, colour, legend, line_legend, literal, log_scale, name_ticks, unused_colours, worded

Where = Mapping[str, Any] | None

# The results of a job that, at these values, make the others no answer.
FAULTS = {"fits": 0, "meets_slo": 0, "overloaded": 1}


def in_trouble(sweep: Sweep, points: pd.DataFrame) -> pd.Series:
    """Whether a run of each point gave no result, or has a job that is at fault or did not complete."""
    names = [name for name in sweep.columns("points").index
             if name.startswith("jobs.") and name.rpartition(".")[2] in ("status", *FAULTS)]
    runs = sweep.table("points", ["point", "status", *names])
    troubled = runs["status"] != "ok"
    for name in names:
        key = name.rpartition(".")[2]
        troubled |= ~runs[name].isin(["completed", ""]) if key == "status" else runs[name] == FAULTS[key]
    return troubled.groupby(runs["point"]).any().reindex(points.index)


def crosses(ax: Axes, x: Any, y: Any) -> dict[str, Any]:
    """Marks points that are in trouble, and gives their entry in the legend."""
    return {"(no answer)": ax.scatter(x, y, marker="x", s=70, color="firebrick", zorder=4)} if len(x) else {}


def point_means(sweep: Sweep, numbers: list[str], where: Where, others: Sequence[str] = ()) -> pd.DataFrame:
    """One row for each point that `where` selects."""
    runs = sweep.table("points", ["point", "label", *sweep.dimensions, *numbers, *others, *(where or {})])
    # A case that does not set a path has no value for it, but the run may report the scenario's own.
    stored = sweep.columns("points").index
    for column in runs.select_dtypes(float):
        if f"result.{column}" in stored:
            runs[column] = runs[column].fillna(sweep.table("points", [f"result.{column}"]).iloc[:, 0])
    for column, value in (where or {}).items():
        if not (runs[column] == value).any():
            raise unknown(f"No point has {column} at", value, runs[column].unique())
        runs = runs[runs[column] == value]
    for column in numbers:
        if not pd.api.types.is_numeric_dtype(runs[column]):
            raise InputError(f"The column '{column}' holds text, and this plot needs numbers.")
    means = runs.groupby("point").agg({name: "mean" if name in numbers else "first" for name in runs.columns[1:]})
    if means[numbers].dropna().empty:
        raise InputError(f"No point has {' and '.join(numbers)}. The column 'reason' says why a run has no results.")
    return means


def half_widths(sweep: Sweep, result: str, points: pd.Index) -> pd.Series | None:
    intervals = sweep.table("intervals", ["point", "result", "half_width"])
    own = intervals[intervals["result"] == result]
    return None if own.empty else own.set_index("point")["half_width"].reindex(points).fillna(0)


def prediction_ends(sweep: Sweep, result: str, points: pd.Index) -> pd.DataFrame | None:
    """The low and the high end of a job's result's 80% prediction interval at each point, if it has one."""
    ends = [re.sub(r'^jobs\.("[^"]*"|[^.]*)', rf"\g<0>.interval.{end}", result) for end in ("low", "high")]
    if ends[0] == result or ends[0] not in sweep.columns("points").index:
        return None
    return sweep.table("points", ["point", *ends]).groupby("point").mean().reindex(points)


def axis_title(sweep: Sweep, column: str) -> str:
    units = sweep.columns("points")["units"][column]
    return literal(column if units == "1" else f"{column} ({units})")


def independent_of(column: str, points: pd.DataFrame, dimensions: list[str]) -> list[str]:
    """The dimensions that vary, and along which this column does not."""
    def moves_it(dimension: str) -> bool:
        rest = [points[other] for other in dimensions if other != dimension]
        return bool(points[column].groupby(rest or np.zeros(len(points)), dropna=False).nunique().max() > 1)

    return [each for each in dimensions if points[each].nunique(dropna=False) > 1 and not moves_it(each)]


def scaling_curve(sweep: Sweep, x: str, y: str, *, by: Sequence[str] | None = None, where: Where = None,
                  ideal: bool = False, ax: Axes | None = None) -> Axes:
    """The result `y` against `x`, with 95% confidence intervals, and a line for each value of the columns `by`.

    These default to the sweep's other dimensions. `ideal` adds growth in proportion to `x` from each line's start.
    A band shows the 80% prediction interval.
    """
    by = [by] if isinstance(by, str) else by
    points = point_means(sweep, [x, y], where, by or ()).dropna(subset=x).sort_values(x)
    by = independent_of(x, points, sweep.dimensions) if by is None else by
    names = [", ".join(worded(row[each]) if each == "case" else f"{each.split('.')[-1]}={worded(row[each])}"
                       for each in by) for row in points.to_dict("records")]
    if points.assign(line=names).duplicated(["line", x]).any():
        raise InputError(f"Several points of one line have the same {x}. Part them with `by`, or pick with `where`.")

    ax = axes_or_new(ax)
    lines, marks = {}, {}
    for (name, line), fresh in zip(points.groupby(np.array(names), sort=False), unused_colours(ax)):
        lines[name or y] = ax.errorbar(line[x], line[y], half_widths(sweep, y, line.index), color=fresh, marker="o",
                                       capsize=3)
        if (ends := prediction_ends(sweep, y, line.index)) is not None:
            ax.fill_between(line[x], *ends.T.to_numpy(), color=fresh, alpha=0.15, linewidth=0)
        if ideal and line[y].notna().any():
            first = line.dropna(subset=y).iloc[0]
            ax.plot(line[x], line[x] * first[y] / first[x], color=fresh, linestyle=":")
    if ideal:
        marks["ideal"] = ax.plot([], [], color="0.3", linestyle=":")[0]
    if prediction_ends(sweep, y, points.index) is not None:
        marks["80% interval"] = Patch(color="0.3", alpha=0.15, linewidth=0)
    marked = points[in_trouble(sweep, points)].dropna(subset=y)
    marks.update(crosses(ax, marked[x], marked[y]))
    line_legend(ax, lines, marks)
    ax.get_legend().set_visible(len(ax.get_legend().get_texts()) > 1)
    log_scale(ax, "x")
    if ideal and ax.get_xscale() == "log":
        log_scale(ax, "y")
    if points[x].nunique() <= 12:
        ax.set_xticks(points[x].unique(), [worded(value) for value in points[x].unique()])
    ax.set(xlabel=axis_title(sweep, x), ylabel=axis_title(sweep, y))
    ax.grid(alpha=0.3)
    return ax


def sweep_heat_map(sweep: Sweep, x: str, y: str, result: str, *, where: Where = None, ax: Axes | None = None) -> Axes:
    """A result over two swept columns. `where` fixes any others.

    A point without the result is left blank, and one in trouble is crossed out.
    """
    points = point_means(sweep, [result], where, [x, y])
    if points.duplicated([x, y]).any():
        free = [each for each in sweep.dimensions if each not in (x, y) and points[each].nunique() > 1]
        raise InputError(f"Several points share a cell. Fix {' and '.join(free) or 'the other columns'} with `where`.")
    columns, rows = pd.Index(points[x].unique()), pd.Index(points[y].unique())
    values = np.full((len(rows), len(columns)), np.nan)
    values[rows.get_indexer(points[y]), columns.get_indexer(points[x])] = points[result]

    ax = axes_or_new(ax)
    image = ax.imshow(values, origin="lower", aspect="auto", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label=axis_title(sweep, result))
    if max(values.shape) <= 12:
        for (row, column), value in np.ndenumerate(values):
            ax.text(column, row, "none" if np.isnan(value) else worded(value), ha="center", va="center",
                    color="white" if image.norm(value) < 0.5 else "black", fontsize="small")
    marked = points[in_trouble(sweep, points)]
    for column, row in zip(columns.get_indexer(marked[x]), rows.get_indexer(marked[y])):
        ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, hatch="x", color="firebrick", linewidth=0))
    name_ticks(ax.xaxis, [worded(value) for value in columns], most=12)
    name_ticks(ax.yaxis, [worded(value) for value in rows])
    ax.set(xlabel=axis_title(sweep, x), ylabel=axis_title(sweep, y))
    return ax


def cost_against_speed(sweep: Sweep, speed: str, cost: str = "cost.total", *, where: Where = None,
                       ax: Axes | None = None) -> Axes:
    """Each point's cost and speed. Those that no other beats on both are joined and named.

    Less `speed` is better if it is a time, and more otherwise.
    """
    points = point_means(sweep, [speed, cost], where).dropna(subset=[speed, cost])
    described = sweep.columns("points")
    troubled = in_trouble(sweep, points)
    marked, points = points[troubled], points[~troubled].copy()
    points["merit"] = -points[speed] if described["units"][speed] == "s" else points[speed]
    points = points.sort_values([cost, "merit"], ascending=[True, False])
    on_front = points["merit"] > points["merit"].cummax().shift(fill_value=-np.inf)
    best, beaten = points[on_front], points[~on_front]

    ax = axes_or_new(ax)
    ax.plot(best[speed], best[cost], color="0.6", zorder=1)
    marks = {label: ax.scatter(x, y, color=colour(index), zorder=3)
             for index, (label, x, y) in enumerate(zip(best["label"], best[speed], best[cost]))}
    if (ends := prediction_ends(sweep, speed, best.index)) is not None:
        marks["80% interval"] = ax.hlines(best[cost], *ends.T.to_numpy(), color="0.3", alpha=0.25, linewidth=5)
    if not beaten.empty:
        marks["(beaten on both)"] = ax.scatter(beaten[speed], beaten[cost], facecolors="none", edgecolors="0.5")
    legend(ax, {**marks, **crosses(ax, marked[speed], marked[cost])})
    title = axis_title(sweep, cost)
    if "cost.currency" in described.index and "cost" in cost and described["units"][cost] == "1":
        currencies = set(sweep.table("points", ["cost.currency"])["cost.currency"]) - {""}
        title = literal(f"{cost} ({', '.join(sorted(currencies))})")
    ax.set(xlabel=axis_title(sweep, speed), ylabel=title)
    log_scale(ax, "x")
    log_scale(ax, "y")
    ax.grid(alpha=0.3)
    return ax
