"""Fails when the error against a table grows past limits/KIND.yaml, or leaves its record behind."""

import os

import pytest
import yaml

from accuracy import compare, error_tables, headline
from record import PAGE, RECORDS, errors_of, page_with, read_record, staleness
from runner import Runner
from tables import BUILD, HERE, load_kind, read_rows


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


@pytest.mark.parametrize("name", sorted(path.stem for path in RECORDS.glob("*.yaml")))
def test_the_manual_shows_the_record(name: str) -> None:
    assert (HERE / "limits" / f"{name}.yaml").exists(), "without limits, nothing checks the record"
    page = PAGE.read_text(encoding="utf-8")
    assert page == page_with(page, name, read_record(name))


def test_a_record_is_stale_once_an_error_has_moved() -> None:
    def errors(fitted: float, rows: int = 4) -> dict[str, object]:
        return {"rows": rows, "fitted": fitted, "sources": {"lab": {"rows": rows, "fitted": fitted}}}

    record = {"figures": {"speed": errors(0.1) | {"fitted_when_left_out": 0.1}}}
    assert not list(staleness(record, {"speed": errors(0.103)}))
    assert list(staleness(record, {"speed": errors(0.092)})) == ["speed is 9.2%, not 10.0%: run measure.py --record"]
    for now in (errors(0.12), errors(0.1, rows=5)):
        assert "--leave-out" in next(staleness(record, {"speed": now}))
