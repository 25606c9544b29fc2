"""The record of each kind's error: a catalog entry that the program quotes, and its tables in docs/accuracy.md."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from accuracy import Comparison, by_columns, by_figure, headline, source_error, table_text
from left_out import regime_table, write_lines
from tables import RECORDS, ROOT, Kind, UsageError

PAGE = ROOT / "docs/accuracy.md"
README = ROOT / "README.md"
MEANINGS = {
    "collectives": {"large": "a collective's time from 64 MiB", "small": "a collective's time below 64 MiB"},
    "training": {"step_time": "a transformer's step time"},
    "serving": {"speed": "a service's speed", "ttft": "the time to first token"},
}
# How far an error may move before its record is stale.
HEADLINE_DRIFT, SOURCE_DRIFT, LEFT_OUT_DRIFT = 0.005, 0.03, 0.01

Record = dict[str, Any]


def read_record(name: str) -> Record:
    path = RECORDS / f"{name}.yaml"
    return dict(yaml.safe_load(path.read_text(encoding="utf-8"))) if path.exists() else {}


def errors_of(kind: Kind, comparisons: Sequence[Comparison], label: str) -> Record:
    """Each figure's error under the key `label`, in all and by source."""
    percents = headline(kind, comparisons)
    figures = {}
    for figure, own in by_figure(comparisons).items():
        sources = {
            source: {"rows": len(group), label: round(source_error(kind, group), 3)}
            for (source,), group in sorted(by_columns(own, ["source"]).items())
        }
        figures[figure] = {"rows": len(own), label: round(percents[figure] / 100, 3), "sources": sources}
    return figures


def merged(under: Record, over: Record) -> Record:
    return under | {key: merged(under.get(key, {}), value) if isinstance(value, dict) else value
                    for key, value in over.items()}


def staleness(record: Record, now: Record) -> Iterator[str]:
    """Why the record no longer describes a build whose fitted errors are `now`."""
    for figure, errors in now.items():
        kept = record["figures"][figure]
        if errors["rows"] != kept["rows"] or set(errors["sources"]) != set(kept["sources"]):
            yield f"{figure} has other rows: run fit.py --leave-out --record"
            continue
        if abs(errors["fitted"] - kept["fitted_when_left_out"]) > LEFT_OUT_DRIFT:
            yield f"{figure} has moved since sources were left out: run fit.py --leave-out --record"
        places = [(figure, errors, kept, HEADLINE_DRIFT)]
        places += [(f"{figure} of {name}", own, kept["sources"][name], SOURCE_DRIFT)
                   for name, own in errors["sources"].items()]
        for name, new, old, drift in places:
            if abs(new["fitted"] - old["fitted"]) > drift:
                yield f"{name} is {new['fitted']:.1%}, not {old['fitted']:.1%}: run measure.py --record"


def section(record: Record) -> str:
    """A column for each figure, and a line for all sources and then for each."""
    figures = record["figures"]
    names = sorted({name for errors in figures.values() for name in errors["sources"]})

    def cells(errors: Record | None, mark: str = "") -> list[str]:
        if not errors:
            return [""] * 3
        return [str(errors["rows"]), *(f"{mark}{errors[label]:.1%}{mark}" for label in ("fitted", "left_out"))]

    lines = [["Source", *(title for figure in figures for title in (f"`{figure}` rows", "Fitted", "Left out"))]]
    lines.append(["**All sources**", *(cell for errors in figures.values() for cell in cells(errors, "**"))])
    for name in names:
        lines.append([name, *(cell for errors in figures.values() for cell in cells(errors["sources"].get(name)))])
    return f"```sh\n{record['command']}\n```\n\n{table_text(lines, markdown=True)}"


def page_with(page: str, name: str, text: str) -> str:
    before, start, rest = page.partition(f"<!-- {name} -->\n")
    _, end, after = rest.partition("<!-- end -->")
    if not end:
        raise UsageError(f"the page needs a place for {name}, from <!-- {name} --> to <!-- end -->")
    return before + start + text + end + after


def write_regimes(kind: Kind, left_out: Sequence[Comparison]) -> None:
    write_lines(kind, left_out)
    README.write_text(page_with(README.read_text(encoding="utf-8"), "regimes", regime_table()), encoding="utf-8")


def write_record(
    kind: Kind, fitted: Sequence[Comparison], left_out: Sequence[Comparison] = (), command: str = ""
) -> None:
    """Without `left_out`, those figures stay as they are."""
    if kind.name == "other-workloads" and left_out:
        return write_regimes(kind, left_out)
    if kind.name not in MEANINGS:
        raise UsageError(f"only {', '.join(MEANINGS)} have a record")
    now = errors_of(kind, fitted, "fitted")
    if left_out:
        notes = {figure: {"meaning": meaning, "fitted_when_left_out": now[figure]["fitted"]}
                 for figure, meaning in MEANINGS[kind.name].items()}
        figures = merged(merged(notes, now), errors_of(kind, left_out, "left_out"))
        for errors in figures.values():
            errors["sources"] = errors.pop("sources")
        description = f"The error on published measurements of {kind.name}, as shares"
        record = {"description": description, "command": command, "figures": figures}
    else:
        record = read_record(kind.name)
        if not record or any("--leave-out" in reason for reason in staleness(record, now)):
            raise UsageError(f"the left-out figures are missing or stale: run fit.py {kind.name} --leave-out --record")
        record = merged(record, {"figures": now})
    text = page_with(PAGE.read_text(encoding="utf-8"), kind.name, section(record))
    dump = yaml.safe_dump(record, sort_keys=False, default_flow_style=None, width=120)
    (RECORDS / f"{kind.name}.yaml").write_text(f"# Written by tests/validation/record.py.\n{dump}", encoding="utf-8")
    PAGE.write_text(text, encoding="utf-8")
    if left_out:
        write_regimes(kind, left_out)
