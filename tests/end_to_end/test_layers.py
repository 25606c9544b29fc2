import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "files, complaint",
    [
        ({"cli/a.cpp": '"sim/a.h"', "analysis/files/hdf5/a.h": "<hdf5.h>", "cli/program.cpp": "<CLI/CLI.hpp>"}, ""),
        ({"sim/a.h": '"topology/a.h"'}, "sim/a.h: includes topology/a.h"),
        ({"sim/a.h": '"../cli/a.h"'}, "sim/a.h: includes ../cli/a.h"),
        ({"workloads/kinds/training/a.h": '"workloads/steps/storage/a.h"', "sim/network/a.h": '"sim/a.h"'}, ""),
        ({"workloads/job/a.h": '"workloads/steps/a.h"'}, "workloads/job/a.h: includes workloads/steps/a.h"),
        ({"workloads/steps/a.h": '"workloads/steps/storage/a.h"'}, "includes workloads/steps/storage/a.h"),
        ({"scenarios/keys/a.h": '"scenarios/load.h"'}, "scenarios/keys/a.h: includes scenarios/load.h"),
        ({"workloads/kinds/new/a.h": '"workloads/simulation/a.h"'}, ""),
        ({"workloads/kinds/a.h": '"workloads/kinds/new/a.h"'}, "includes workloads/kinds/new/a.h"),
        ({"sim/new/a.h": "<vector>"}, "'new' has no place in the order of sim/"),
        ({"cli/a.cpp": "<CLI/CLI.hpp>"}, "cli/a.cpp: sees CLI/CLI.hpp"),
        ({"cli/a.cpp": '"analysis/files/hdf5/a.h"', "analysis/files/hdf5/a.h": "<hdf5.h>"}, "cli/a.cpp: sees hdf5.h"),
    ],
)
def test_the_layering_check(root, tmp_path, files, complaint):
    for name, header in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#include {header}\n")
    done = subprocess.run([sys.executable, root / ".ci" / "layers.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == (1 if complaint else 0)
    assert complaint in done.stderr
