"""The fit and the scores, on a synthetic model whose constants are known."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from accuracy import compare, headline
from calibration import Calibration, read_constant, read_constants, split_unit
from fit import improve, leave_out, linearise
from fit_driver import Linearisation, Objective, descend, read_bounds
from fitting import Fit, SlopeStore
from runner import Runner
from tables import HERE, ROOT, Kind, Prediction, Row, UsageError, matches, sample

CALIBRATION = """\
# Links.
link:
  fast: {latency: 10 us, efficiency: 0.95}  # two to a line
  slow:
    latency: "10 us"
    efficiency: 0.95
    lanes: 4
"""
CONSTANTS = """\
constants:
  link.fast.latency: {prior: 10 us, rows: {link: fast}}
  link.fast.efficiency: {prior: 0.95, rows: {link: fast}}
  link.slow.latency: {prior: 10 us, role: linear, rows: {link: slow}}
  link.slow.efficiency: {prior: 0.95}
"""
BOUNDS = {"link.latency": (0.5, 50.0, "us"), "linear.latency": (0.0, 50.0, "us"), "link.efficiency": (0.4, 1.0, "")}
SAMPLE_SIZE = 16000  # so large that the priors hardly count


def time_us(size: float, latency: float, efficiency: float) -> float:
    return latency + size / efficiency


def predict(program: Path, rows: Sequence[Row], calibration: str) -> list[Prediction]:
    links = yaml.safe_load(Path(calibration).read_text())["link"]
    constants = {name: (split_unit(link["latency"])[0], link["efficiency"]) for name, link in links.items()}
    return [Prediction({"time": time_us(row["size"], *constants[row["link"]])}) for row in rows]


LINKS = Kind("links", lambda row: {"time": row["time"]}, predict)


def source(name: str, link: str, latency: float, efficiency: float) -> list[Row]:
    return [
        {"id": f"{name}{size}", "source": name, "link": link, "size": size, "time": time_us(size, latency, efficiency)}
        for size in (2**power for power in range(12))
    ]


def fitted(folder: Path, rows: list[Row]) -> tuple[Fit, Linearisation]:
    (folder / "constants.yaml").write_text(CONSTANTS)
    (folder / "links.yaml").write_text(CALIBRATION)
    runner = Runner(LINKS, Path(sys.executable), jobs=2, cache=folder)
    fit = Fit(runner, rows, read_constants(folder / "constants.yaml", BOUNDS)[0], Calibration(folder / "links.yaml"))
    store, objective = SlopeStore(folder / "slopes.json", fit), fit.objective({}, SAMPLE_SIZE)
    line = Linearisation(fit.start, fit.residuals(fit.start, objective.weights > 0), store.load())
    return fit, improve(fit, objective, linearise(fit, line, store), store, iterations=12)


def written(folder: Path, path: str) -> float:
    return split_unit(Calibration(folder / "links.yaml").value(path))[0]


def test_known_constants_are_recovered_despite_an_outlier(tmp_path: Path) -> None:
    rows = source("a", "fast", 2, 0.8) + source("b", "fast", 2, 0.8) + source("c", "slow", 25, 0.6)
    rows[5]["time"] *= 3
    fitted(tmp_path, rows)
    truth = {"fast.latency": 2, "fast.efficiency": 0.8, "slow.latency": 25, "slow.efficiency": 0.6}
    assert {path: written(tmp_path, f"link.{path}") for path in truth} == pytest.approx(truth, rel=0.02)


def test_a_constant_stops_at_its_bound(tmp_path: Path) -> None:
    fitted(tmp_path, source("a", "fast", 2, 3.0) + source("c", "slow", 25, 0.6))
    assert written(tmp_path, "link.fast.efficiency") == 1


def test_sources_count_equally_however_many_rows_they_have(tmp_path: Path) -> None:
    rows = source("a", "fast", 10, 0.5) + source("b", "fast", 10, 0.8)[-2:] + source("c", "fast", 10, 0.8)[-2:]
    fitted(tmp_path, rows)
    assert written(tmp_path, "link.fast.efficiency") == pytest.approx(0.8, rel=0.03)


@pytest.mark.parametrize("corrections", [0, 2])
def test_a_left_out_source_has_no_say_in_its_constants(tmp_path: Path, corrections: int) -> None:
    rows = source("a", "fast", 2, 0.8) + source("b", "fast", 2, 0.8) + source("c", "slow", 25, 0.6)
    fit, line = fitted(tmp_path, rows)
    for each in leave_out(fit, fit.objective({}, SAMPLE_SIZE), line, rows, corrections):
        from_priors = time_us(each.row["size"], 10, 0.95)
        assert each.predicted == pytest.approx(from_priors if each.row["source"] == "c" else each.measured, rel=0.02)


def test_only_reachable_rows_are_probed_and_runs_and_slopes_are_kept(tmp_path: Path) -> None:
    rows = source("a", "fast", 10, 0.95) + source("c", "slow", 10, 0.95)
    first, line = fitted(tmp_path, rows)
    assert first.runner.rows_run == 24 + 3 * 12 + 24
    assert not line.slopes[:12, 3].any()
    assert fitted(tmp_path, rows)[0].runner.rows_run == 0


def test_small_errors_give_the_gaussian_posterior_and_a_refused_row_has_no_say() -> None:
    # A measurement of 1 with the prior's own variance: a slope of 0.0002 over a noise of 0.02, weighted 10,000 times.
    objective = Objective(np.full(2, 1e4), low=np.array([-9.0]), high=np.array([9.0]))
    line = Linearisation(np.zeros(1), np.array([-2e-4, np.nan]), np.full((2, 1), 2e-4))
    best, minimum = descend(lambda point, _: line.residuals + 2e-4 * point, objective, line, steps=3)
    assert [*best.point, *minimum] == pytest.approx([0.5, 0.5], abs=1e-4)


@pytest.mark.parametrize("name", sorted(path.name for path in (HERE / "constants").glob("*.yaml")))
def test_the_built_in_constants_lie_within_their_bounds(name: str) -> None:
    calibration = Calibration(ROOT / "scenarios/catalog/calibration" / name)
    for each in read_constants(HERE / "constants" / name, read_bounds())[0]:
        assert all(each.low <= each.number(calibration.value(path)) <= each.high for path in each.paths), each.name


def test_rewriting_changes_only_the_values(tmp_path: Path) -> None:
    (tmp_path / "links.yaml").write_text(CALIBRATION)
    text = Calibration(tmp_path / "links.yaml").with_values({"link.fast.efficiency": "1", "link.slow.latency": "2 us"})
    assert text == CALIBRATION.replace("0.95}", "1}").replace('"10 us"', '"2 us"')


@pytest.mark.parametrize("entry", [
    "{prior: 1 ms}", "{prior: 60 us}", "{prior: 2 us, row: {}}", "{prior: 2 us, role: x}", "{prior: 2 us, spread: 0}",
    "{prior: 2 us, spread: 1 us}",
])
def test_a_wrong_constant_is_refused(entry: str) -> None:
    with pytest.raises(UsageError, match="latency"):
        read_constant("link.fast.latency", yaml.safe_load(entry), BOUNDS)


def test_selectors_and_samples() -> None:
    row = {"gpu": "h100-sxm", "nodes": 4, "fabric": None}
    assert matches(row, {"gpu": ["a100*", "h100*"], "nodes": {"min": 2}, "fabric": None})
    assert matches(row, [{"nodes": 1}, {"gpu": {"not": "b200"}}])
    assert not matches(row, [{"nodes": {"max": 3}}, {"fabric": "*"}, {"fabric": {"min": 0}}])
    rows = source("a", "fast", 1, 1) + source("b", "fast", 1, 1)[:2]
    assert [row["source"] for row in sample(rows, 3)] == list("aaabb")


def test_the_headline_averages_sources_and_counts_a_refusal_as_100_percent() -> None:
    rows = [{"id": index, "source": name, "time": 10.0 + index} for index, name in enumerate("aaaaab")]
    times = [Prediction({"time": time}) for time in (15, 11, 6, 13, 14)]
    comparisons = compare(LINKS, rows, [*times, Prediction(refusal="no")])
    assert headline(replace(LINKS, same_work=("source",)), comparisons) == pytest.approx(
        {"time": (20 + 100) / 2, "regret": 20, "refused": 100 / 6, "false_no_fit": 0}
    )
    assert headline(replace(LINKS, by_median=("time",)), comparisons)["time"] == pytest.approx((0 + 100) / 2)
