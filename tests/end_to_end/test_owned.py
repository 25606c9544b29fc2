"""Hardware that is owned already is no purchase."""

import pytest

YEAR = 365 * 86400


def scenario(old, new, server="dgx-h100", count=2):
    return f"""\
cluster:
  nodes:
    old: {{server: {server}, count: {count}, owned: {old}}}
    new: {{server: {server}, count: {count}, owned: {new}}}
jobs:
  a: {{kind: fixed, gpus: 16, duration: 1 h, placement: {{group: old}}}}
  b: {{kind: fixed, gpus: 16, duration: 1 h, placement: {{group: new}}}}
"""


@pytest.mark.parametrize("server, count", [("dgx-h100", 2), ("gb200-nvl72-tray", 18)])
def test_owned_nodes_cost_only_their_running(clustersim, server, count):
    cases = [("false", "false"), ("true", "false"), ("true", "true")]
    bought, half, owned = (clustersim.json("run", "-", input=scenario(*case, server, count)) for case in cases)
    for run, share in [(half, 0.5), (owned, 0)]:
        cost = run["cost"]
        assert cost["capital"] == pytest.approx(share * bought["cost"]["capital"])
        for part, price in bought["cost"]["capital_parts"].items():
            assert cost["capital_parts"][part] == pytest.approx(share * price)
        assert cost["running_parts"] == pytest.approx(bought["cost"]["running_parts"])
        assert cost["total"] == pytest.approx(cost["capital"] + 5 * cost["running_per_year"])
        assert cost["owned_gpus"] == (1 - share) * run["cluster"]["gpus"]
        assert run["site"]["racks"] == bought["site"]["racks"]
        assert run["cluster"]["energy_j"] == bought["cluster"]["energy_j"]
    depreciation = bought["cost"]["capital"] * 16 / bought["cluster"]["gpus"] * 3600 / (5 * YEAR)
    assert half["jobs"]["a"]["cost"] == pytest.approx(bought["jobs"]["a"]["cost"] - depreciation)
    assert half["jobs"]["b"]["cost"] == pytest.approx(bought["jobs"]["b"]["cost"])
    # Half the purchase saves half the rent.
    for key in ("break_even_s", "break_even_utilization"):
        assert half["cost"][key] == pytest.approx(bought["cost"][key])


def test_the_parts_list_keeps_owned_quantities(clustersim):
    survey = clustersim.json("topology", "-", input=scenario("true", "false"))
    gpus = {part["group"]: part for part in survey["parts"] if part["part"] == "gpu"}
    assert (gpus["old"]["count"], gpus["old"]["price"]) == (16, 0) and gpus["new"]["price"] > 0


def test_an_owned_server_without_a_price_leaves_only_its_upkeep_unknown(clustersim):
    text = scenario("true", "true", "{base: dgx-h100, gpu: {base: h100-sxm, price: 0 USD}}")
    cost = clustersim.json("run", "-", input=text)["cost"]
    assert (cost["capital"], cost["total"]) == (0, None) and "cluster.nodes.old.server.price" in cost["unpriced"]
    cost = clustersim.json("run", "-", "--set", "site.maintenance=0", input=text)["cost"]
    assert cost["total"] == pytest.approx(5 * cost["running_parts"]["electricity"]) and cost["unpriced"] == []


@pytest.mark.parametrize("owned, capital", [("false", 1000), ("true", 0)])
def test_a_file_system_is_owned_by_its_own_key(clustersim, owned, capital):
    storage = f"cluster.storage={{bandwidth: 1 GB/s, price: 1000 USD, owned: {owned}}}"
    assert clustersim.json("run", "-", "--set", storage, input=scenario("true", "true"))["cost"]["capital"] == capital


def test_upgrades_of_owned_hardware_are_not_free(clustersim):
    def costs(owned):
        return {row["resource"]: row["cost"] for row in clustersim.json("explain", "-", input=owned)["upgrades"]}

    assert costs(scenario("true", "true")) == costs(scenario("false", "false"))
