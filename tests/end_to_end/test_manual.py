"""The manual's commands run, its links lead somewhere, and it defines every figure."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WALKTHROUGHS = re.split(r"^## ", (ROOT / "docs/guide/walkthroughs.md").read_text(), flags=re.MULTILINE)[1:]
NAMED_BY_USERS = {"templates", "jobs", "node_groups", "groups"}


def code_in(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands_in(text):
    return "".join(code_in(text, "sh"))


@pytest.fixture
def shell(clustersim, tmp_path):
    """Runs a script in what looks like the top of a built source tree."""
    shutil.copytree(ROOT / "scenarios" / "examples", tmp_path / "scenarios" / "examples")
    (tmp_path / "build").mkdir()
    (tmp_path / "build" / "clustersim").symlink_to(clustersim.path)

    def run(script):
        assert "clustersim " in script
        environment = {**os.environ, "PATH": f"{tmp_path / 'build'}:{os.environ['PATH']}"}
        done = subprocess.run(["bash", "-euxo", "pipefail", "-c", script], cwd=tmp_path, env=environment,
                              stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=600)
        assert done.returncode == 0, done.stderr
        return done
    return run


def test_the_architects_walkthrough_decides_the_tender(shell, tmp_path):
    done = shell(commands_in(WALKTHROUGHS[0]))
    verdict = " ".join(done.stdout.split("Job 'moe'")[0].split())
    assert verdict.startswith("Buy gb200.") and "What would overturn it" in verdict
    assert re.search(r"Why not b200 it costs .* over the budget mi355 it draws .* the site has 2 MW", verdict)
    assert "Buy gb200." in (tmp_path / "tender.html").read_text()
    for warning in re.findall(r"^warning: .*", done.stderr, re.MULTILINE):
        assert re.search("fixed durations|one ECMP hashing|the site has 2 MW", warning)


@pytest.mark.parametrize("text", WALKTHROUGHS[1:], ids=lambda text: text.split("\n")[0])
def test_a_walkthrough_runs_without_a_warning(shell, text):
    assert "warning:" not in shell(commands_in(text)).stderr


def test_the_readme_and_the_pages_that_go_on_from_it(shell):
    demo = "clustersim run scenarios/examples/quickstart.yaml -o quickstart.h5\n"
    readme = re.sub(r"^\./dev .*\n", "", commands_in(PAGES[0].read_text()), flags=re.MULTILINE)
    pages = [(ROOT / "docs" / name).read_text() for name in ["commands.md", "guide/cost.md"]]
    shell(demo + readme + "".join(map(commands_in, pages)))


def test_every_command_in_the_manual_has_its_flags(clustersim):
    """Most need the reader's own files, or take long."""
    script = "".join(commands_in(page.read_text()) for page in PAGES).replace("\\\n", "")
    flags = {}
    for command, rest in re.findall(r"\bclustersim ([a-z]+)([^|#\n]*)", script):
        flags.setdefault(command, set()).update(re.findall(r" (--?[a-z][a-z-]*)", rest))
    assert len(flags) > 10
    for command, used in flags.items():
        assert used <= set(re.findall(r"--?[a-z][a-z-]*", clustersim(command, "--help").stdout)), command


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert broken == []


def test_the_examples_of_extensions_are_the_tested_ones():
    tested = (ROOT / "tests" / "analysis" / "extension_test.cpp").read_text()
    blocks = code_in((ROOT / "docs" / "architecture.md").read_text(), "cpp")
    assert blocks
    for block in blocks:
        assert " ".join(block.split()) in " ".join(tested.split())


def keys_in(value):
    if isinstance(value, list):
        return set().union(*map(keys_in, value))
    if not isinstance(value, dict):
        return set()
    inside = [list(item.values()) if key in NAMED_BY_USERS and isinstance(item, dict) else item
              for key, item in value.items()]
    return set(value) | keys_in(inside)


def test_every_key_of_a_summary_is_defined(clustersim):
    keys = set()
    for path in [*ROOT.glob("tests/formats/scenario-*.yaml"), *ROOT.glob("scenarios/examples/*.yaml")]:
        summary = clustersim.json("run", path, "--set", "simulation={warm_up: 0, until: 6 h}")
        summary["accuracy"] = [list(kind.values()) for kind in summary["accuracy"].values()]
        for job in summary["jobs"].values():
            job.get("evidence", {}).pop("features", None)  # docs/models/intervals.md has them
        keys |= keys_in(summary)
    assert {"mfu", "ttft_s", "skipped_rows", "left_out"} <= keys
    assert keys - set(re.findall(r"[`.](\w+)(?=[`.\[])", (ROOT / "docs" / "metrics.md").read_text())) == set()


def test_the_metrics_page_is_fresh(clustersim):
    written = (ROOT / "docs" / "metrics.md").read_text(encoding="utf-8")
    assert written == clustersim("schema", "--metrics").stdout, "run: clustersim schema --metrics > docs/metrics.md"
