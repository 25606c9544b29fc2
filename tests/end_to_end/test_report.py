"""Reports, as headless Chromium shows them."""

import hashlib
import json
import os
import shutil

import h5py
import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

MIXED = """
name: mixed
simulation: {warm_up: 1 s}
cluster: {nodes: {compute: {server: dgx-h100, count: 4}}}
jobs:
  train: {kind: training, model: llama-3.1-8b, gpus: 16, parallel: {tensor: 4, pipeline: 2}, seq_len: 1024,
          global_batch: 8, steps: 20}
  chat:
    kind: serving
    model: llama-3.1-8b
    replicas: 1
    requests: {count: 300, arrival: {kind: poisson, rate: 50 /s}, input_tokens: 100, output_tokens: {uniform: [5, 20]}}
    slo: {ttft: 1 ms}
  small:
    kind: stream
    count: 30
    arrival: {kind: poisson, rate: 4 /s}
    mix: {one: {weight: 1, job: {kind: fixed, gpus: 8, duration: {exponential: 1 s}}}}
"""


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert chromium and driver, "These tests need chromium and chromedriver on PATH."
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1200,900"]:
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as chrome:
        yield chrome


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        self.size = path.stat().st_size
        browser.get(path.as_uri())
        self.check()

    def check(self):
        assert self.browser.get_log("browser") == []
        assert self.run("return performance.getEntriesByType('resource')") == []
        assert self.run("return [...document.querySelectorAll('.chart')].every((box) => box.firstChild)")
        for word in ("undefined", "NaN", "null", "[object"):
            assert word not in self.text

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    @property
    def text(self):
        return self.run("return document.querySelector('main').innerText")

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)", selector)

    def chart(self, title):
        return self.browser.find_element(By.XPATH, f'//figure[.//h3="{title}"]//div[@class="chart"]')

    def option(self, title):
        return self.run("""const {series, xAxis, dataZoom} = echarts.getInstanceByDom(arguments[0]).getOption();
                           return JSON.parse(JSON.stringify({series, xAxis, dataZoom}))""", self.chart(title))

    def choose_everything(self):
        """The last option of every menu."""
        for i in range(len(self.texts("select"))):
            self.run("""const menu = document.querySelectorAll('select')[arguments[0]];
                        if (menu) menu.selectedIndex = menu.length - 1;
                        menu?.dispatchEvent(new Event('change'))""", i)
        self.check()


@pytest.fixture
def report(clustersim, browser, tmp_path):
    def make(*arguments):
        clustersim("report", *arguments, "-o", "out.html")
        return Page(browser, tmp_path / "out.html")
    return make


def test_a_run_is_answered_first_and_charted_as_its_trace_says(clustersim, report, tmp_path):
    summary = clustersim.json("run", "-", "-o", "mixed.h5", input=MIXED)
    page = report("mixed.h5")
    assert page.texts("h2")[:3] == ["The answer", "The network", "Timeline"]
    assert "misses its service-level objective" in page.texts(".verdict h3")[1]
    train = summary["jobs"]["train"]
    step, low, high = (f"{each['step_time_s'] * 1000:.3g} ms" for each in (train, *train["interval"].values()))
    assert f"{step}Step time{low} to {high}" in page.texts(".tile")
    assert train["evidence"]["reasons"][0] in page.texts(".verdict")[0]
    assert "Step time" in page.texts('.tile[title="The mean over finished steps."]')[0]

    parts = page.option("train: one step")["series"][0]["data"]
    assert sum(part["value"] for part in parts) == pytest.approx(summary["jobs"]["train"]["step_time_s"])

    with h5py.File(tmp_path / "mixed.h5") as trace:
        held, computing = sum(trace["gpus/held_s"]), sum(trace["gpus/compute_s"])
    blocks = [item["block"] for series in page.option("Which job held each GPU")["series"] for item in series["data"]]
    assert sum(block["gpus"] * (block["end_s"] - block["start_s"]) for block in blocks) == pytest.approx(held)
    curve = page.option("Time for a whole request")
    time_within = {share: time * curve["xAxis"][0]["size"] for time, share in curve["series"][0]["data"]}
    latency = summary["jobs"]["chat"]["latency_s"]
    assert [time_within[share] for share in (50, 90, 99)] == pytest.approx([latency[p] for p in ("p50", "p90", "p99")])

    steps = page.option("GPU time as the run went")["series"][0]["data"]
    area = sum((later[0] - time) * percent for (time, percent), later in zip(steps, steps[1:]))
    assert area / 100 * 32 == pytest.approx(computing, rel=1e-4)

    cost = summary["cost"]
    assert sum(part["value"] for part in page.option("The purchase")["series"][0]["data"]) == pytest.approx(
        cost["capital"])
    ((_, bought), (life, owned)), (_, (_, rented)) = (
        line["data"] for line in page.option("Owning against renting")["series"])
    crossing_months = life * bought / (rented - (owned - bought))
    assert crossing_months * 365 * 86400 / 12 == pytest.approx(cost["break_even_s"])
    page.choose_everything()


def test_the_page_says_whose_traffic_why_slow_and_why_waiting(clustersim, report, tmp_path):
    failure = "failures: {restart: 0.1 s, events: [{at: 0.5 s, gpu: 0, repair: 1 s}]}"
    summary = clustersim.json("run", "-", "-o", "mixed.h5", input=MIXED + failure)
    page = report("mixed.h5")

    def first_bar(title):
        option = page.option(title)
        return sum(series["data"][0] for series in option["series"]) * option["xAxis"][0]["size"]

    def blocks(title):
        return [item["block"] for series in page.option(title)["series"] for item in series["data"]]

    assert first_bar("Why requests took as long as they did") == pytest.approx(
        summary["jobs"]["chat"]["latency_s"]["mean"])
    train = summary["jobs"]["train"]
    wait = max(summary["jobs"]["small"]["job_wait_s"]["mean"], train["wait_s"] + train["interruptions"]["requeued_s"])
    assert first_bar("Why jobs waited") == pytest.approx(1)
    assert f": {wait:.3g} s" in page.chart("Why jobs waited").text
    attempts = [(block["ending"], block["end_s"]) for block in blocks("The attempts of jobs that were interrupted")]
    assert attempts == [("failure", 0.5), ("completed", pytest.approx(train["end_s"]))]
    with h5py.File(tmp_path / "mixed.h5") as trace:
        busiest = max(trace["links/mean_load"])
    traffic = blocks("Whose traffic was on the busiest links")
    assert sum(block["load"] * (block["end_s"] - block["start_s"]) for block in traffic) == pytest.approx(
        busiest * summary["makespan_s"], rel=1e-5)
    assert {block["job"] for block in traffic} == {"train"}
    page.choose_everything()


def test_the_page_words_its_own_numbers_as_the_terminal_does(clustersim, report, small):
    for seconds, words in [(0.00099996, "1 ms"), (119, "119 s"), (150, "2.5 min"), (259200, "3 d")]:
        text = clustersim("run", small, "--set", f"jobs.hold.duration={seconds} s", "-o", "one.h5").stdout
        page = report("one.h5")
        assert f"completed in {words}" in text and f"hold runs on 8 GPUs in {words}." in page.text
    shares = page.run("return [0, 0.0001, 0.01234, 0.9996, 1].map((share) => shown(share, SHARE))")
    assert shares == ["0%", "<0.1%", "1.2%", ">99.9%", "100%"]


def test_a_kind_without_headlines_is_described_as_in_the_terminal(clustersim, report, tmp_path):
    (tmp_path / "flows.csv").write_text("start_s,src,dst,bytes\n0,0,1,1e9\n")
    clustersim("run", "-", "-o", "flow.h5", input="""
      cluster: {nodes: {compute: {server: dgx-h100, count: 1}}}
      jobs: {copy: {kind: flows, file: flows.csv}}""")
    assert "Traffic 1 of 1 flow completed, 1 GB" in report("flow.h5").texts(".verdict")[0]


def test_links_have_the_colour_of_their_load(clustersim, report, tmp_path):
    (tmp_path / "flows.csv").write_text("start_s,src,dst,bytes\n0,0,8,150e9\n")  # 3 s of the 10 at 400 Gb/s
    clustersim("run", "-", "-o", "flow.h5", input="""
      cluster: {nodes: {compute: {server: dgx-h100, count: 2}}}
      jobs: {hold: {kind: fixed, gpus: 1, duration: 10 s}, copy: {kind: flows, file: flows.csv}}""")
    bands = report("flow.h5").option("Topology, coloured by link load")["series"][1:-1]
    cables = {band["name"]: sorted(line["link"]["a"]["first"] + " " + line["link"]["b"]["first"]
                                   for line in band["data"] if line["link"]["tier"] == "nic") for band in bands}
    assert cables["20\u201350%"] == ["leaf0 node0/nic0", "leaf0 node1/nic0"]
    assert len(cables["Idle"]) == 14


def test_16384_gpus_stay_small_and_the_timeline_zooms(clustersim, report, browser):
    clustersim("run", "-", "-o", "large.h5", input="""
      cluster: {nodes: {compute: {server: dgx-h100, count: 2048}}, fabric: {kind: rail-optimized}}
      jobs:
        train: {kind: training, model: llama-3.1-405b, gpus: 16384, parallel: {tensor: 8, pipeline: 16},
                seq_len: 8192, global_batch: 2048, steps: 1000, recompute: full}""")
    page = report("large.h5")
    assert page.size < 2e6
    timeline = page.chart("Inside train")
    page.run("arguments[0].scrollIntoView({block: 'center'})", timeline)
    handle = (timeline.size["width"] // 2 - 20, timeline.size["height"] // 2 - 13)
    ActionChains(browser).move_to_element_with_offset(timeline, *handle).click_and_hold().move_by_offset(
        -400, 0).release().perform()
    assert page.option("Inside train")["dataZoom"][0]["end"] < 70
    page.check()


def test_storage_is_no_switch_and_skipped_steps_are_no_waiting(clustersim, report):
    summary = clustersim.json("run", "-", "-o", "stops.h5", input="""
      cluster: {nodes: {compute: {server: dgx-h100, count: 2}}, storage: {bandwidth: 10 GB/s}}
      failures: {gpu: {mtbf: 4 h, repair: 1 min}, restart: 1 min}
      jobs:
        train: {kind: training, model: llama-3.1-8b, gpus: 8, seq_len: 1024, global_batch: 8, steps: 20000,
                checkpoint: {interval: 5 min}}""")
    page = report("stops.h5")
    assert f"to {summary['jobs']['train']['interruptions']['failures']} failure" in page.text
    devices = [item["device"] for item in page.option("Topology, coloured by link load")["series"][-1]["data"]]
    assert {device["kind"] for device in devices} & {"core", "spine", "file-system"} == {"file-system"}
    spans = [item["block"] for series in page.option("Inside train")["series"] for item in series["data"]]
    assert max(span["end_s"] for span in spans) < 3.1 * summary["jobs"]["train"]["step_time_s"]
    assert sum({span["class"]: span["gpus"] for span in spans}.values()) == 8


def test_the_answer_gives_the_spread_of_ecmp(clustersim, report):
    clustersim("run", "-", "-o", "ecmp.h5", input="""
      cluster: {nodes: {compute: {server: dgx-h100, count: 8}}, fabric: {technology: roce}}
      simulation: {hashings: 10}
      jobs: {job: {kind: collective, op: all-reduce, gpus: 64, size: 1 GiB}}""")
    assert "in 80% of 10 hashings" in report("ecmp.h5").texts(".verdict")[0]


def test_the_topology_shows_rails_and_racks(clustersim, report):
    clustersim("run", "-", "-o", "racks.h5", input="""
      cluster: {nodes: {compute: {server: gb200-nvl72-tray, count: 36}}, fabric: {kind: rail-optimized}}
      jobs: {job: {kind: fixed, gpus: 4, duration: 1 s}}""")
    series = report("racks.h5").option("Topology, coloured by link load")["series"]
    devices = [item["device"] for item in series[-1]["data"]]
    assert [device["rails"] for device in devices if device["kind"] == "leaf"] == list("01230123")
    assert {device["racks"] for device in devices if device["kind"] == "gpu"} == {"0", "1"}


def test_too_many_jobs_to_draw_become_shares_that_add_up(clustersim, report, stream):
    summary = clustersim.json("run", stream, "-o", "many.h5")
    cells = [item["block"] for item in report("many.h5").option("How much of the GPUs was held")["series"][0]["data"]]
    held = sum(cell["share"] * cell["gpus"] * (cell["end_s"] - cell["start_s"]) for cell in cells)
    assert held == pytest.approx(20000 * 2, rel=1e-5) and summary["jobs"]["many"]["completed"] == 20000


def test_runs_of_unlike_work_are_compared_but_not_ranked(clustersim, report, small):
    for name, setting in [("slow", "jobs.hold.duration=20 s"), ("fast", "seed=1"), ("cut", "simulation.until=1 s")]:
        clustersim("run", small, "--set", setting, "-o", f"{name}.h5")
    page = report("slow.h5", "fast.h5", "cut.h5", "--title", "Which one?")
    assert page.texts("h1") == ["Which one?"]
    assert "slow is not ranked: its work differs from that of fast" in page.text
    assert "the jobs of 'fast' differ from those of 'slow'" in page.text
    assert "Time until all is done20 s10 s\u221250%1 s\u221295%" in page.texts("tr")
    assert "cut: hold was still running" in page.text and "the same on any hardware" in page.text
    page.choose_everything()


def test_a_replay_shows_its_recorded_waits_and_the_use_of_each_group(clustersim, report):
    (clustersim.directory / "log").write_text("submit,wait,run_time,gpus\n0,0,100,8\n10,1200,100,4\n")
    clustersim("run", "-", "-o", "replay.h5", input="""
        cluster: {nodes: {old: {server: dgx-a100}, new: {server: dgx-h100}}}
        jobs: {past: {kind: replay, file: log}}""")
    page = report("replay.h5")
    assert {"Mean10 min0 s", "olda100-sxm-80gb190.9%"} <= set(page.texts("tr"))
    assert "do not extrapolate" in page.text


def test_a_comparison_opens_with_the_verdict_of_compare(clustersim, report, browser, tmp_path):
    job = "{kind: training, model: llama-3.2-1b, gpus: 1, seq_len: 512, global_batch: 1, steps: 2}"
    jobs = "jobs:\n" + "".join(f"  job{i}: {job}\n" for i in range(8))
    for name in "h100", "a100":
        (tmp_path / f"{name}.yaml").write_text(
            f"cluster: {{nodes: {{n: {{server: {{base: dgx-{name}, memory: 64 GB}}}}}}}}\n" + jobs)
        clustersim("run", f"{name}.yaml", "-o", f"{name}.h5")
    for limits in [], ["--budget", "200000 USD"], ["--budget", "1 USD"]:
        study = clustersim.json("compare", "h100.yaml", "a100.yaml", *limits, "--report", "study.html")
        verdict = study["verdict"]
        for opened in lambda: report("a100.h5", "h100.h5", *limits), lambda: Page(browser, tmp_path / "study.html"):
            page = opened()
            first = page.texts("main section")[0]
            assert first.startswith("The verdict" + verdict["headline"])
            assert verdict["text"].removeprefix(verdict["headline"]) in first
            assert all(flip["text"] in first for flip in verdict["flips"])
            assert study["warnings"] and all(warning in first for warning in study["warnings"])
            assert "job7: " in page.text
            assert ("Bill of materials" in page.texts("main section")[1]) == (verdict["best"] is not None)


def test_a_stored_sweep_and_trace_are_reported(report, root):
    for path in (root / "tests" / "formats").glob("sweep-*.h5"):
        page = report(path)
        assert "4 of 12 runs gave no result" in page.text and "must be above 0 s" in page.text
        lines = [series for series in page.option("Time until all is done")["series"] if series["type"] == "line"]
        assert {line["name"]: [item["value"] for item in line["data"]] for line in lines} == {
            case: [[-1, None], [1, 1], [2, 2]] for case in ("half", "whole")}
        page.choose_everything()
    for path in (root / "tests" / "formats").glob("trace-*.h5"):
        assert "hold runs on 4 GPUs in 2 s." in report(path).text


def test_a_large_sweep_is_sampled_but_its_extremes_are_of_all_points(clustersim, report, small):
    clustersim("sweep", small, "--set", "sweep.grid.jobs.hold.duration={from: 1 ms, to: 1600 ms, step: 1 ms}",
               "--set", "cluster.nodes.compute.count=1", "-o", "long.h5")
    page = report("long.h5")
    assert page.texts("tr")[1] == "Time until all is done1 msduration=1 ms1.6 sduration=1.6 s"
    assert "a sample of" in page.text and page.size < 5e6
    assert page.texts("b.good")[0] == "1 ms"


def test_a_point_whose_job_was_cut_short_does_not_pass_for_the_fastest(clustersim, report, small):
    clustersim("sweep", small, "--set", "sweep.grid.jobs.hold.time_limit=[1 s, 1 min]", "-o", "cut.h5")
    page = report("cut.h5")
    assert page.texts("tr")[1] == "Time until all is doneamong 1 of 2 points" + 2 * "10 stime_limit=1 min"
    assert "hold: timed-out" in page.text and page.texts("b.good") == []


def test_a_point_that_is_still_running_is_not_the_highest(clustersim, report):
    clustersim("sweep", "-", "-o", "cut.h5", input="""
      cluster: {nodes: {compute: {server: dgx-h100, count: 1}}}
      simulation: {until: 1 min}
      jobs: {train: {kind: training, model: llama-3.2-1b, gpus: 1, seq_len: 2048, steps: 10}}
      sweep: {grid: {jobs.train.global_batch: [1, 2, 4, 256]}}""")
    rows = report("cut.h5").texts("tr")
    assert rows[1].startswith("train: Time to finishamong 3 of 4 points") and rows[1].endswith("global_batch=4")
    assert any(row.startswith("3global_batch=256\u00d7 train: still running") for row in rows)


def test_services_with_other_traffic_are_not_the_same_work(clustersim, report):
    for name, rate in [("light", "5 /s"), ("heavy", "50 /s")]:
        clustersim("run", "-", "--set", f"jobs.chat.requests.arrival.rate={rate}", "-o", f"{name}.h5", input=MIXED)
    text = report("light.h5", "heavy.h5").text
    assert "chat is not the same work in every run: it differs in requests." in text
    assert text.count("not the same work") == 1


def test_names_stay_text(clustersim, report, browser):
    names = ["</script><i>", "<img src=x onerror='document.title=1'>", "<!--&amp;{b}", "__proto__"]
    scenario = {"name": "</title><i>a", "cluster": {"nodes": {"<i>": {"server": "dgx-h100", "count": 1}}},
                "jobs": {name: {"kind": "fixed", "gpus": 2, "duration": "1 s"} for name in names},
                "sweep": {"cases": {name: {"seed": i} for i, name in enumerate(names)}}}
    clustersim("run", "-", "-o", "names.h5", input=json.dumps(scenario))
    clustersim("sweep", "-", "-o", "cases.h5", input=json.dumps(scenario))
    for files in [["cases.h5"], ["names.h5", "names.h5"], ["names.h5"]]:
        page = report(*files)
        assert all(name in page.text for name in names)
        assert page.texts("i, img") == [] and len(page.texts("script")) == 3
    assert browser.title == scenario["name"]
    timeline = page.chart("Which job held each GPU")
    page.run("echarts.getInstanceByDom(arguments[0]).dispatchAction({type: 'showTip', seriesIndex: 1, dataIndex: 0})",
             timeline)
    assert names[1] in timeline.get_attribute("textContent") and page.texts("i, img") == []


def test_the_report_goes_beside_the_trace_and_harms_no_other_file(clustersim, small, tmp_path):
    clustersim("run", small, "-o", "one.h5")
    clustersim("report", "one.h5")
    assert (tmp_path / "one.html").read_text(encoding="utf-8") == clustersim("report", "one.h5", "-o", "-").stdout
    assert "hold: fixed on 8 GPUs" in (tmp_path / "one.html").read_text(encoding="utf-8"), "for those without scripts"
    clustersim("report", "one.h5", "-o", "two.h5", status=2)
    sweep = ("sweep", small, "--set", "sweep.replications=2")
    clustersim(*sweep, "--shard", "0/2", "-o", "part.h5")
    assert "merge" in clustersim("report", "part.h5", status=2).stderr
    clustersim(*sweep, "-o", "all.h5")
    assert "of its own" in clustersim("report", "one.h5", "all.h5", status=2).stderr
    assert [path.name for path in tmp_path.glob("*.html")] == ["one.html"]


def test_the_charting_library_is_the_pinned_one(root):
    folder = root / "analysis" / "report" / "echarts"
    assert hashlib.sha256((folder / "echarts.min.js").read_bytes()).hexdigest() in (folder / "README.md").read_text()
