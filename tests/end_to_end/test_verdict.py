"""What to buy: the verdict of compare, choose and the report, and the figures for finance."""

import math
import statistics

import pytest

TRAIN = """\
  train: {kind: training, model: llama-3.1-8b, gpus: 100%, seq_len: 2048, global_batch: 64, steps: 100, zero: 1,
          micro_batch: 1}
"""
CHAT = """\
  chat:
    kind: serving
    model: llama-3.1-8b
    replicas: 2
    requests: {count: 20, arrival: {kind: poisson, rate: 1 /s}, input_tokens: 100, output_tokens: 10}
"""
QUEUE = """\
  many:
    kind: stream
    count: 200
    arrival: {kind: poisson, rate: 1 /h}
    mix: {one: {job: {kind: fixed, gpus: 8, duration: {exponential: 0.9 h}}}}
"""
# Then the total is the price.
FREE_TO_RUN = "site: {maintenance: 0, electricity: 0 USD/kWh}\n"


@pytest.fixture
def design(tmp_path):
    def design(name, server="dgx-h100", price=300000, count=1, jobs=TRAIN, rest=FREE_TO_RUN):
        (tmp_path / f"{name}.yaml").write_text(
            f"cluster: {{nodes: {{n: {{server: {{base: {server}, price: {price} USD}}, count: {count}}}}}}}\n"
            f"{rest}jobs:\n{jobs}")
        return f"{name}.yaml"

    return design


@pytest.fixture
def verdict(clustersim):
    return lambda *arguments: clustersim.json("compare", *arguments)["verdict"]


def rows(verdict):
    return {row["design"]: row for row in verdict["ranking"]}


def test_errors_that_two_designs_share_cancel(design, verdict):
    found = verdict(design("dear", price=303000), design("cheap"))
    assert (found["best"], found["probability"], found["too_close_to_call"]) == ("cheap", 1, False)
    assert found["flips"][0]["change"] == pytest.approx(0.01, abs=1e-3)
    assert "Buy cheap" in found["text"] and "300,000 USD" in found["text"] and "5 years" in found["text"]


def test_twins_share_the_chance(design, verdict):
    found = verdict(design("a"), design("b"))
    assert (found["probability"], found["too_close_to_call"]) == (0.5, True)


def test_the_probability_is_that_of_the_normal_distribution(clustersim, design):
    """With no calibration, each time is right within a factor of two."""
    rest = FREE_TO_RUN + "simulation: {calibration: none}\n"
    study = clustersim.json("compare", design("a", rest=rest), design("b", "dgx-a100", rest=rest))
    a, b = (one["standing"]["by_job"][0] for one in study["designs"])

    def apart(x, y):
        try:
            return abs(math.log2(float(x["value"]) / float(y["value"])))
        except ValueError:
            return x["value"] != y["value"]

    distance = sum(x["weight"] * apart(x, y) for x, y in zip(a["features"], b["features"]))
    spread = math.log(2) / 1.2816 * math.sqrt(2 * (1 - math.exp(-distance)))
    chance = statistics.NormalDist(0, spread).cdf(math.log(b["user_time_s"] / a["user_time_s"]))
    assert 0.8 < chance < 0.99
    assert study["verdict"]["probability"] == pytest.approx(chance, abs=0.02)


def test_a_close_call_goes_to_the_cheaper(clustersim, design, verdict):
    slow, fast = (clustersim.json("run", design("x", server))["makespan_s"] for server in ("dgx-a100", "dgx-h100"))
    files = [design("h100", price=round(100000 * slow / fast / 1.02)), design("a100", "dgx-a100", 100000)]
    found = verdict(*files)
    assert (found["best"], found["too_close_to_call"]) == ("a100", True)
    assert 0.25 < found["probability"] < 0.5
    assert rows(found)["h100"]["value"] == pytest.approx(1.02, rel=1e-3)
    assert found["text"].startswith("Too close to call. Buy the cheaper: a100.")
    assert verdict(*reversed(files)) == found


def test_each_price_flip_is_where_the_verdict_turns(design, verdict):
    prices = {"h100": 300000, "a100": 250000}

    def at(prices):
        return verdict(*(design(name, f"dgx-{name}", round(price), rest="") for name, price in prices.items()))

    found = at(prices)
    assert found["best"] == "h100"
    assert {flip["what"] for flip in found["flips"]} == {"price", "software speed", "utilization"}
    for flip in found["flips"][:2]:
        changed = [{**prices, flip["design"]: prices[flip["design"]] * (1 + flip["change"] * k)} for k in (0.98, 1.02)]
        assert [at(one)["best"] for one in changed] == ["h100", "a100"]


def test_renting_wins_below_the_break_even_use(clustersim, design):
    rest = "site: {maintenance: 0, electricity: 0 USD/kWh, utilization: 80%}\ncloud: {price: 2 USD/h}\n"
    files = [design("a", rest=rest), design("b", price=400000, rest=rest)]
    found = clustersim.json("compare", *files)["verdict"]
    rent = 8 * 2 * 8760 * 5
    assert found["renting"]["total_cost"] == pytest.approx(0.8 * rent)
    assert 0.8 * (1 + found["flips"][-1]["change"]) == pytest.approx(300000 / rent)
    assert "Rent everything" in clustersim("compare", *files).stdout
    assert "Renting is cheaper" in clustersim("compare", *files, "--set", "site.utilization=40%").stdout


def test_compare_keeps_to_the_limits(clustersim, design, verdict):
    files = [design("h100"), design("a100", "dgx-a100", 250000)]
    h100, a100 = (clustersim.json("run", file) for file in files)
    poor = verdict(*files, "--budget", "0.26 M USD")
    assert poor["best"] == "a100"
    assert [(flip["winner"], flip["change"]) for flip in poor["flips"] if flip["what"] == "limit"] == [
        ("h100", pytest.approx(300 / 260 - 1))]
    assert verdict(*files, "--max-power", f"{a100['cluster']['peak_power_w'] + 1} W")["best"] == "a100"
    assert verdict(*files, "--set", "site.power_limit=9 kW")["best"] == "a100"
    assert verdict(*files, "--days", a100["makespan_s"] * 3 / 86400)["best"] == "a100"
    tight = verdict(*files, "--days", h100["makespan_s"] * 1.0001 / 86400)
    assert tight["best"] == "h100" and tight["probability"] == pytest.approx(0.5, abs=0.01)
    none = verdict(*files, "--budget", "1000 USD")
    assert (none["best"], none["probability"], none["flips"]) == (None, None, [])
    assert {row["status"] for row in none["ranking"]} == {"over-limit"}


@pytest.mark.parametrize("jobs, other, rest, what", [
    (TRAIN, TRAIN, "site: {life: 3 years}\n", "life"),
    (TRAIN, TRAIN, "site: {utilization: 10%}\n", "utilization"),
    (TRAIN, TRAIN.replace("steps: 100", "steps: 10"), "", "work"),
    (QUEUE, QUEUE.replace("1 /h", "0.1 /h"), "", "work"),
    (QUEUE, QUEUE.replace("0.9 h", "0.1 h"), "", "work"),
    (CHAT + "    slo: {ttft: 1 s}\n", CHAT + "    slo: {ttft: 9 s}\n", "", "work"),
    (CHAT, CHAT.replace("100, output_tokens: 10", "10, output_tokens: 100"), "", "work"),
], ids=["life", "utilization", "steps", "rate", "duration", "slo", "lengths"])
def test_unlike_designs_are_not_ranked(design, verdict, jobs, other, rest, what):
    a, b = design("a", jobs=jobs, rest=""), design("b", price=310000, jobs=jobs, rest="")
    odd = design("odd", price=1000, jobs=other, rest=rest)
    assert verdict(a, odd)["best"] is None
    found = verdict(odd, a, b)
    assert found["best"] == "a" and f"odd is not ranked: its {what}" in found["text"]


def test_a_mixed_workload_gives_training_what_the_services_leave(clustersim, design):
    train = TRAIN.replace("100%", "8")
    files = [design(name, count=2, jobs=train + CHAT.replace("replicas: 2", f"replicas: {replicas}"))
             for name, replicas in (("greedy", 6), ("frugal", 1))]
    study = clustersim.json("compare", *files)
    assert study["verdict"]["best"] == "frugal"
    alone = study["designs"][0]["jobs"]["train"]["end_s"]
    assert [row["time_s"] for row in study["verdict"]["ranking"]] == pytest.approx([alone * 8 / 15, alone * 8 / 10])


def test_a_mixed_workload_is_priced_for_the_use_that_it_is_credited_with(design, verdict):
    jobs = TRAIN.replace("100%", "8") + CHAT
    files = [design(name, price=price, count=2, jobs=jobs, rest="site: {discount_rate: 5%}\n")
             for name, price in (("a", 300000), ("b", 310000))]
    found, full = verdict(*files), verdict(*files, "--set", "site.utilization=100%")
    assert (found["utilization"], found["total_cost"]) == pytest.approx((1, full["total_cost"]))
    assert found["renting"] == pytest.approx(full["renting"])
    assert sum(year["net"] for year in found["cash_flow"]) == pytest.approx(found["total_cost"])


def test_gpus_that_training_did_not_run_on_earn_nothing(design, verdict, tmp_path):
    plain = design("plain", count=2, jobs=TRAIN.replace("100%", "8") + CHAT)
    (tmp_path / "more.yaml").write_text("base: plain.yaml\ncluster: {nodes: {slow: {server: pcie-8x-l40s}}}")
    found = verdict(plain, "more.yaml")
    assert found["best"] == "plain" and [row["training_gpus"] for row in found["ranking"]] == [14, 14]


def test_a_deadline_is_met_on_the_gpus_that_services_leave(clustersim, design, verdict):
    jobs = TRAIN.replace("100%", "8") + CHAT
    files = [design("one", jobs=jobs), design("two", count=2, jobs=jobs)]
    days = clustersim.json("run", files[0])["jobs"]["train"]["end_s"] * 8 / 6 / 86400
    assert rows(verdict(*files, "--days", days * 0.99))["one"]["status"] == "misses-target"
    assert rows(verdict(*files, "--days", days * 1.01))["one"]["status"] == "ok"


def test_a_queue_that_grows_without_bound_is_not_ranked(design, verdict):
    jobs = QUEUE.replace("count: 200", "duration: 2 d").replace("{exponential: 0.9 h}", "1.5 h")
    found = verdict(design("one", jobs=jobs), design("four", count=4, jobs=jobs))
    assert found["best"] == "four" and "GPUs on average, and it has 8" in rows(found)["one"]["reason"]


def test_auto_leaves_slower_gpus_idle(clustersim):
    def run(gpus):
        return clustersim.json("run", "-", input=(
            "cluster: {nodes: {old: {server: dgx-a100}, new: {server: dgx-h100, count: 2}}}\n"
            f"jobs: {{t: {{kind: training, model: llama-3.1-8b, gpus: {gpus}, parallel: auto, seq_len: 4096, "
            "global_batch: 96, steps: 2}}"))["jobs"]["t"]["step_time_s"]

    assert run("100%") <= run(16)


def test_idle_gpus_are_not_worth_buying(design, verdict):
    jobs = TRAIN.replace("100%", "8") + CHAT
    assert verdict(design("large", count=8, jobs=jobs), design("small", count=2, jobs=jobs))["best"] == "small"


def test_services_go_by_cost_and_must_keep_their_slo(design, verdict):
    def best(tpot):
        chat = CHAT + f"    slo: {{tpot: {tpot} ms}}\n"
        return verdict(design("h200", "dgx-h200", jobs=chat), design("l40s", "pcie-8x-l40s", 90000, jobs=chat))["best"]

    # Reading 16 GB of weights takes 3.3 ms on one, and 19 ms on the other.
    assert (best(100), best(15)) == ("l40s", "h200")


def test_a_stream_is_judged_by_its_jobs_completion(clustersim, design):
    study = clustersim.json("compare", design("one", jobs=QUEUE), design("two", count=2, jobs=QUEUE))
    one, two = (run["jobs"]["many"]["job_completion_s"]["mean"] * run["cost"]["total"] for run in study["designs"])
    assert study["verdict"]["best"] == "two"
    assert rows(study["verdict"])["one"]["value"] == pytest.approx(two / one)


def test_cash_flow_discounting_and_resale(clustersim, design):
    rest = ("site: {maintenance: 10%, electricity: 0 USD/kWh, life: 2.5 years, facility: 50000 USD, "
            "discount_rate: 8%, resale: 20%}\n")
    summary = clustersim.json("run", design("a", rest=rest))
    cost = summary["cost"]
    assert [year["net"] for year in cost["cash_flow"]] == pytest.approx([350000, 30000, 30000, 15000 - 60000])
    assert cost["total"] == pytest.approx(365000)
    assert cost["present_value"] == pytest.approx(350000 + 30000 / 1.08 + 30000 / 1.08**2 - 45000 / 1.08**2.5)
    assert summary["jobs"]["train"]["cost"] == pytest.approx(365000 * summary["makespan_s"] / cost["life_s"])


def test_a_discount_rate_favours_paying_later(design, verdict):
    def best(rate):
        site = "site: {{maintenance: 0, electricity: 0 USD/kWh, discount_rate: {}, staff: {} USD/year}}\n"
        return verdict(design("now", rest=site.format(rate, 0)),
                       design("later", price=200000, rest=site.format(rate, 22000)))["best"]

    assert (best("0%"), best("10%")) == ("now", "later")


def test_the_bill_of_materials_adds_up(clustersim):
    cost = clustersim.json("run", "-", input="""\
cluster:
  nodes:
    old: {server: dgx-h100, count: 2, owned: true}
    new: {server: {base: dgx-h100, price: 250000 USD}, count: 6}
  fabric: {kind: single-switch, switch: {base: quantum-2, price: 40000 USD}, cable: {price: 1000 USD}}
  storage: {bandwidth: 10 GB/s, capacity: 100 TB, price: 70000 USD}
jobs: {a: {kind: fixed, gpus: 1, duration: 1 h}}
""")["cost"]
    items = [(item["quantity"], item["price"], item["estimated"]) for item in cost["bill_of_materials"]]
    assert items == [(2, 0, True), (6, 1500000, False), (64, 48000, False), (1, 30000, False), (1, 70000, False)]
    assert cost["capital"] == pytest.approx(1648000)


def test_choose_and_compare_agree(clustersim, design, verdict):
    servers = "{base: dgx-h100, price: 300000 USD},{base: dgx-a100, price: 150000 USD}"
    study = clustersim.json("choose", design("work", rest=""), "--server", servers, "--nodes", 1, "-o", "out")
    files = [row["file"] for row in study["designs"]]
    again = verdict(*files)
    assert study["verdict"]["best"] in [row["design"] for row in study["designs"]]
    for key in "probability", "too_close_to_call", "capital", "total_cost":
        assert again[key] == study["verdict"][key]
    assert [flip["change"] for flip in again["flips"]] == [flip["change"] for flip in study["verdict"]["flips"]]


def test_choose_counts_the_cloud_bill(clustersim):
    study = clustersim.json("choose", "-", "--server", "dgx-h100", "--nodes", "1,2,4,8,16",
                            "--fabric", "rail-optimized", "--max-wait", "15min", input="""\
cloud: {burst_after: 5 min}
jobs:
  j: {kind: stream, duration: 7 d, arrival: {kind: poisson, rate: 4 /h},
      mix: {a: {job: {kind: fixed, gpus: 8, duration: 2 h}}}}
""")
    first = study["designs"][0]
    assert first["nodes"] > 1 and first["design"] == study["verdict"]["best"]
    assert first["total_cost"] == min(row["total_cost"] for row in study["designs"] + study["others"])
    assert [row["status"] for row in study["others"] if row["nodes"] == 1] == ["beaten"]


def test_choose_names_a_design_for_what_is_in_it(clustersim, design):
    servers = "pcie-8x-l40s,{base: pcie-8x-l40s, gpu: rtx-pro-6000},{base: pcie-8x-l40s, price: 999999 USD}"
    study = clustersim.json("choose", design("work", rest=""), "--server", servers, "--nodes", 1)
    assert study["verdict"]["best"] == "1 x rtx-pro-6000 server"
    assert len({row["design"] for row in study["designs"] + study["others"]}) == 3


@pytest.mark.parametrize("question", [["--serve", "llama-3.1-8b"], ["--finetune", "llama-3.2-1b", "--method", "lora"]])
def test_choose_offers_what_is_sold(clustersim, question):
    study = clustersim.json("choose", *question, "--gpu", "gb200,mi250x-gcd,h100-sxm,l40s")
    designs = {row["gpu"]: row for row in study["designs"]}
    assert {gpu: (row["gpus"], row["gpus_needed"]) for gpu, row in designs.items()} == {
        "gb200": (72, 1), "mi250x-gcd": (8, 1), "h100-sxm": (8, 1), "l40s": (1, 1)}
    assert designs["h100-sxm"]["rent_per_hour"] == pytest.approx(2.95)
    assert designs["l40s"]["design"] == "1 x 1-GPU l40s server"


def test_choose_fills_a_rack_that_a_service_needs_a_part_of(clustersim):
    study = clustersim.json("choose", "-", "--server", "gb200-nvl72-tray", input="jobs:\n" + CHAT)
    assert [(row["design"], row["gpus_needed"]) for row in study["designs"] + study["others"]] == [
        ("18 x gb200-nvl72-tray (1 rack)", 1)]


def test_choose_adds_to_what_is_owned(clustersim):
    scenario = "cluster: {nodes: {old: {server: dgx-h100, owned: true}, planned: {server: dgx-a100}}}\njobs:\n" + QUEUE

    def best(wait):
        study = clustersim.json("choose", "-", "--server", "dgx-h100", "--nodes", "1,2", "--fabric", "fat-tree",
                                "--max-wait", wait, input=scenario)
        first = study["designs"][0]
        return first["gpus"], first["summary"]["cluster"]["gpus"], first["capital"] > 0

    assert (best("100 d"), best("5 h")) == ((0, 8, False), (8, 16, True))
