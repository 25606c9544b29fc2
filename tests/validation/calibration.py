"""The constants of a fit, and the calibration file that holds their values."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from fit_driver import Bounds
from tables import UsageError


def split_unit(value: Any) -> tuple[float, str]:
    """The number, and the text after it."""
    found = re.fullmatch(r"([-+]?[\d.]*\d(?:[eE][-+]?\d+)?)(.*)", str(value))
    if not found:
        raise UsageError(f"'{value}' is not a number with an optional unit")
    return float(found[1]), found[2]


@dataclass(frozen=True)
class Constant:
    paths: tuple[str, ...]  # the places that share its value
    unit: str
    low: float
    high: float
    prior: float
    spread: float  # the standard deviation of its prior, on its scale
    rows: Any  # a selector for the rows that it can touch

    @property
    def name(self) -> str:
        return self.paths[0]

    def number(self, value: Any) -> float:
        number, unit = split_unit(value)
        if unit.strip() != self.unit and (number != 0 or unit):
            raise UsageError(f"{self.name}: write '{value}' with {self.unit or 'no unit'}")
        return number

    def scaled(self, number: float) -> float:
        """A constant that cannot be zero moves by factors."""
        return math.log(number) if self.low > 0 else number

    def coordinate(self, number: float) -> float:
        return (self.scaled(min(max(number, self.low), self.high)) - self.scaled(self.prior)) / self.spread

    def text(self, coordinate: float) -> str:
        scaled = self.scaled(self.prior) + coordinate * self.spread
        number = math.exp(scaled) if self.low > 0 else max(self.low, round(scaled, 12))  # so that 0 is exactly 0
        digits = np.format_float_positional(number, precision=4, fractional=False, trim="-")
        return f"{digits} {self.unit}".strip()


def check_keys(place: str, entry: Any, required: set[str], optional: set[str]) -> None:
    if not isinstance(entry, dict) or not required <= set(entry) <= required | optional:
        raise UsageError(f"{place} needs {', '.join(sorted(required))}, and may have {', '.join(sorted(optional))}")


def read_constant(name: str, entry: Any, bounds: Bounds) -> Constant:
    check_keys(name, entry, {"prior"}, {"spread", "role", "rows", "also"})
    if name.count(".") < 2:
        raise UsageError(f"{name}: write a constant as KIND.ENTRY.KEY")
    kind, _, key = name.split(".", 2)
    paths = (name, *(f"{kind}.{other}.{key}" for other in entry.get("also", [])))
    bounds_name = f"{entry['role']}.{key.rpartition('.')[2]}" if "role" in entry else f"{kind}.{key}"
    if bounds_name not in bounds:
        raise UsageError(f"{name}: analysis/calibrate/bounds.cpp has no {bounds_name}")
    low, high, unit = bounds[bounds_name]
    constant = Constant(paths, unit, low, high, 0, 0, entry.get("rows", {}))
    prior, spread = constant.number(entry["prior"]), (constant.scaled(high) - constant.scaled(low)) / 4
    if "spread" in entry:
        spread = replace(constant, unit="" if low > 0 else unit).number(entry["spread"])
    if not (low <= prior <= high and spread > 0):
        raise UsageError(f"{name}: the prior must lie between {low:g} and {high:g}, and the spread must be above 0")
    return replace(constant, prior=prior, spread=spread)


def read_constants(path: Path, bounds: Bounds) -> tuple[list[Constant], dict[str, float], float]:
    """The constants, the weight of each figure that does not weigh 1, and the effective sample size."""
    try:
        document = yaml.safe_load(path.read_text(encoding="utf-8"))
    except yaml.YAMLError as error:
        raise UsageError(f"{path}: {error}") from error
    if isinstance(document, dict):
        document = {key: value for key, value in document.items() if not key.startswith("x-")}
    check_keys(str(path), document, {"constants"}, {"effective_sample_size", "weights"})
    constants = [read_constant(name, entry, bounds) for name, entry in document["constants"].items()]
    return constants, document.get("weights", {}), float(document.get("effective_sample_size", 32))


def scalars(node: yaml.Node, path: tuple[str, ...] = ()) -> Iterator[tuple[str, yaml.Node]]:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if key.value != "<<":
                yield from scalars(value, (*path, key.value))
                continue
            for merged in reversed(value.value) if isinstance(value, yaml.SequenceNode) else [value]:
                yield from scalars(merged, path)
    elif isinstance(node, yaml.SequenceNode):
        for index, value in enumerate(node.value):
            yield from scalars(value, (*path, str(index)))
    else:
        yield ".".join(path), node


class Calibration:
    """A calibration file as text, so that a change of values leaves the rest as it is."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = self.on_disk = path.read_text(encoding="utf-8")
        try:
            self.scalars = dict(scalars(yaml.compose(self.text)))  # type: ignore[no-untyped-call]
        except yaml.YAMLError as error:
            raise UsageError(f"{path}: {error}") from error

    def value(self, path: str) -> str:
        if not getattr(self.scalars.get(path), "value", ""):
            raise UsageError(f"{self.path} has no value at {path}; give it one to start from")
        return str(self.scalars[path].value)

    def with_values(self, values: Mapping[str, str]) -> str:
        edits = {}
        for path, new in values.items():
            old = self.value(path)
            start = self.text.rindex(old, 0, self.scalars[path].end_mark.index)  # inside any quotes, after any anchor
            edits[start] = (start + len(old), new)
        text = self.text
        for start, (end, new) in sorted(edits.items(), reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def write(self, text: str) -> None:
        if self.path.read_text(encoding="utf-8") != self.on_disk:
            raise UsageError(f"{self.path} was edited during the fit, so it is left as it is")
        draft = self.path.with_suffix(".tmp")
        draft.write_text(text, encoding="utf-8")
        draft.replace(self.path)
        self.on_disk = text
