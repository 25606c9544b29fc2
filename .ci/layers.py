"""Checks that includes go one way between folders, and that each heavy library stays in its module."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["sim", "topology", "workloads", "scenarios", "analysis", "cli"]

# What a folder holds, in order: each part includes only from those before it. "." is the folder's own files.
# "*" is any other sub-folder, in alphabetical order, so that a new kind of job needs no row here.
ORDER = {
    "": LAYERS,
    "sim": [".", "results", "network"],
    "topology": [".", "fabrics", "views"],
    "workloads": ["performance", "job", "steps", "operations", "sizing", "simulation", "kinds"],
    "workloads/performance": ["kernels", "models", "collectives"],
    "workloads/steps": [".", "storage"],
    "workloads/operations": ["scheduling", "failures", "site", "."],
    "workloads/kinds": [".", "*"],
    "workloads/kinds/training": [".", "search"],
    "workloads/kinds/serving": [".", "search"],
    "scenarios": ["text", "language", "importers", "keys", "."],
    "scenarios/importers": [".", "job_logs"],
    "scenarios/text": [".", "pack_catalog"],
    "analysis": ["trust", "results", "verdict", "files", "studies", "sweep", "calibrate", "import", "report"],
    "analysis/files": [".", "hdf5", "export"],
    "cli": ["terminal", "summary", "commands", ".", "package", "python"],
    "cli/package": [".", "clustersim"],
}

# The start of a library's header names, and the start of the paths that may see it, even through another header.
CONFINED = {
    "boost/graph/": "topology/",
    "yaml-cpp/": "scenarios/text/",
    "hdf5": "analysis/files/hdf5/",
    "H5": "analysis/files/hdf5/",
    "CLI/": "cli/program.cpp",
    "pybind11/": "cli/python/",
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


def rank(path: str) -> list[tuple[int, str]]:
    """Where a file stands in each folder above it. Raises LookupError for a part that ORDER does not list."""
    folders = path.split("/")[:-1]
    ranks = []
    for depth, part in enumerate([*folders, "."]):
        parent = "/".join(folders[:depth])
        order = ORDER.get(parent, ["."])
        if part not in order and "*" not in order:
            raise LookupError(f"{path}: '{part}' has no place in the order of {parent}/. See ORDER in .ci/layers.py")
        ranks.append((order.index(part if part in order else "*"), part))
    return ranks


def violations(includes: dict[str, list[str]]) -> Iterator[str]:
    for file, headers in includes.items():
        try:
            own = rank(file)
            for header in headers:
                top = header.split("/")[0]
                if top in ("tests", "..") or (top in LAYERS and rank(header) > own):
                    yield f"{file}: includes {header}, which comes after it in the order of folders"
        except LookupError as error:
            yield str(error)
        for header in sorted(reached_from(file, includes)):
            for library, module in CONFINED.items():
                if header.startswith(library) and not file.startswith(module):
                    yield f"{file}: sees {header}, which must stay in {module}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(read_includes(Path.cwd()))) or 0)
