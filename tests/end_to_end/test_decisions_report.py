"""What a reader does with a report in Chromium: zooming, scrolling, printing, and reading it narrow or dark."""

import base64
import json
import re

import h5py
import numpy as np
import pytest
import test_report
from selenium.webdriver.common.action_chains import ActionChains, ScrollOrigin
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

browser, report = test_report.browser, test_report.report

DAY = 86400
SHARED = """
cluster: {nodes: {compute: {server: dgx-h100, count: 2}}}
scheduler: {preemption: true}
jobs:
  users:
    kind: stream
    count: 9000
    arrival: {kind: poisson, rate: 40 /h}
    mix:
      usual: {weight: 20, job: {kind: fixed, gpus: 2, duration: {exponential: 10 min}, time_limit: 30 min}}
      urgent: {weight: 1, job: {kind: fixed, gpus: 8, duration: 1 min, priority: 5}}
"""
SERVICE = """
cluster: {nodes: {compute: {server: dgx-h100, count: 2}}}
simulation: {memory_check: warn}
jobs:
  chat:
    kind: serving
    model: llama-3.1-8b
    replicas: 2
    requests: {count: 200, arrival: {kind: poisson, rate: 2 /s}, input_tokens: 2000, output_tokens: 20}
    slo: {ttft: 1 s}
  train: {kind: training, model: llama-3.1-8b, gpus: 8, seq_len: 2048, global_batch: 8, steps: 5}
"""
# The pairs of texts in one chart that overlap, and the texts that stick out of their chart.
CLASHES = """
return [...document.querySelectorAll('.chart svg')].filter((svg) => svg.clientWidth > 0).flatMap((svg) => {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll('text')].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
                            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  return texts.flatMap(([text, box], i) => [
    ...texts.slice(0, i).filter(([, other]) => overlap(box, other)).map(([other]) => [text, other]),
    ...(box.left < frame.left - 1 || box.right > frame.right + 1 || box.bottom > frame.bottom + 1 ? [text] : [])]);
})"""


@pytest.fixture
def narrow_and_dark(browser):
    size = {"width": 400, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                            {"features": [{"name": "prefers-color-scheme", "value": "dark"}]})
    yield
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})


def blocks_of(page, title):
    return [item["block"] for series in page.option(title)["series"] for item in series["data"]]


def choose_day(page, day):
    Select(page.browser.find_element("css selector", ".on-screen select")).select_by_visible_text(f"Day {day}")


def test_a_day_of_a_shared_cluster_has_its_jobs_queue_and_waits(clustersim, report, browser, tmp_path):
    stream = clustersim.json("run", "-", "-o", "shared.h5", input=SHARED)["jobs"]["users"]
    with h5py.File(tmp_path / "shared.h5") as trace:
        jobs, held, stops = ({key: column[:] for key, column in trace[table].items()}
                             for table in ("jobs", "placements", "interruptions"))
        timed_out = trace["names/status/name"].asstr()[:][jobs["status"]] == "timed-out"
    page = report("shared.h5")
    assert stream["timed_out"] > 0 and f"Of its jobs, {stream['timed_out']} timed out." in page.text
    assert "How much of the GPUs was held" in page.text

    choose_day(page, 4)
    start, end = 3 * DAY, 4 * DAY
    own = (jobs["parent"] >= 0) & (jobs["submit_s"] >= start) & (jobs["submit_s"] < end)
    assert {f"{own.sum():,}Jobs submitted", f"{(own & timed_out).sum()}Timed out"} <= set(page.texts(".tile"))
    longest = jobs["job"][own][np.argsort(-jobs["wait_s"][own])[:10]]
    assert [text for text in page.texts("td small") if text.startswith("job ")] == [f"job {job}" for job in longest]

    def in_day(starts, ends):
        return np.clip(ends, start, end) - np.clip(starts, start, end)

    blocks = blocks_of(page, "Which job held each GPU")
    assert {block["id"] for block in blocks} == set(held["job"][in_day(held["start_s"], held["end_s"]) > 0])
    assert sum(block["gpus"] * in_day(block["start_s"], block["end_s"]) for block in blocks) == pytest.approx(
        in_day(held["start_s"], held["end_s"]).sum(), rel=1e-4)
    waited = in_day(jobs["submit_s"], jobs["start_s"]).sum() + in_day(stops["start_s"], stops["end_s"]).sum()
    queue = page.option("The job queue")
    assert np.mean([length for _, length in queue["series"][0]["data"][:-1]]) == pytest.approx(waited / DAY, rel=1e-3)
    assert queue["dataZoom"][0]["startValue"] == pytest.approx(3, rel=1e-3)

    # The wheel scrolls the page, and with Ctrl it zooms all three charts.
    timeline = page.chart("Which job held each GPU")
    page.run("arguments[0].scrollIntoView({block: 'center'})", timeline)
    top, origin = page.run("return scrollY"), ScrollOrigin.from_element(timeline)
    ActionChains(browser).scroll_from_origin(origin, 0, 60).perform()
    WebDriverWait(browser, 20, 0.05).until(lambda _: page.run("return scrollY") > top + 50)
    assert "Day 4" in page.texts("h3")
    ActionChains(browser).key_down(Keys.CONTROL).scroll_from_origin(origin, 0, -120).key_up(Keys.CONTROL).perform()
    WebDriverWait(browser, 20, 0.05).until(lambda _: any(text.startswith("From day 4") for text in page.texts("h3")))
    assert page.option("The wait of each job")["dataZoom"][0]["startValue"] > 3.01
    page.check()


def test_without_placements_a_day_has_a_row_for_each_job(clustersim, report):
    clustersim("run", "-", "--set", "simulation.trace.level=summary", "--set", "jobs.users.count=1500", "-o", "few.h5",
               input=SHARED)
    page = report("few.h5")
    choose_day(page, 1)
    assert f"{len({block['id'] for block in blocks_of(page, 'When each job waited and ran')}):,}Jobs submitted" in (
        page.texts(".tile"))


def test_points_in_trouble_are_marked_and_no_extreme(clustersim, report, narrow_and_dark):
    long = "the-cluster-of-the-department-of-physics-with-"
    sweep = {"cases": {long + "eight": {}, long + "one": {"jobs.train.gpus": 1}, "too-many": {"jobs.train.gpus": 64}},
             "grid": {"jobs.chat.requests.arrival.rate": ["1 /s", "2 /s", "200 /s"]}}
    done = clustersim("sweep", "-", "-o", "sweep.h5", input=f"{SERVICE}sweep: {json.dumps(sweep)}")
    for words in ("Job chat", "Job train", "chat: is overloaded", "train: does not fit", "invalid"):
        assert words in done.stdout
    page = report("sweep.h5")
    extremes = [text for text in page.texts("#section-0 td small") if "rate=" in text]
    assert set(extremes) == {f"{long}eight, rate=1 /s", f"{long}eight, rate=2 /s"}
    marked = page.run("""return [...document.querySelectorAll('.chart')].map((box) =>
        echarts.getInstanceByDom(box).getOption().series.filter((one, i) => one.z == 10 || (one.type == 'heatmap' && i))
          .flatMap((one) => one.data.map((item) => item.point.point)).sort())""")
    assert len(marked) >= 6 and all(points == [2, 3, 4, 5, 6, 7, 8] for points in marked)
    assert len(page.texts(".point .bad")) == 7
    for warning in done.stderr.splitlines():
        assert warning.removeprefix("warning: ")[1:] in page.text
    assert page.run(CLASHES) == []
    page.choose_everything()
    assert page.run(CLASHES) == []


def test_a_stream_whose_jobs_cannot_run_does_not_have_the_shortest_wait(clustersim):
    text = clustersim("sweep", "-", "--set", "jobs.users.count=100", "--set",
                      "sweep.grid.jobs.users.mix.urgent.job.gpus=[8, {choice: {8: 1, 64: 9}}]", input=SHARED).stdout
    assert " ".join(text.split()).count("users: has jobs that can never run") == 1


def test_time_is_named_for_what_it_is(clustersim, report):
    arguments = "--set", "jobs.train.submit=1 min", "--set", "jobs.train.slow_gpus={gpu: 11, slowdown: 2}"
    text = clustersim("run", "-", *arguments, "-o", "late.h5", input=SERVICE).stdout
    train = clustersim.json("show", "late.h5")["jobs"]["train"]
    page = report("late.h5")
    assert "waiting for other GPUs" in text and "bubble" not in (text + page.text).lower()
    assert any(tile.startswith(f"{train['end_s'] - train['start_s']:.3g} sTime to finish")
               for tile in page.texts(".tile"))
    spans = blocks_of(page, "Inside a job")
    ends = [max(span["end_s"] for span in spans if span["class"] == replica) for replica in (0, 1)]
    unrecorded = [span for span in spans if span["activity"] == "not recorded"]
    assert ends[0] == ends[1] and len(unrecorded) == 1 and unrecorded[0]["end_s"] == ends[0]


def test_every_job_and_warning_is_on_the_page(clustersim, report):
    jobs = {f"job{i}": {"kind": "fixed", "gpus": 1, "duration": "1 s"} for i in range(260)}
    jobs["job259"]["time_limit"] = "0.5 s"
    scenario = {"cluster": {"nodes": {"compute": {"server": "dgx-h100", "count": 33}}}, "jobs": jobs}
    clustersim("run", "-", "-o", "many.h5", input=json.dumps(scenario))
    with h5py.File(clustersim.directory / "many.h5", "r+") as trace:
        summary = json.loads(trace["summary"][()])
        summary["warnings"] = [f"warning number {i}." for i in range(50)]
        trace["summary"][()] = json.dumps(summary)
    page = report("many.h5")
    assert set(jobs) <= set(page.texts("#section-0 td")) and "timed-out" in page.texts("td .bad")
    assert page.texts(".warning li") == summary["warnings"]
    assert "job259" in report("many.h5", "many.h5").texts("td")


def test_a_narrow_dark_comparison_keeps_its_labels_and_prints_whole(clustersim, report, browser, narrow_and_dark):
    names = [f"The offer of a vendor with a very long name for the tender, variant {i}" for i in range(2)]
    for i, name in enumerate(names):
        clustersim("run", "-", "--set", f"name={name}", "--set", "jobs.chat.requests.count=20", "-o", f"{i}.h5",
                   input=SERVICE)
    page = report("0.h5", "1.h5")
    looks = """const level = (color) => Math.max(...echarts.color.parse(color).slice(0, 3));
               const labels = [...document.querySelectorAll('.chart text')].filter((text) => text.getBBox().width > 0);
               const fills = labels.map((text) => level(text.getAttribute('fill')));
               const paper = level(getComputedStyle(document.body).backgroundColor);
               return [paper, Math.min(...fills), Math.max(...fills)]"""
    paper, darkest, _ = page.run(looks)
    assert paper < 50 and darkest > 150
    assert page.run("return document.documentElement.scrollWidth") <= 400 and page.run(CLASHES) == []
    stack = page.chart("train: one step").get_attribute("textContent")
    assert all(name.replace(" ", "") in stack.replace(" ", "") for name in names)

    page.run(f"""addEventListener('beforeprint', () => window.printed = {{
        looks: (() => {{ {looks} }})(), clashes: (() => {{ {CLASHES} }})(), text: document.body.innerText,
        right: Math.max(...[...document.querySelectorAll('table, svg')].map((it) => it.getBoundingClientRect().right)),
        canvases: document.querySelectorAll('canvas').length }})""")
    pdf = base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
    printed = page.run("return window.printed")
    paper, _, lightest = printed["looks"]
    assert paper == 255 and lightest < 150 and printed["clashes"] == [] and printed["canvases"] == 0
    assert 990 < printed["right"] <= 1000 and len(re.findall(rb"/Type /Page\b", pdf)) > 2 * 3
    assert all(f"{name}: Cost and power" in printed["text"] for name in names)
    assert page.run(looks)[0] < 50 and page.texts(".printed") == []
    page.check()
