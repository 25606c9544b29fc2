"""A stream is judged by its jobs' time from submission to end."""

import pytest

ONE_NODE = "cluster: {nodes: {n: {server: dgx-h100, count: 1}}}\n"
LORA = "kind: training, model: llama-3.1-8b, finetune: lora, gpus: 1, seq_len: 2048, global_batch: 4"


def stream(load, **templates):
    mix = ", ".join(f"{name}: {{job: {{{job}}}}}" for name, job in templates.items())
    return f"jobs: {{s: {{kind: stream, {load}, mix: {{{mix}}}}}}}\n"


def test_each_template_has_its_own_results(clustersim):
    scenario = ONE_NODE + stream(
        "count: 40, arrival: {kind: closed, concurrency: 1}",
        short="kind: fixed, gpus: 8, duration: 10 s",
        cut="kind: fixed, gpus: 8, duration: 100 s, time_limit: 60 s",
    )
    job = clustersim.json("run", "-", input=scenario)["jobs"]["s"]
    short, cut = job["templates"]["short"], job["templates"]["cut"]
    assert short["submitted"] + cut["submitted"] == 40
    assert (short["completed"], short["timed_out"]) == (short["submitted"], 0)
    assert (cut["completed"], cut["timed_out"]) == (0, cut["submitted"])
    assert (short["job_completion_s"]["mean"], cut["job_run_s"]["max"], cut["job_wait_s"]["max"]) == (10, 60, 0)
    assert job["job_completion_s"]["mean"] == pytest.approx((10 * short["submitted"] + 60 * cut["submitted"]) / 40)
    assert "interval" not in job
    assert f"cut: {cut['submitted']} submitted, 0 completed" in clustersim("run", "-", input=scenario).stdout


def test_performance_follows_completion_and_not_arrivals(clustersim, tmp_path):
    work = stream("count: 4, arrival: {kind: at-once}", hour="kind: fixed, gpus: 8, duration: 1 h")
    for count in (1, 4):
        (tmp_path / f"{count}.yaml").write_text(ONE_NODE.replace("count: 1", f"count: {count}") + work)
    designs = clustersim.json("compare", "1.yaml", "4.yaml")["designs"]
    for design, hours in zip(designs, [(1 + 2 + 3 + 4) / 4, 1]):
        compared = design["comparison"]["jobs"]["s"]
        assert compared["job_completion_mean_s"]["mean"] == pytest.approx(hours * 3600)
        assert compared["performance"]["mean"] == pytest.approx(1 / (hours * 3600))


def test_a_job_that_never_started_counts_with_its_templates_run_time(clustersim):
    job = LORA.replace("gpus: 1", "gpus: 8").replace("global_batch: 4", "global_batch: 8, steps: 9")
    work = ONE_NODE + stream("count: 3, arrival: {kind: at-once}", one=job)
    run = clustersim.json("run", "-", input=work)["jobs"]["s"]["job_run_s"]["mean"]
    cut = clustersim.json("run", "-", "--set", f"simulation.until={1.5 * run} s", input=work)["jobs"]["s"]
    assert cut["job_completion_s"]["max"] == pytest.approx(2.5 * run, rel=1e-3)


@pytest.mark.parametrize(
    "load, tolerance", [("count: 64, arrival: {kind: at-once}", 0.05), ("count: 1500, arrival: POISSON", 0.2)]
)
def test_the_interval_is_what_slower_and_faster_jobs_give(clustersim, load, tolerance):
    def run(steps, load):
        return clustersim.json("run", "-", input=ONE_NODE + stream(load, one=f"{LORA}, steps: {steps}"))["jobs"]["s"]

    alone = clustersim.json("run", "-", input=ONE_NODE + f"jobs: {{t: {{{LORA}, steps: 1000}}}}")["jobs"]["t"]
    load = load.replace("POISSON", f"{{kind: poisson, rate: {0.65 * 8 / alone['end_s']} /s}}")
    job = run(1000, load)
    assert job["evidence"]["grade"] == alone["evidence"]["grade"]
    for end in ("low", "high"):
        times = alone["interval"][end]["step_time_s"] / alone["step_time_s"]
        real, predicted = run(round(1000 * times), load), job["interval"][end]
        assert predicted["job_run_s"]["mean"] == pytest.approx(real["job_run_s"]["mean"], rel=0.01)
        assert predicted["job_completion_s"]["mean"] == pytest.approx(real["job_completion_s"]["mean"], rel=tolerance)
