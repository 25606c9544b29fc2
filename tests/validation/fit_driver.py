"""Calls the optimiser and reads the bounds of analysis/calibrate/, through the program that fit_driver.cpp describes.

A point has one coordinate for each constant: how many spreads it lies from its prior. A residual is the log of
predicted over measured, and NaN where the model refused or was not asked.
"""

from __future__ import annotations

import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tables import BUILD, UsageError

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Model = Callable[[Array, Mask], Array]  # the residuals at a point; only those in the mask are needed
Bounds = dict[str, tuple[float, float, str]]  # low, high and unit, by name

DRIVER = BUILD / "tests/fit_driver"
NOISE = 0.02  # errors well above this count by their size, and those below by their square


@dataclass(frozen=True)
class Objective:
    weights: Array  # of each residual
    low: Array
    high: Array

    def without(self, left_out: Mask) -> Objective:
        """The other residuals take over their weight."""
        weights = np.where(left_out, 0, self.weights)
        return replace(self, weights=weights * self.weights.sum() / (weights.sum() or 1))


@dataclass(frozen=True)
class Linearisation:
    point: Array
    residuals: Array
    slopes: Array  # by residual and constant; NaN where not known


def read_bounds() -> Bounds:
    lines = subprocess.check_output([DRIVER], text=True).splitlines()
    return {name: (float(low), float(high), "".join(unit)) for name, low, high, *unit in map(str.split, lines)}


def descend(
    model: Model, objective: Objective, line: Linearisation, steps: int,
    after_step: Callable[[Linearisation], None] = lambda line: None,
) -> tuple[Linearisation, Array]:
    """The best linearisation after at most `steps` runs of the model, and the point of its least loss."""
    with subprocess.Popen([DRIVER, str(steps)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:
        def send(*vectors: Array) -> None:
            print(*(" ".join(map(repr, each.tolist())) for each in vectors), sep="\n", file=driver.stdin, flush=True)

        send(np.array([NOISE]), objective.weights, objective.low, objective.high)
        send(line.point, line.residuals, *np.nan_to_num(line.slopes).T)
        assert driver.stdout
        for runs, word in enumerate(driver.stdout):
            vectors = [np.array(driver.stdout.readline().split(), float) for _ in range(3 + len(line.point))]
            point, best, residuals, *slopes = vectors
            line = Linearisation(best, residuals, np.where(np.isnan(line.slopes), np.nan, np.transpose(slopes)))
            if runs:
                after_step(line)
            if word == "done\n":
                return line, point
            send(model(point, objective.weights > 0))
    raise UsageError(f"{DRIVER} stopped with status {driver.returncode}")
