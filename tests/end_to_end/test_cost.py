"""What the commands show of power and cost. The figures themselves are tested in tests/workloads/."""

from conftest import ROOT
from pytest import approx

ON_PAPER = ROOT / "scenarios" / "examples" / "cost-on-paper.yaml"


def test_topology_gives_the_totals_without_a_run(clustersim):
    survey = clustersim.json("topology", ON_PAPER)
    assert (survey["capital"], survey["peak_power_w"], survey["racks"]) == approx((660000, 21e3, 1))


def test_the_terminal_says_that_prices_are_estimates(clustersim):
    text = clustersim("run", ON_PAPER).stdout
    for words in ("170 kWh", "660,000 USD", "2.21 USD a used", "31.9 months", "54.2% use", "estimates from 20",
                  "265 USD, of which 61.8 USD for idle GPUs", "priced for 100% use"):
        assert words in text
