"""Fails when the error against a table grows past limits/KIND.yaml, or leaves its record behind."""

import os

import pytest
import yaml

from accuracy import compare, error_tables, headline
from left_out import coverage, lines_of, read_lines, regime_table, regimes, width
from record import PAGE, README, errors_of, page_with, read_record, section, staleness
from runner import Runner
from tables import BUILD, HERE, RECORDS, load_kind, read_rows


@pytest.mark.parametrize("name", sorted(path.stem for path in (HERE / "limits").glob("*.yaml")))
def test_error_is_within_its_limits(name: str) -> None:
    limits = yaml.safe_load((HERE / "limits" / f"{name}.yaml").read_text(encoding="utf-8"))
    kind = load_kind(name)
    rows = read_rows(kind)
    comparisons = compare(kind, rows, Runner(kind, BUILD / kind.program, os.cpu_count() or 1).predict(rows))
    figures = headline(kind, comparisons)
    assert limits and set(limits) <= set(figures), f"limits can be set on {', '.join(figures)}"
    past = {figure: figures[figure] for figure, limit in ({"refused": 0} | limits).items() if figures[figure] > limit}
    assert not past, error_tables(comparisons, ["source"], markdown=False)
    if record := read_record(name):
        assert not list(staleness(record, errors_of(kind, comparisons, "fitted")))
    if name not in ("memory", "kv-cache"):
        for table, lines in lines_of(kind, comparisons).items():
            check_intervals(name, table, lines)


def check_intervals(name, table, lines):
    """This build's intervals, each without the row's source, against the recorded left-out errors."""
    recorded = {(line["row"], line["figure"].split()[-1]): line for line in read_lines(table)}
    pairs = [(line, recorded[line["row"], line["figure"].split()[-1]]) for line in lines]
    for now, then in pairs:
        assert list(now) == list(then), f"the features have changed: run fit.py {name} --leave-out --record"
        assert all(now.get(key) == then.get(key) for key in ("family", "gpu", "gpus", "software", "across"))
    if name == table:
        main = [now | {"slowdown": then["slowdown"]} for now, then in pairs if not now["figure"].endswith("ttft")]
        assert 0.75 <= coverage(main) <= 0.88


@pytest.mark.parametrize("regime, widest", [("Collective", 0.6), ("Training step", 0.45), ("Serving speed", 0.75)])
def test_intervals_hold_with_each_source_left_out(regime: str, widest: float) -> None:
    lines = regimes()[f"**{regime}**"]
    assert 0.75 <= coverage(lines) <= 0.88
    assert width(lines) <= widest


def test_the_readme_shows_the_left_out_errors() -> None:
    page = README.read_text(encoding="utf-8")
    assert page == page_with(page, "regimes", regime_table())


@pytest.mark.parametrize("name", sorted(path.stem for path in RECORDS.glob("*.yaml")))
def test_the_manual_shows_the_record(name: str) -> None:
    assert (HERE / "limits" / f"{name}.yaml").exists(), "without limits, nothing checks the record"
    page = PAGE.read_text(encoding="utf-8")
    assert page == page_with(page, name, section(read_record(name)))


def test_a_record_is_stale_once_an_error_has_moved() -> None:
    def errors(fitted: float, rows: int = 4) -> dict[str, object]:
        return {"rows": rows, "fitted": fitted, "sources": {"lab": {"rows": rows, "fitted": fitted}}}

    record = {"figures": {"speed": errors(0.1) | {"fitted_when_left_out": 0.1}}}
    assert not list(staleness(record, {"speed": errors(0.103)}))
    assert list(staleness(record, {"speed": errors(0.092)})) == ["speed is 9.2%, not 10.0%: run measure.py --record"]
    for now in (errors(0.12), errors(0.1, rows=5)):
        assert "--leave-out" in next(staleness(record, {"speed": now}))
