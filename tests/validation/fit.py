#!/usr/bin/python3
"""Fits the constants in constants/KIND.yaml, and rewrites their values in the catalog's calibration."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from accuracy import Comparison, error_tables, headline_text, table_text
from calibration import Calibration, Constant, read_constants
from fit_driver import Linearisation, Mask, Objective, descend, read_bounds
from fitting import Fit, SlopeStore
from record import write_record
from runner import common_arguments, count, run_command, runner_for
from tables import HERE, ROOT, Row, UsageError, load_kind, matches, read_rows, sample


def parse_arguments() -> argparse.Namespace:
    parser = common_arguments(__doc__)
    add = parser.add_argument
    add("--constants", type=Path, metavar="FILE", help="default: tests/validation/constants/KIND.yaml")
    add("--calibration", type=Path, metavar="FILE", help="default: scenarios/catalog/calibration/KIND.yaml")
    add("--only", action="append", metavar="PATTERN", help="fit only the constants whose path contains this glob")
    add("--iterations", type=int, default=4, metavar="N", help="trial steps in a round (default: 4)")
    add("--rounds", type=count, default=1, metavar="N", help="each further round measures the slopes again")
    add("--refresh", nargs="?", const="*", metavar="PATTERN", help="measure stored slopes again, except the zeros")
    add("--relearn", nargs="?", const="*", metavar="PATTERN", help="measure stored slopes again, zeros too")
    add("--plan", action="store_true", help="say how many runs the slopes need, and stop")
    add("--leave-out", nargs="?", const="*", metavar="SOURCES", help="score each source on a fit without it")
    add("--corrections", type=int, default=0, metavar="N", help="real steps in each fit of --leave-out (default: 0)")
    add("--record", action="store_true", help="with --leave-out: rewrite the errors in the catalog and the manual")
    arguments = parser.parse_args()
    if arguments.record and (arguments.leave_out != "*" or arguments.constants or arguments.calibration):
        parser.error("--record needs --leave-out of every source, and the project's own constants")
    if arguments.leave_out and arguments.only:
        parser.error("--leave-out refits every constant, so it cannot take --only")
    return arguments


def named(constants: list[Constant], patterns: list[str]) -> Mask:
    chosen = np.array([any(fnmatchcase(each.name, f"*{pattern}*") for pattern in patterns) for each in constants])
    if not chosen.any():
        raise UsageError(f"no constant matches {' or '.join(patterns)}")
    return chosen


def progress(fit: Fit, text: str) -> None:
    print(f"[{fit.runner.rows_run} runs] {text}", file=sys.stderr, flush=True)


def linearise(fit: Fit, line: Linearisation, store: SlopeStore) -> Linearisation:
    progress(fit, f"measuring {np.isnan(line.slopes).sum()} of {fit.reach.sum()} slopes")
    try:
        fit.measure_slopes(line)
    finally:
        store.save(line)
    return line


def fitted_comparisons(fit: Fit, objective: Objective, line: Linearisation) -> list[Comparison]:
    return fit.compare(line.point, fit.rows_of(objective.weights > 0))


def improve(fit: Fit, objective: Objective, line: Linearisation, store: SlopeStore, iterations: int) -> Linearisation:
    """The calibration is rewritten after each step, so that an interrupted fit keeps what it has gained."""
    def keep(line: Linearisation) -> None:
        fit.calibration.write(fit.calibration_text(line.point))
        store.save(line)
        progress(fit, headline_text(fit.runner.kind, fitted_comparisons(fit, objective, line)))

    return descend(fit.residuals, objective, line, iterations, keep)[0]


def constants_table(fit: Fit, objective: Objective, line: Linearisation, markdown: bool) -> str:
    lines = [["constant", "prior", "was", "now", "rows", "note"]]
    for column, constant in enumerate(fit.constants):
        place, touched = line.point[column], np.count_nonzero(np.nan_to_num(line.slopes[:, column]))
        margin = min(place - objective.low[column], objective.high[column] - place)
        note = "no effect" if not touched else "at a bound" if margin < 0.004 else ""
        values = map(constant.text, (0, fit.start[column], place))
        lines.append([constant.name, *values, str(touched), note])
    return table_text(lines, markdown)


def leave_out(
    fit: Fit, objective: Objective, line: Linearisation, rows: list[Row], corrections: int
) -> list[Comparison]:
    """Each of `rows`, really run with the constants that the other sources choose."""
    comparisons = []
    for source in sorted({row["source"] for row in rows}):
        left_out = np.array([row["source"] == source for row, _ in fit.figures])
        # The linear minimum, not the best point so far: the left-out rows helped to choose where the descent starts.
        _, point = descend(fit.residuals, objective.without(left_out), line, corrections)
        own = fit.compare(point, [row for row in rows if row["source"] == source])
        progress(fit, f"without {source}: {headline_text(fit.runner.kind, own)}")
        comparisons += own
    return comparisons


def main() -> None:
    arguments = parse_arguments()
    kind = load_kind(arguments.kind)
    rows = read_rows(kind)
    constants_file = arguments.constants or HERE / f"constants/{kind.name}.yaml"
    constants, weights, sample_size = read_constants(constants_file, read_bounds())
    constants = [each for each, chosen in zip(constants, named(constants, arguments.only or ["*"])) if chosen]
    for each in constants:
        if not any(matches(row, each.rows) for row in rows):
            raise UsageError(f"{each.name}: no row matches {each.rows}")
    held_out = [row for row in rows if fnmatchcase(row["source"], arguments.leave_out or "*")]
    if not held_out:
        raise UsageError(f"no source matches {arguments.leave_out}")
    calibration = Calibration(arguments.calibration or ROOT / f"scenarios/catalog/calibration/{kind.name}.yaml")
    fit = Fit(runner_for(kind, arguments), sample(rows, arguments.sample), constants, calibration)
    objective = fit.objective(weights, sample_size)

    store = SlopeStore(arguments.cache / f"{kind.name}-slopes.json", fit)
    slopes = store.load()
    if arguments.refresh:
        slopes[(slopes != 0) & named(constants, [arguments.refresh])] = np.nan
    if arguments.relearn:
        slopes[fit.reach & named(constants, [arguments.relearn])] = np.nan
    if arguments.plan:
        runs = [len(fit.rows_of(column)) for column in np.isnan(slopes).T]
        lines = [["constant", "runs"], *([each.name, str(number)] for each, number in zip(constants, runs))]
        print(table_text(lines, arguments.markdown))
        print(f"{sum(runs)} runs for the slopes, and {len(fit.rows_of(objective.weights > 0))} for each step")
        return

    line = Linearisation(fit.start, fit.residuals(fit.start, objective.weights > 0), slopes)
    before = fitted_comparisons(fit, objective, line)
    if all(each.prediction.refusal for each in before):
        raise UsageError(f"every row is refused: {before[0].prediction.refusal}")
    progress(fit, headline_text(kind, before))
    line = linearise(fit, line, store)

    if arguments.leave_out:
        comparisons = leave_out(fit, objective, line, held_out, arguments.corrections)
        print(error_tables(comparisons, ["source"], arguments.markdown))
        print(f"Each source left out of a linearised refit on {len(fit.rows)} rows less its own, "
              f"with {arguments.corrections} real corrections: {headline_text(kind, comparisons)}")
        if arguments.record:
            options = {"--sample": arguments.sample, "--corrections": arguments.corrections}
            command = f"tests/validation/fit.py {kind.name} --leave-out --record"
            command += "".join(f" {option} {value}" for option, value in options.items() if value)
            write_record(kind, fit.compare(fit.start, rows), comparisons, command)
        return

    line = improve(fit, objective, line, store, arguments.iterations)
    for _ in range(arguments.rounds - 1):
        line = linearise(fit, replace(line, slopes=np.where(line.slopes == 0, 0, np.nan)), store)
        line = improve(fit, objective, line, store, arguments.iterations)
    print(constants_table(fit, objective, line, arguments.markdown))
    print(f"Fitted, on {len(fit.rows_of(objective.weights > 0))} of {len(rows)} rows: "
          f"{headline_text(kind, fitted_comparisons(fit, objective, line))}")


if __name__ == "__main__":
    run_command(main)
