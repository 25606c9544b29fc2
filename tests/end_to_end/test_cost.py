"""Power, cooling and cost, against cases worked on paper."""

import json
import math

import h5py
import numpy as np
import pytest
from pytest import approx

KWH = 3.6e6
YEAR = 365 * 86400
TRAIN = {"kind": "training", "model": "llama-3.1-8b", "gpus": 8, "parallel": {"tensor": 4}, "seq_len": 4096,
         "global_batch": 8, "steps": 50}
CHAT = {"kind": "serving", "model": "llama-3.1-8b", "replicas": 1,
        "requests": {"count": 20, "arrival": {"kind": "at-once"}, "input_tokens": 100, "output_tokens": 50}}


def fixed(gpus=8, hours=1, **keys):
    return {"kind": "fixed", "gpus": gpus, "duration": f"{hours} h", **keys}


@pytest.fixture
def example(clustersim, root):
    def run(name, *sets, options=(), status=0):
        arguments = ["run", root / "scenarios" / "examples" / f"{name}.yaml", *options]
        arguments += [word for one in sets for word in ("--set", one)]
        return clustersim(*arguments, status=status).stderr if status else clustersim.json(*arguments)
    return run


@pytest.fixture
def paper(example):
    return lambda *sets, **options: example("cost-on-paper", *sets, **options)


@pytest.fixture
def run(clustersim):
    def run(jobs, server="dgx-h100", count=1, group=None, options=(), **keys):
        nodes = {"compute": {"server": server, "count": count, **(group or {})}}
        scenario = {"cluster": {"nodes": nodes}, "jobs": jobs, **keys}
        return clustersim.json("run", "-", *options, input=json.dumps(scenario))
    return run


def test_energy_on_paper(paper):
    done = paper(options=["-o", "trace.h5"])
    assert {key: value for key, value in done["cluster"].items() if key.endswith(("_j", "_w"))} == approx({
        "energy_j": 170 * KWH, "idle_energy_j": 20 * KWH, "mean_power_w": 17e3, "idle_power_w": 5e3,
        "peak_power_w": 21e3, "network_power_w": 1e3})
    assert [job["energy_j"] / KWH for job in done["jobs"].values()] == approx([100, 50])
    assert (done["site"]["energy_j"], done["site"]["peak_power_w"]) == approx((255 * KWH, 31.5e3))
    group = done["site"]["groups"]["compute"]
    assert (done["site"]["racks"], group["supplies"]) == (1, 6)
    assert (group["rack_amps"], group["breaker_amps"]) == approx((27.82, 34.78), abs=0.01)
    assert done["warnings"] == []


def test_cost_on_paper(paper):
    done = paper()
    cost = done["cost"]
    assert (cost["currency"], cost["capital"], sum(cost["capital_parts"].values())) == ("USD", 660000, approx(660000))
    assert cost["running_parts"] == approx(
        {"electricity": 22338, "maintenance": 33000, "racks": 12000, "staff": 0, "cloud": 0})
    assert (cost["running_per_year"], cost["total"], cost["rent_total"]) == approx((67338, 929352, 1261440))
    assert cost["per_gpu_hour"] == approx(929352 / 420480)
    assert cost["break_even_s"] == approx(660000 / (315360 - 67338) * YEAR)
    assert cost["break_even_utilization"] == approx(216570 / 399456)
    assert done["jobs"]["long"]["cost"] == approx(80 * 929352 / 420480)


def test_topology_gives_the_totals_without_a_run(clustersim, root):
    survey = clustersim.json("topology", root / "scenarios" / "examples" / "cost-on-paper.yaml")
    assert (survey["capital"], survey["peak_power_w"], survey["racks"]) == approx((660000, 21e3, 1))


def test_owning_equals_renting_at_each_break_even(paper):
    cost = paper()["cost"]
    for setting in (f"site.utilization={cost['break_even_utilization']}", f"site.life={cost['break_even_s']} s"):
        even = paper(setting)["cost"]
        assert even["total"] == approx(even["rent_total"])
    assert paper("site.utilization=10%")["cost"]["break_even_s"] is None


def test_a_facility_is_bought_but_not_maintained(paper):
    cost = paper("site.facility=40000 USD", "site.staff=1000 USD/year")["cost"]
    assert (cost["capital"], cost["running_per_year"]) == approx((700000, 68338))


def test_the_warm_up_is_left_out_of_the_rates(paper):
    cost = paper("simulation.warm_up=5 h")["cost"]
    assert (cost["utilization"], cost["running_parts"]["electricity"]) == approx((0.5, 13 * 1.5 * 876))


@pytest.mark.parametrize("group, keys", [
    ({}, {}), ({"mig": ["3g.40gb", "2g.20gb"]}, {}), ({"time_slices": 2}, {}),
    ({}, {"simulation": {"until": "3 s", "warm_up": "1 s"}}),
    ({}, {"failures": {"restart": "1 s", "events": [{"at": "2 s", "node": 0, "repair": "5 s"}]}}),
    ({}, {"cloud": {"burst_after": "0 s"}})])
def test_jobs_and_idle_time_account_for_all_energy(run, tmp_path, group, keys):
    small = {"kind": "fixed", "gpus": 4, "duration": {"exponential": "5 s"}}
    jobs = {"chat": CHAT, "many": {"kind": "stream", "count": 30, "time_limit": "8 s",
                                   "arrival": {"kind": "poisson", "rate": "2 /s"},
                                   "mix": {"small": {"weight": 1, "job": small}}}}
    if not group:
        jobs["train"] = TRAIN
    done = run(jobs, count=3, group=group, options=["-o", "trace.h5"], **keys)
    cluster = done["cluster"]
    used = sum(job["energy_j"] for job in done["jobs"].values())
    assert used > 0 and used + cluster["idle_energy_j"] == approx(cluster["energy_j"], rel=1e-9)
    with h5py.File(tmp_path / "trace.h5") as trace:
        power = trace["series/power"]
        assert (power["power_w"][:] * (power["end_s"][:] - power["start_s"][:])).sum() == approx(cluster["energy_j"])
        assert power["facility_power_w"][:] == approx(1.5 * power["power_w"][:])
        assert trace["jobs/energy_j"][:].sum() == approx(used)
        if not group:
            network = cluster["network_power_w"] * done["makespan_s"]
            assert trace["gpus/energy_j"][:].sum() + network == approx(cluster["energy_j"])


@pytest.mark.parametrize("pauses", [{}, {"checkpoint": {"interval": "5 s", "to": "local"}}])
def test_figures_for_each_token(run, pauses):
    jobs = run({"train": {**TRAIN, **pauses}, "chat": CHAT}, count=2)["jobs"]
    for job, tokens in ((jobs["train"], 4096 * 8 * 50), (jobs["chat"], 20 * 50)):
        assert job["energy_per_token_j"] == approx(job["energy_j"] / tokens)
        assert job["cost_per_million_tokens"] == approx(job["cost"] / tokens * 1e6)


def test_a_job_pays_by_the_price_of_its_servers(paper):
    done = paper("cluster.nodes.cheap={server: {base: dgx-h100, price: 100000 USD}, count: 1}",
                 "jobs.short.placement.group=cheap")
    long, short = (job["cost"] for job in done["jobs"].values())
    assert (long / short, long + short) == approx((6, done["cost"]["total"] * 10 / (4 * 8760)))


@pytest.mark.parametrize("server, key, measured, error", [
    ("dgx-a100", "server_idle_power_w", 1510, 0.06), ("dgx-a100", "server_peak_power_w", 5420, 0.06),
    ("dgx-h100", "server_peak_power_w", 8400, 0.06), ("dgx-h100", "server_price", 310000, 0.13)])
def test_estimates_are_as_near_to_their_checks_as_the_docs_say(run, server, key, measured, error):
    assert run({"job": fixed()}, server)["site"]["groups"]["compute"][key] == approx(measured, rel=error)


QWEN3_14B = {"layers": 40, "hidden": 5120, "ffn": 17408, "heads": 40, "kv_heads": 8, "vocab": 151936}


def gpu_watts(run, model, batch, gpus=1, gpu="h100-sxm", limit=700):
    """The mean draw of a GPU that chats with `batch` users, in a server whose other parts draw nothing."""
    server = {"gpu": gpu, "gpus": gpus, "interconnect": "nvswitch" if gpus > 1 else "pcie",
              "idle_power": f"{0.15 * limit * gpus} W", "peak_power": f"{limit * gpus} W"}
    requests = {"count": 30 * batch, "arrival": {"kind": "closed", "concurrency": batch}, "input_tokens": 500,
                "output_tokens": {"uniform": [200, 600]}}
    job = {"kind": "serving", "model": model, "parallel": {"tensor": gpus}, "requests": requests}
    return run({"chat": job}, server)["cluster"]["mean_power_w"] / gpus


@pytest.mark.parametrize("model, keys, batch, small, large, error", [
    (QWEN3_14B, {}, 8, 443, 572, 0.1), ("llama-3.1-8b", {}, 16, 513, 669, 0.25),
    ("llama-3.1-70b", {"gpus": 4}, 16, 451, 546, 0.1),
    ("llama-3.1-8b", {"gpu": "b200", "limit": 1000}, 8, 639, 449, 0.3)])
def test_serving_is_as_near_to_ml_energy_as_the_docs_say(run, model, keys, batch, small, large, error):
    assert gpu_watts(run, model, batch, **keys) == approx(small, rel=0.13)
    assert gpu_watts(run, model, 128, **keys) == approx(large, rel=error)


def test_a_cap_saves_nothing_until_decoding_reaches_it(run):
    def watts(cap):
        server = {"gpu": {"base": "h100-sxm", "power_cap": f"{cap} W"}, "gpus": 1, "interconnect": "pcie",
                  "idle_power": "105 W", "peak_power": "700 W"}
        job = {**CHAT, "requests": {**CHAT["requests"], "count": 1, "input_tokens": 1}}
        return run({"chat": job}, server, simulation={"calibration": "none"})["cluster"]["mean_power_w"]
    assert [watts(cap) for cap in (700, 600, 400)] == approx([443, 443, 400], rel=0.01)


def test_a_servers_price_follows_its_parts(run):
    def capital(**server):
        return run({"job": fixed()}, {"base": "dgx-h100", **server})["cost"]["capital"]
    assert capital() == approx(8 * 30000 + 32010)
    assert capital(gpu="h200-sxm") - capital() == approx(8 * 2000)
    assert capital() - capital(nics={"count": 1}) == approx(7 * 1363.5)


def test_the_network_is_priced_from_its_parts(paper):
    sets = ["cluster.nodes.compute.count=32", "cluster.fabric={kind: fat-tree, switch: quantum-2}"]
    for more in ([], ["cluster.degraded_links=[{from: leaf0, to: spine0}]"]):
        parts = paper(*sets, *more)["cost"]["capital_parts"]
        assert (parts["switches"], parts["cables"]) == approx(((8 + 4) * 36000, 2 * 256 * 1240))


def test_what_is_not_known_is_null(run):
    gpu = {"memory": "80 GB", "memory_bandwidth": "1 TB/s", "flops": {"bf16": "100 TFLOP/s"}}
    done = run({"job": fixed()}, {"gpu": gpu, "gpus": 8, "interconnect": "pcie"})
    assert {done["cluster"]["energy_j"], done["jobs"]["job"]["energy_j"], done["jobs"]["job"]["cost"],
            *(done["cost"][key] for key in ("capital", "total", "per_gpu_hour", "break_even_s"))} == {None}
    assert done["cost"]["unpriced"] == ["cluster.nodes.compute.server.price"]


def test_no_dollars_enter_another_currency(run):
    server = {"base": "dgx-h100", "price": "250000 EUR"}
    cost = run({"job": fixed()}, server)["cost"]
    assert (cost["currency"], cost["capital"], cost["total"], cost["rent_total"]) == ("EUR", 250000, None, None)
    assert cost["unpriced"] == ["site.electricity"]
    assert run({"job": fixed()}, server, count=2)["cost"]["capital"] is None


@pytest.mark.parametrize("sets, racks, warning", [
    ([], 3, None),  # 4 to a rack by heat, and the switch beside the last 2
    (["site.cooling=direct-liquid"], 2, None),  # 5 by height
    (["site.rack.power_limit=20 kW"], 6, None),  # no room for the switch
    (["site.circuit={volts: 208, amps: 60}"], 10, None),  # 17.3 kW
    (["site.rack.power_limit=8 kW"], 11, "its feed gives 8 kW"),
    (["site.racks=2"], 3, "needs 3 racks"),
    (["site.power_limit=150 kW"], 3, "up to 153 kW"),
    (["site.cooling=immersion", "site.rack.servers=10"], 2, "takes 80 rack units"),
    (["cluster.nodes.compute.server.cpu.cores=4"], 3, "CPU cores"),
    (["cluster.nodes.compute.server.memory=64 GB"], 3, "host memory"),
    (["cluster.nodes.compute.server.storage.capacity=500 GB"], 3, "storage")])
def test_racks_and_warnings(paper, sets, racks, warning):
    done = paper("cluster.nodes.compute.count=10", "cluster.fabric.switch_ports=128", *sets)
    assert done["site"]["racks"] == racks
    assert [warning in text for text in done["warnings"]] == ([True] if warning else [])


@pytest.mark.parametrize("redundancy, supplies", [("none", 4), ("n+1", 5), ("2n", 8)])
def test_supplies(paper, redundancy, supplies):
    done = paper(f"site.supplies={{rating: 3 kW, headroom: 20%, redundancy: {redundancy}}}")
    assert done["site"]["groups"]["compute"]["supplies"] == supplies


@pytest.mark.parametrize("cap, site, share", [
    ("500 W", {}, 2 / 3), ("250 W", {}, 1 / 4), ("900 W", {}, 1),
    (None, {"inlet_celsius": 30 + 57 / 7}, 5 / 6),
    (None, {"inlet_celsius": 40, "cooling": "direct-liquid"}, 1),
    (None, {"rack": {"servers": 1, "cooling_limit": "8 kW"}}, 3 / 4),
    (None, {"power_limit": "9 kW", "cap_to_limit": True}, 1 / 2)])
def test_caps_and_heat_slow_the_kernels(run, cap, site, share):
    def train(site, **gpu):
        # With memory this fast, all of the time is arithmetic.
        server = {"base": "dgx-h100", "idle_power": "2 kW", "peak_power": "10 kW",
                  "gpu": {"idle_power": "100 W", "memory_bandwidth": "1e9 TB/s", **gpu}}
        return run({"job": TRAIN}, server, site=site, simulation={"calibration": "none"})
    free, held = train({})["jobs"]["job"], train(site, **({"power_cap": cap} if cap else {}))
    # The cap that leaves the same share on an A40, which idles at 45 W of 300.
    clock = np.interp(45 + 255 * share, [100, 125, 150, 175, 200, 250, 300], [0.26, 0.37, 0.55, 0.77, 0.89, 0.97, 1])
    assert held["jobs"]["job"]["breakdown_s"]["compute"] == approx(free["breakdown_s"]["compute"] / clock, rel=1e-4)
    assert held["jobs"]["job"]["mfu"] * held["jobs"]["job"]["step_time_s"] == approx(free["mfu"] * free["step_time_s"])
    assert held["cluster"]["peak_power_w"] == approx(2000 + 8000 * share)
    assert len(held["warnings"]) == (not cap and share < 1)


def test_a_burst_on_paper(run):
    jobs = {"first": fixed(hours=10), "second": fixed(hours=2), "patient": fixed(hours=1, submit="9 h")}
    done = run(jobs, cloud={"price": "3 USD/h", "burst_after": "1 h", "startup": "30 min"})
    second, patient = done["jobs"]["second"], done["jobs"]["patient"]
    assert (second["in_cloud"], second["start_s"], second["end_s"], second["energy_j"]) == (True, 5400, 12600, 0)
    assert (patient["in_cloud"], patient["start_s"]) == (False, 36000)  # the GPUs come free just in time
    assert done["cloud"] == approx({"jobs": 1, "gpu_time_s": 20 * 3600, "bill": 60})
    assert (second["cost"], done["cost"]["running_parts"]["cloud"]) == approx((60, 60 * 8760 / 11))
    assert sum(job["cost"] for job in done["jobs"].values()) == approx(done["cost"]["total"] * 11 / (5 * 8760))


def test_the_clouds_limits(run):
    jobs = {"first": fixed(hours=10), "a": fixed(4), "b": fixed(4, 5, time_limit="2 h"), "large": fixed(8),
            "pinned": fixed(4, placement={"node_ids": [0]})}
    cloud = {"price": "1 USD/h", "burst_after": "0 s", "startup": "0 s", "max_gpus": 4}
    done = run(jobs, cloud=cloud)
    assert [job["start_s"] / 3600 for job in done["jobs"].values()] == [0, 0, 1, 10, 11]
    assert (done["jobs"]["b"]["status"], done["jobs"]["b"]["progress"]) == ("timed-out", approx(0.4))
    cut = run(jobs, cloud=cloud, simulation={"until": "30 min"})
    assert (cut["jobs"]["a"]["status"], cut["jobs"]["a"]["progress"]) == ("running", 0.5)
    assert cut["cloud"]["bill"] == approx(2)


def test_a_job_runs_as_fast_in_the_cloud(run):
    jobs = run({"here": TRAIN, "there": TRAIN}, cloud={"burst_after": "1 s", "startup": "0 s"})["jobs"]
    assert jobs["there"]["in_cloud"] and jobs["there"]["end_s"] == approx(jobs["here"]["end_s"] + 1)
    assert jobs["there"]["mfu"] == approx(jobs["here"]["mfu"])
    assert jobs["there"]["cost"] == approx(8 * 2.95 * jobs["here"]["end_s"] / 3600)


def test_jobs_burst_from_the_middle_of_any_queue(run):
    job = {"kind": "fixed", "gpus": {"choice": {"1": 2, "4": 1, "16": 1}}, "duration": {"exponential": "1 h"}}
    stream = {"kind": "stream", "count": 500, "arrival": {"kind": "poisson", "rate": "4 /h"},
              "mix": {user: {"weight": 1, "job": {**job, "user": user}} for user in "ab"}}
    asked = run({"many": stream}, count=2)["cluster"]["queue"]["gpu_time_s"]
    for policy in ("fifo", "easy-backfill", "conservative-backfill"):
        done = run({"many": stream}, count=2, scheduler={"policy": policy},
                   cloud={"burst_after": "1 h", "startup": "0 s"})
        assert done["jobs"]["many"]["job_wait_s"]["max"] == approx(3600)
        assert done["cluster"]["queue"]["gpu_time_s"] + done["cloud"]["gpu_time_s"] == approx(asked)


def test_the_cloud_takes_what_erlang_says_is_lost(run):
    job = {"kind": "fixed", "gpus": 1, "duration": {"exponential": "6 h"}}
    stream = {"kind": "stream", "count": 20000, "arrival": {"kind": "poisson", "rate": "1 /h"},
              "mix": {"one": {"weight": 1, "job": job}}}
    terms = [6 ** n / math.factorial(n) for n in range(9)]
    done = run({"many": stream}, cloud={"burst_after": "0 s"})
    assert done["cloud"]["jobs"] / 20000 == approx(terms[-1] / sum(terms), abs=0.012)
    assert done["jobs"]["many"]["completed"] == 20000


def test_own_or_rent_says_what_the_docs_say(example):
    own, hybrid = example("own-or-rent"), example("own-and-rent")
    small = example("own-or-rent", "cluster.nodes.compute.count=4")
    assert small["cost"]["total"] < own["cost"]["rent_total"] < hybrid["cost"]["total"] < own["cost"]["total"]
    assert small["jobs"]["team"]["job_wait_s"]["p99"] > 86400
    assert own["cost"]["utilization"] < own["cost"]["break_even_utilization"]
    assert hybrid["jobs"]["team"]["job_wait_s"]["max"] == approx(35 * 60)


@pytest.mark.parametrize("setting, words", [
    ("site.electricity=0.1", "USD/kWh"), ("cloud.price=3 USD", "USD/h"), ("site.pue=0.9", "pue"),
    ("site.cooling=water", "direct-liquid"), ("site.circuit.phases=2", "1 phase or 3"),
    ("site.cap_to_limit=true", "power_limit"), ("cluster.nodes.compute.server.gpu.power_cap=50 W", "idle power"),
    ("cluster.nodes.compute.server.idle_power=11 kW", "peak_power")])
def test_bad_input(paper, setting, words):
    assert words in paper(setting, status=2)


def test_bursting_needs_a_rent(paper):
    sets = ["cloud={price: null, burst_after: 1 h}", "cluster.nodes.compute.server.gpu=rtx-4090"]
    assert "cloud.price" in paper(*sets, status=2)


def test_the_terminal_says_that_prices_are_estimates(clustersim, root):
    text = clustersim("run", root / "scenarios" / "examples" / "cost-on-paper.yaml").stdout
    for words in ("170 kWh", "660,000 USD", "2.21 USD a used", "31.9 months", "54.2% use", "estimates from 20"):
        assert words in text
