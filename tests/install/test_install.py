"""What `cmake --install` and `cpack` deliver, used from outside the checkout."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("CLUSTERSIM", HERE.parents[1] / "build" / "clustersim")).resolve().parent

# One node. While `first` holds it, the other two come to wait.
QUEUE = """
cluster: {nodes: {compute: {server: dgx-h100, count: 1}}}
scheduler: {policy: widest-first}
jobs:
  first: {kind: fixed, gpus: 8, duration: 10 s}
  narrow: {kind: fixed, gpus: 1, duration: 100 s, submit: 1 s}
  wide: {kind: fixed, gpus: 8, duration: 5 s, submit: 2 s}
"""

BURN_IN = """
cluster: {nodes: {compute: {server: dgx-h100, count: 2}}}
jobs:
  burn: {kind: burn-in, duration: 10 s, placement: {policy: POLICY}}
  pinned: {kind: fixed, gpus: 8, duration: 1 s, placement: {node_ids: [1]}}
"""

LINE = """
cluster:
  nodes: {all: {server: {gpu: h100-sxm, gpus: 1, interconnect: pcie, nics: {count: 1, rate: 400 Gb/s}}, count: 4}}
  fabric: {kind: line, nodes_per_leaf: 2}
simulation: {calibration: none, memory_check: warn}
jobs:
  exchange: {kind: collective, op: all-to-all, size: 100 GB, gpus: 4}
"""

# Two requests at once, and two replicas that each serve one at a time.
SERVICE = """
cluster: {nodes: {compute: {server: dgx-h100, count: 1}}}
simulation: {calibration: none}
jobs:
  chat: {kind: serving, model: llama-3.1-8b, replicas: 2, max_batch: 1, routing: ROUTING, batching: BATCHING,
         requests: {count: 2, arrival: {kind: at-once}, input_tokens: 100, output_tokens: 100}}
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def quick_start_gpus(prefix):
    example = prefix / "share/clustersim/examples/quickstart.yaml"
    return json.loads(run(prefix / "bin/clustersim", "run", example, "--json", cwd="/"))["cluster"]["gpus"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_the_installed_program_runs_its_example_from_any_folder(prefix):
    assert quick_start_gpus(prefix) == 36 * 8


def test_the_man_page_is_valid_and_has_the_options(prefix):
    done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/clustersim.1"],
                          capture_output=True, text=True, check=True)
    assert done.stderr == ""
    assert "--set PATH=VALUE" in done.stdout and "--shard" in done.stdout


@pytest.mark.parametrize("words, offered", [("sw", ["sweep"]), ("run --se", ["--set", "--seed"]), ("run qu", [])])
def test_bash_completes_commands_and_options(prefix, words, offered):
    script = f"""source "$1/share/bash-completion/completions/clustersim"
                 COMP_WORDS=(clustersim {words}) COMP_CWORD={len(words.split())}
                 _clustersim "$1/bin/clustersim"
                 echo "${{COMPREPLY[@]}}" """
    assert run("bash", "-c", script, "bash", prefix).split() == offered


def test_the_changelog_is_installed_with_the_manual(prefix):
    assert (prefix / "share/doc/clustersim/CHANGELOG.md").exists()


def test_two_headers_are_public_and_the_rest_is_what_they_reach(prefix):
    assert os.listdir(prefix / "include") == ["clustersim"]
    assert sorted(os.listdir(prefix / "include/clustersim")) == ["clustersim.h", "detail", "extend.h"]
    reached = run("c++", "-std=c++20", "-MM", "-I.", "-xc++", "clustersim/extend.h", cwd=prefix / "include")
    assert set(re.findall(r"clustersim/\S+", reached)) == {
        path.relative_to(prefix / "include").as_posix() for path in prefix.glob("include/**/*.h")}


@pytest.fixture(scope="module")
def consumer(prefix, tmp_path_factory):
    """Builds the outside project. The result runs a scenario in it, and returns the jobs' figures at the paths."""
    folder = tmp_path_factory.mktemp("consumer")
    source = shutil.copytree(HERE / "consumer", folder / "source")
    run("cmake", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)

    def figures(scenario, *paths):
        (folder / "scenario.yaml").write_text(scenario)
        return list(map(float, run(folder / "my_study", folder / "scenario.yaml", *paths).split()))
    figures.program = folder / "my_study"
    return figures


def test_an_outside_project_schedules_with_its_own_policy(consumer):
    assert consumer(QUEUE, "first.start_s", "narrow.start_s", "wide.start_s") == [0, 15, 10]


def test_an_outside_project_sweeps_its_own_policy(consumer, tmp_path):
    (tmp_path / "queue.yaml").write_text(QUEUE + "sweep: {grid: {scheduler.policy: [fifo, widest-first]}}")
    sweep = json.loads(run(consumer.program, "sweep", tmp_path / "queue.yaml", "--json"))
    assert [point["jobs.wide.start_s"] for point in sweep["points"]] == [110, 10]


@pytest.mark.parametrize("policy, start", [("pack", 0), ("last-node", 10)])
def test_an_outside_project_places_its_own_kind_of_job(consumer, policy, start):
    assert consumer(BURN_IN.replace("POLICY", policy), "burn.end_s", "pinned.start_s") == [10, start]


def test_an_outside_project_wires_its_own_fabric(consumer):
    # Two GPUs each send 25 GB to each of the two on the other side, over the one cable of 50 GB/s.
    assert consumer(LINE, "exchange.time_s") == pytest.approx([2])


def test_an_outside_project_routes_and_batches_requests(consumer):
    def end(routing, batching):
        return consumer(SERVICE.replace("ROUTING", routing).replace("BATCHING", batching), "chat.end_s")[0]

    side_by_side = end("round-robin", "continuous")
    assert end("busiest", "continuous") == pytest.approx(2 * side_by_side, rel=1e-4)
    assert end("round-robin", "after-5-s") == pytest.approx(5 + side_by_side, rel=1e-4)


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs Debian's tools")
def test_the_deb_holds_a_working_program_and_names_its_libraries(tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (deb,) = tmp_path.glob("clustersim_*.deb")
    assert "libyaml-cpp" in run("dpkg-deb", "--field", deb, "Depends")
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    assert quick_start_gpus(tmp_path / "root/usr") == 36 * 8
    assert "<clustersim/detail/" in (tmp_path / "root/usr/include/clustersim/extend.h").read_text()
