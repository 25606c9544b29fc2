"""Puts a kind's rows and constants to the optimiser."""

from __future__ import annotations

import json
import math
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from accuracy import Comparison, compare
from calibration import Calibration, Constant
from fit_driver import Array, Linearisation, Mask, Objective
from runner import Runner
from tables import Row, UsageError, matches

PROBE = 0.16  # a finite difference, in spreads: wide enough to step over the model's rounding
FAR = 0.5  # as a log error


class Fit:
    """There is one residual for each figure of each row."""

    def __init__(self, runner: Runner, rows: Sequence[Row], constants: Sequence[Constant], calibration: Calibration):
        self.runner, self.rows, self.constants, self.calibration = runner, rows, constants, calibration
        self.figures = [(row, figure) for row in rows for figure in runner.kind.measured(row)]
        self.names = [f"{row['id']} {figure}" for row, figure in self.figures]
        self.reach: Mask = np.array([[matches(row, each.rows) for each in constants] for row, _ in self.figures])
        self.start: Array = np.array([each.coordinate(each.number(calibration.value(each.name))) for each in constants])

    def objective(self, figure_weights: Mapping[str, float], sample_size: float) -> Objective:
        """Weighted as the headline is. Rows that no constant can touch weigh nothing, and are never run."""
        rows_in = Counter((figure, row["source"]) for row, figure in self.figures)
        sources_of = Counter(figure for figure, _ in rows_in)
        if unknown := set(figure_weights) - set(sources_of):
            raise UsageError(f"weights: {', '.join(sorted(unknown))} is not among {', '.join(sources_of)}")
        weights = np.array([
            figure_weights.get(figure, 1) / sources_of[figure] / rows_in[figure, row["source"]]
            for row, figure in self.figures
        ])
        low, high = np.transpose([(each.coordinate(each.low), each.coordinate(each.high)) for each in self.constants])
        return Objective(sample_size * weights / weights.sum() * self.reach.any(axis=1), low, high)

    def calibration_text(self, point: Array) -> str:
        values = {path: each.text(place) for each, place in zip(self.constants, point) for path in each.paths}
        return self.calibration.with_values(values)

    def compare(self, point: Array, rows: Sequence[Row]) -> list[Comparison]:
        with tempfile.NamedTemporaryFile("w", suffix=".yaml", encoding="utf-8") as trial:
            trial.write(self.calibration_text(point))
            trial.flush()
            return compare(self.runner.kind, rows, self.runner.predict(rows, trial.name))

    def rows_of(self, wanted: Mask) -> list[Row]:
        return list({row["id"]: row for (row, _), chosen in zip(self.figures, wanted) if chosen}.values())

    def residual(self, each: Comparison) -> float:
        """Where a source's error is its median, a row that is far off has no more say than one that is somewhat off."""
        error = math.log(each.predicted / each.measured)
        return FAR * math.tanh(error / FAR) if each.figure in self.runner.kind.by_median else error

    def residuals(self, point: Array, wanted: Mask) -> Array:
        found = {
            f"{each.row['id']} {each.figure}": self.residual(each)
            for each in self.compare(point, self.rows_of(wanted))
            if 0 < each.predicted < math.inf
        }
        return np.array([found.get(name, math.nan) for name in self.names])

    def measure_slopes(self, line: Linearisation) -> None:
        """Fills in the unknown ones. Each constant runs only the rows that lack its slope."""
        for column, constant in enumerate(self.constants):
            wanted = np.isnan(line.slopes[:, column]) & np.isfinite(line.residuals)
            beside = line.point.copy()
            low, high = constant.coordinate(constant.low), constant.coordinate(constant.high)
            step = math.copysign(min(PROBE, (high - low) / 2), (low + high) / 2 - beside[column])
            beside[column] += step
            line.slopes[wanted, column] = (self.residuals(beside, wanted) - line.residuals)[wanted] / step


class SlopeStore:
    """Slopes outlive a build: they cost most of a fit and change little, and every step is checked by a real run."""

    def __init__(self, path: Path, fit: Fit) -> None:
        self.path, self.fit = path, fit
        self.keys = [f"{' '.join(each.paths)}: {'log' if each.low > 0 else each.unit}" for each in fit.constants]
        self.stored: dict[str, dict[str, float]] = json.loads(path.read_text()) if path.exists() else {}

    def load(self) -> Array:
        columns = [[self.stored.get(key, {}).get(name, math.nan) for name in self.fit.names] for key in self.keys]
        return np.where(self.fit.reach, np.array(columns).T * [each.spread for each in self.fit.constants], 0.0)

    def save(self, line: Linearisation) -> None:
        for column, (key, constant) in enumerate(zip(self.keys, self.fit.constants)):
            slopes = line.slopes[:, column] / constant.spread
            known = np.flatnonzero(self.fit.reach[:, column] & np.isfinite(slopes))
            self.stored.setdefault(key, {}).update((self.fit.names[index], slopes[index]) for index in known)
        draft = self.path.with_suffix(".tmp")
        draft.write_text(json.dumps(self.stored))
        draft.replace(self.path)
