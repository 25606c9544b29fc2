"""Builds another commit of the project, to measure beside this one."""

import os
import subprocess
import sys
from pathlib import Path

from programs import ROOT, output_of


def build_of(commit: str) -> Path:
    """Its build folder, which is kept for the next time."""
    name = output_of("git", "-C", ROOT, "rev-parse", "--short", "--verify", f"{commit}^{{commit}}").strip()
    source = ROOT / f"build-{name}"
    source.mkdir(exist_ok=True)
    output_of("git", "-C", ROOT, "archive", "-o", source / "source.tar", name)
    output_of("tar", "-xf", source / "source.tar", "-C", source)
    build = source / "build"
    options = ["-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=24", "-DCLUSTERSIM_BENCH=ON"]
    output_of("cmake", "-S", source, "-B", build, "-G", "Ninja", *options)
    subprocess.run(["cmake", "--build", build, "--parallel", str(os.cpu_count()), "--target", "clustersim",
                    "bench_simulate"], stdout=sys.stderr, check=True)
    return build
