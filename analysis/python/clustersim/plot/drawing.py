"""The parts that plots share."""

import colorsys
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

# Ten strong colours, then their pale partners.
PALETTE = colormaps["tab20"].colors[::2] + colormaps["tab20"].colors[1::2]
TIME_UNITS = [("d", 86_400.0), ("h", 3_600.0), ("min", 60.0), ("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)]


def axes_or_new(ax: Axes | None, height: float = 4.5) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # it picks a backend, which only a new figure needs

    return pyplot.subplots(figsize=(9, height), layout="constrained")[1]


def colour(index: int) -> Any:
    """Beyond the palette, hue, lightness and saturation go round by irrational steps, so that none repeats."""
    if index < len(PALETTE):
        return PALETTE[index]
    hue, lightness, saturation = (index * step % 1 for step in (0.618034, 0.754878, 0.569840))
    return colorsys.hls_to_rgb(hue, 0.25 + 0.45 * lightness, 0.45 + 0.5 * saturation)


def unused_colours(ax: Axes) -> Iterator[Any]:
    """The colours that no line of the axes has yet, also from an earlier plot."""
    used = {to_hex(line.get_color()) for line in ax.lines} | {to_hex(patch.get_edgecolor()) for patch in ax.patches}
    for fresh in map(colour, itertools.count()):
        if to_hex(fresh) not in used:
            used.add(to_hex(fresh))
            yield fresh


def literal(name: object) -> str:
    """A name as Matplotlib must be given it: `$` would start a formula, and `_` hide it from a legend."""
    text = str(name).replace("$", r"\$")
    return " " + text if text.startswith("_") else text


def worded(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e10 else f"{value:.4g}"


def in_time_unit(time_s: float) -> str:
    unit, size = next((each for each in TIME_UNITS if time_s >= each[1]), TIME_UNITS[-1])
    return f"{time_s / size:.3g} {unit}"


def legend(ax: Axes, handles: Mapping[Any, Any]) -> None:
    """Names the first twenty handles beside the axes."""
    name_entries(ax, list(handles.items()))


def line_legend(ax: Axes, lines: Mapping[Any, Any], marks: Mapping[str, Any] | None = None) -> None:
    """The same, with the lines of earlier plots on the axes. `marks` explain what all the lines share."""
    earlier = getattr(ax.get_legend(), "clustersim_lines", [])
    every_line = [*earlier, *lines.items()]
    name_entries(ax, [*every_line, *(marks or {}).items()]).clustersim_lines = every_line


def name_entries(ax: Axes, entries: Sequence[tuple[Any, Any]]) -> Any:
    shown = entries[:len(PALETTE)]
    title = None if len(shown) == len(entries) else f"{len(shown)} of {len(entries)}"
    return ax.legend([handle for _, handle in shown], [literal(name) for name, _ in shown], loc="upper left",
                     bbox_to_anchor=(1.01, 1), frameon=False, fontsize="small", title=title)


def stacked_bars(ax: Axes, parts: Any) -> dict[str, Any]:
    """A bar for each row of a DataFrame, from the top, with a colour for each column that is not all 0."""
    lefts, rows = parts.cumsum(axis="columns") - parts, np.arange(len(parts))
    name_ticks(ax.yaxis, list(parts.index))
    ax.set_ylim(len(parts) - 0.4, -0.6)
    return {name: ax.barh(rows, parts[name], 0.6, lefts[name], color=colour(index))
            for index, name in enumerate(parts) if parts[name].any()}


def name_ticks(axis: Any, names: Sequence[object], most: int = 32, **style: Any) -> None:
    """Names the positions 0, 1, ..., or evenly spaced ones if there are too many to read."""
    step = max(1, math.ceil(len(names) / most))
    axis.set_ticks(np.arange(0, len(names), step), [literal(name) for name in names[::step]], **style)


def log_scale(ax: Axes, name: str) -> None:
    """Makes the axis "x" or "y" logarithmic, with plain numbers, if its data are positive and span enough."""
    axis = ax.xaxis if name == "x" else ax.yaxis
    low, high = axis.get_data_interval()
    if not 0 < 8 * low <= high:
        return
    ax.set(**{f"{name}scale": "log"})
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: worded(value)))
    axis.set_minor_locator(NullLocator())


def time_axis(ax: Axes, start_s: float, end_s: float, title: str = "Time") -> None:
    """Sets the x axis to this time. Its data stay in seconds, and its ticks are in a unit that suits."""
    unit, size = next((each for each in TIME_UNITS if end_s - start_s >= 3 * each[1]), TIME_UNITS[-1])

    class RoundInUnit(MaxNLocator):  # type: ignore[misc]
        def tick_values(self, vmin: float, vmax: float) -> Any:
            return super().tick_values(vmin / size, vmax / size) * size

    ax.xaxis.set_major_locator(RoundInUnit("auto", steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda time, _: f"{time / size:.10g}"))
    ax.set_xlabel(f"{title} ({unit})")
    if end_s > start_s:
        ax.set_xlim(start_s, end_s)
