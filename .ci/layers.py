"""Checks that includes go only down the layers, and that each heavy library stays in its module."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["sim", "topology", "workloads", "scenarios", "analysis", "cli"]

# The start of a library's header names, and the start of the paths that may see it, even through another header.
CONFINED = {
    "boost/graph/": "topology/",
    "yaml-cpp/": "scenarios/text/",
    "hdf5": "analysis/files/hdf5/",
    "H5": "analysis/files/hdf5/",
    "CLI/": "cli/main.cpp",
}

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def read_includes(root: Path) -> dict[str, list[str]]:
    return {
        path.relative_to(root).as_posix(): INCLUDE.findall(path.read_text(encoding="utf-8"))
        for layer in LAYERS
        for path in sorted((root / layer).rglob("*"))
        if path.suffix in (".h", ".cpp")
    }


def reached_from(file: str, includes: dict[str, list[str]]) -> set[str]:
    reached: set[str] = set()
    pending = [file]
    while pending:
        new = set(includes.get(pending.pop(), [])) - reached
        reached |= new
        pending += new
    return reached


def violations(includes: dict[str, list[str]]) -> Iterator[str]:
    for file, headers in includes.items():
        layer = file.split("/")[0]
        forbidden = [*LAYERS[LAYERS.index(layer) + 1:], "tests", ".."]
        for header in headers:
            if header.split("/")[0] in forbidden:
                yield f"{file}: includes {header}, which is not in {layer}/ or a layer below it"
        for header in sorted(reached_from(file, includes)):
            for library, module in CONFINED.items():
                if header.startswith(library) and not file.startswith(module):
                    yield f"{file}: sees {header}, which must stay in {module}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(read_includes(Path.cwd()))) or 0)
