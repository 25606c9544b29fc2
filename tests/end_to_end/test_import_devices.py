"""What a file says about a NIC or a GPU is kept, or the import warns."""

import itertools

import pytest
import yaml
from conftest import ROOT

BUSES = itertools.count(1)


def pci(kind, inside="", speed=16, lanes=16, bus=None, more=""):
    bus = bus or f"{next(BUSES):04x}:00:00.0"
    link = f'link_speed="{speed}.0 GT/s PCIe" link_width="{lanes}"'
    return f'<pci busid="{bus}" class="{kind}" {link} {more}>{inside}</pci>'


def gpu(device="0x20b5", vendor="0x10de", inside='<gpu sm="80" gdr="1"/>', **link):
    return pci("0x030200", inside, more=f'vendor="{vendor}" device="{device}"', **link)


def net(name="mlx5_0", gbps=100, port=1, gdr=1):
    return f'<net name="{name}" speed="{gbps * 1000}" port="{port}" gdr="{gdr}"/>'


def nic(*nets, kind="0x020700", **link):
    return pci(kind, f"<nic>{''.join(nets or [net()])}</nic>", **link)


def tcp(name="eno1", gbps=1, kind="0x020000"):
    return nic(net(name, gbps, port=0, gdr=0), kind=kind)


def switch(*devices, **link):
    return pci("0x060400", "".join(devices), **link)


def system(*cpus):
    return "<system>" + "".join(f'<cpu numaid="{i}">{cpu}</cpu>' for i, cpu in enumerate(cpus)) + "</system>"


def smi(nics_of_gpus, path="PIX", names=()):
    """Eight H100 on two sockets, each with its own PCIe switch."""
    owners = [owner for owner, count in enumerate(nics_of_gpus) for _ in range(count)]

    def between(a, b, near):
        return near if a == b else "NODE" if a // 4 == b // 4 else "SYS"

    rows = [[""] + [f"GPU{i}" for i in range(8)] + [f"NIC{i}" for i in range(len(owners))] + ["CPU Affinity"]]
    for a in range(8):
        to_gpus = ["X" if a == b else "NV18" for b in range(8)]
        rows.append([f"GPU{a}", *to_gpus, *(between(a, b, path) for b in owners), "0-31" if a < 4 else "32-63"])
    for i, a in enumerate(owners):
        to_nics = ["X" if i == j else between(a, b, "PIX") for j, b in enumerate(owners)]
        rows.append([f"NIC{i}", *(between(a, b, path) for b in range(8)), *to_nics])
    legend = "".join(f"  NIC{i}: {name}\n" for i, name in enumerate(names))
    return "".join("\t".join(row) + "\n" for row in rows) + "\nNIC Legend:\n\n" + legend


class Imported:
    def __init__(self, clustersim, text, *flags):
        self.clustersim = clustersim
        result = clustersim.json("import", "-", *flags, input=text)
        self.scenario = result["scenario"]
        self.warnings, self.assumptions = " ".join(result["warnings"]), " ".join(result["assumptions"])
        self.cluster = yaml.safe_load(self.scenario)["cluster"]
        self.server = self.cluster["nodes"]["compute"]["server"]

    def ring(self):
        run = self.clustersim.json("run", "-", "--set", "jobs.all-reduce.algorithm=ring", input=self.scenario)
        return run["jobs"]["all-reduce"]["bus_bandwidth_bytes_per_s"]


@pytest.fixture
def imported(clustersim):
    return lambda text, *flags: Imported(clustersim, text, *flags)


PLACES = {
    "cpu": lambda card: system(gpu() + gpu() + card),
    "switch": lambda card: system(switch(gpu(), gpu(), card)),
    "nested": lambda card: system(switch(switch(gpu(), gpu()), switch(card))),
    "own switch": lambda card: system(gpu() + gpu() + switch(card)),
    "other socket": lambda card: system(gpu() + gpu(), card),
}
TWO_PORTS = {
    "nets": nic(net(), net("mlx5_1", port=2), speed=8),
    "fused": nic(net("mlx5_0+mlx5_1", 200), speed=8),
    "fused and parts": nic(net(), net("mlx5_1"), net("mlx5_0+mlx5_1", 200), speed=8),
    "functions": nic(bus="0000:51:00.0", speed=8) + nic(net("mlx5_1"), bus="0000:51:00.1", speed=8),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("card", TWO_PORTS)
def test_ports_share_their_slot(imported, place, card):
    found = imported(PLACES[place](TWO_PORTS[card]), "--nodes", "2")
    assert (found.server["nics"]["count"], found.server["nics"]["ports"]) == (1, 2)
    assert "PCIe slot" in found.warnings
    assert 0.5 * 15.75e9 < found.ring() <= 15.75e9  # 16 lanes of PCIe 3


def test_ports_in_a_slot_that_is_wide_enough_add_up(imported):
    found = imported(PLACES["switch"](nic(net(), net("mlx5_1", port=2))), "--nodes", "2")
    assert found.server["nics"] == {"count": 1, "rate": "200 Gb/s", "ports": 2} and not found.warnings


@pytest.mark.parametrize("cards", [nic(lanes=4), switch(nic(), lanes=4), switch(nic(), nic(net("mlx5_1")), lanes=8)])
def test_a_narrow_link_anywhere_above_a_nic_bounds_it(imported, cards):
    assert imported(PLACES["switch"](cards)).server["nics"]["rate"] == "50 Gb/s"  # a quarter of PCIe 4's 200


def test_a_fabric_of_slurm_has_uplinks_for_every_port(clustersim, tmp_path):
    (tmp_path / "topo.xml").write_text(PLACES["switch"](nic(net(), net("mlx5_1", port=2))))
    tree = "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b\n"
    scenario = clustersim("import", "topo.xml", "-", input=tree).stdout
    assert clustersim.json("topology", "-", input=scenario)["bisection_bytes_per_s"] == 2 * 25e9


def test_the_cables_of_ibnetdiscover_share_the_slot_too(imported, tmp_path):
    (tmp_path / "topo.xml").write_text(PLACES["switch"](TWO_PORTS["nets"]))
    ports = "".join(f"SW 1 {i} 0xb 4x EDR - CA 2 1 0xa{i} ( 'leaf' - 'n{i // 2} mlx5_{i % 2}' )\n" for i in range(4))
    assert imported(ports, "topo.xml").server["nics"] == {"count": 2, "rate": "50 Gb/s"}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("card", [tcp(), tcp("ib0", kind="0x020700"), f"<nic>{net('bond0', 1, 0, 0)}</nic>"])
def test_a_socket_device_is_tcp(imported, place, card):
    if card.startswith("<nic>") and place not in ("cpu", "other socket"):
        card = pci("0x020000", card)
    found = imported(PLACES[place](card), "--nodes", "2")
    assert found.cluster["fabric"]["technology"] == "ethernet" and "technology" not in found.assumptions
    assert found.server["nics"] == {"count": 1, "rate": "1 Gb/s"}


def test_a_name_alone_only_suggests_tcp(imported):
    assert "technology: ethernet" in imported(PLACES["cpu"](nic(net("ib0", gdr=0)))).assumptions


@pytest.mark.parametrize("gbps", [1, 10])
def test_a_virtual_interface_carries_nothing(imported, gbps):
    virtual = "".join(net(name, 10, 0, 0) for name in ("virbr0", "docker0"))
    found = imported(PLACES["cpu"](tcp(gbps=gbps) + f"<nic>{virtual}</nic>"), "--nodes", "2")
    assert 0.5 < found.ring() / (gbps * 1e9 / 8) <= 1 and "'virbr0', 'docker0'" in found.warnings


@pytest.mark.parametrize(
    "name, technology",
    [("rocep{}s0f0", "roce"), ("mlx5_bond_{}", "roce"), ("rdmap{}s0", "efa"), ("hfi1_{}", "omni-path"),
     ("ibp{}s0", "infiniband"), ("mlx5_{}", "infiniband")],
)
def test_the_legend_of_a_matrix_suggests_the_technology(imported, name, technology):
    found = imported(smi([2] + [1] * 7, names=["irdma0", *map(name.format, range(8))]), "--nodes", "2")
    assert found.cluster["fabric"]["technology"] == technology and found.server["nics"]["count"] == 8
    assert technology == "roce" or "'irdma0'" in found.warnings


def test_a_gpus_only_nic_is_kept_whatever_its_name(imported):
    found = imported(smi([1] * 8, names=["mlx5_bond_0"] + [f"mlx5_{i}" for i in range(7)]))
    assert found.server["nics"]["count"] == 8


def test_the_legend_of_a_matrix_shows_the_ports_of_a_card(imported):
    names = [f"rocep{i // 2}s0f{i % 2}" for i in range(16)]
    assert "'rocep0s0f0', 'rocep0s0f1', are ports of one card" in imported(smi([2] * 8, names=names)).warnings


@pytest.mark.parametrize("cabled", [range(10), range(2, 10), [1, 2]])
def test_the_servers_file_tells_which_cables_are_for_compute(imported, tmp_path, cabled):
    (tmp_path / "topo.txt").write_text(smi([3] + [1] * 7, names=[f"mlx5_{i}" for i in range(10)]))
    ports = "".join(f"SW 1 {host}{i} 0xb 4x HDR - CA 2 1 0xa{host}{i} ( 'leaf' - 'n{host} mlx5_{i}' )\n"
                    for host in (1, 2) for i in cabled)
    found = imported(ports, "topo.txt")
    assert found.server["nics"]["count"] == min(8, len(cabled))
    assert 0.85 < found.ring() / (min(8, len(cabled)) * 25e9) <= 1


def test_one_server_keeps_its_technology(imported):
    assert imported(PLACES["cpu"](tcp())).cluster["fabric"] == {"technology": "ethernet"}


def test_ethernet_is_roce_for_sure_only_with_an_rdma_device(imported):
    for card, assumed in [(nic(kind="0x020000"), False), (pci("0x020000"), True)]:
        found = imported(PLACES["switch"](card), "--nodes", "2")
        assert found.cluster["fabric"]["technology"] == "roce" and ("technology" in found.assumptions) == assumed


@pytest.mark.parametrize("other", [tcp("odd", 400), nic(net("odd", 25), kind="0x020000"), nic(net("odd", 10))])
@pytest.mark.parametrize(
    "tree",
    [
        lambda main, other: gpu() + gpu() + other + main,
        lambda main, other: switch(gpu(), gpu(), main, other),
        lambda main, other: switch(gpu(), gpu(), main) + other,
        lambda main, other: switch(gpu(), gpu(), switch(other)) + main,
    ],
)
def test_a_management_nic_is_left_out_wherever_it_hangs(imported, tree, other):
    found = imported(system(tree(nic(), other)), "--nodes", "2")
    assert (found.server["nics"]["count"], found.server["nics"]["rate"]) == (1, "100 Gb/s")
    assert found.cluster["fabric"]["technology"] == "infiniband" and "'odd'" in found.warnings


@pytest.mark.parametrize("counts", [[3, 1, 1, 1, 1, 1, 1, 1], [1, 1, 2, 1, 1, 1, 3, 1], [3, 2, 2, 2, 2, 1, 1, 1]])
def test_extra_nics_on_a_switch_do_not_slow_a_server(imported, counts):
    extra, even = (imported(smi(nics), "--nodes", "4") for nics in (counts, [1] * 8))
    assert extra.server["nics"] == {"count": 8, "rate": "400 Gb/s"} and extra.ring() == even.ring()
    assert f"Of {sum(counts)} NICs, only 8" in extra.warnings and "--nics" in extra.assumptions and not even.warnings


def test_extra_nics_in_a_dump(imported):
    found = imported(system(switch(gpu(), nic(), nic(), nic()) + switch(gpu(), nic())))
    assert found.server["nics"]["count"] == 2 and "Of 4 NICs" in found.warnings


def test_two_nics_for_every_gpu_are_kept(imported):
    own, behind_a_bridge = imported(smi([2] * 8)), imported(smi([2] * 8, "PXB"))
    assert own.server["nics"]["count"] == 16 and not own.warnings
    assert "ports of one card" in behind_a_bridge.warnings


def test_one_slow_compute_nic_stays_one(imported):
    found = imported(system("".join(switch(gpu(), nic(net(gbps=rate))) for rate in (200, 200, 100, 200))))
    assert found.server["nics"] == {"count": 4, "rate": "100 Gb/s"} and "slowest" in found.warnings


def test_cards_of_one_and_of_two_ports_add_up(imported):
    cards = [nic(net(gbps=200)), nic(net(), net("mlx5_1", port=2))] * 2
    nics = imported(system("".join(switch(gpu(), card) for card in cards))).server["nics"]
    assert (nics["count"], nics["rate"]) == (4, "200 Gb/s")


def test_a_nic_whose_link_came_up_at_pcie_1(imported):
    found = imported(PLACES["switch"](nic()).replace("16.0", "2.5"))
    assert found.server["nics"]["rate"] == "25 Gb/s" and "PCIe slot" in found.warnings  # a quarter of PCIe 3's 100


def test_keeps_the_lack_of_gpudirect(imported):
    assert imported(PLACES["switch"](nic(net(gdr=0)))).server["nics"]["gpudirect"] is False
    found = imported(system(switch(gpu(), gpu(inside='<gpu gdr="0"/>'), nic())))
    assert found.server["nics"]["gpudirect"] is False and "Only some GPUs" in found.warnings


def test_a_nic_under_the_cpu_stays_there(clustersim, imported):
    def server(holder):
        linked = '<gpu sm="80"><nvlink target="9:0" count="12" tclass="0x068000"/></gpu>'
        gpus = [gpu("0x20b2", inside=linked) for _ in range(2)]
        return imported(system(holder(*gpus) + nic(net(gbps=200))), "--nodes", "2")

    switched, plain = server(switch), server(lambda *gpus: "".join(gpus))
    matrix = clustersim.json("topology", "-", input=switched.scenario)["groups"]["compute"]["matrix"]
    assert matrix["GPU0"]["NIC0"] == "PHB" and not switched.warnings
    # The switch's uplink carries the ring once each way, as a GPU's own link does.
    assert switched.ring() == pytest.approx(plain.ring(), rel=0.01)


@pytest.mark.parametrize(
    "text, warning",
    [
        (system(gpu() + nic() + nic(), gpu()), "NICs are spread unevenly"),
        (system(gpu() + gpu(), nic()), "without GPUs"),
        (system(switch(gpu(), gpu(), gpu()) + gpu()), "GPUs are spread unevenly"),
        (system(switch(switch(gpu(), gpu()), switch(gpu(), gpu()))), "nested"),
        (system(gpu() + gpu() + gpu("0x2235")), "different PCI ids"),
        (system(gpu() + gpu(speed=8)), "slower"),
        (system(gpu() + gpu() + gpu(), gpu()), "unevenly over the NUMA nodes"),
        (smi([1] * 8).replace("32-63", "0-31", 2), "unevenly over the NUMA nodes"),
        (system(switch(gpu()) + switch(gpu(), lanes=4)), "narrower"),
        (system(switch(switch(gpu(), speed=8))), "narrower"),
        (system(gpu(inside='<gpu><nvlink target="9:0" count="12" tclass="0x030200"/></gpu>') * 2), "no other GPU"),
        (system(gpu("0x74a1", "0x1002", '<gpu><xgmi target="9:0"/></gpu>') * 4), "xGMI"),
    ],
)
def test_warns_of_what_a_server_of_like_parts_cannot_keep(imported, text, warning):
    assert warning in imported(text).warnings


IDS = {
    "0x10de": "1db5 v100-sxm-32gb 1eb8 t4 20b0 a100-sxm-40gb 20b2 a100-sxm-80gb 20b5 a100-pcie-80gb 20b7 a30 "
    "20f1 a100-pcie-40gb 2204 rtx-3090 2206 rtx-3080 2230 rtx-a6000 2235 a40 2236 a10 2321 h100-nvl 2324 h800 2329 h20 "
    "2330 h100-sxm 2331 h100-pcie 2335 h200-sxm 233b h200-nvl 2342 gh200 2684 rtx-4090 26b9 l40s 26ba l20 "
    "2704 rtx-4080 27b8 l4 2901 b200 2941 gb200 2b85 rtx-5090 2bb5 rtx-pro-6000 3182 b300 31c2 gb300",
    "0x1002": "7408 mi250x-gcd 74a1 mi300x 74a5 mi325x 75a3 mi355x",
    "0x8086": "0bd5 max-1550",
}


def test_knows_every_gpu_of_the_catalog_by_its_pci_id(imported):
    known = {"mi250x"}  # software sees its dies
    for vendor, words in IDS.items():
        for device, name in zip(words.split()[::2], words.split()[1::2]):
            found = imported(system(gpu("0x" + device, vendor, inside="")))
            assert found.server["gpu"] == name and not found.warnings and "--gpu" not in found.assumptions
            known.add(name)
    assert known == {path.stem for path in (ROOT / "scenarios/catalog/gpus").glob("*.yaml")}


@pytest.mark.parametrize("vendor, device", [("0x10de", "0x26b5"), ("0x1002", "0x2330")])
def test_an_unknown_pci_id_asks_for_the_gpu(imported, vendor, device):
    text = system(gpu(device, vendor))
    assert device in imported(text).warnings and "--gpu" in imported(text).warnings
    assert not imported(text, "--gpu", "l40s").warnings


@pytest.mark.parametrize(
    "attributes, name, unknown",
    [('sm="104" gcn="910"', "mi250x-gcd", ""), ('sm="304" gcn="gfx942"', "mi300x", ""), ('sm="89"', "l40s", ""),
     ('sm="120" gcn="908"', "mi300x", "'908'"), ('sm="60"', "a100-sxm-80gb", "'sm_60'")],
)
def test_a_gpu_without_an_id_goes_by_its_architecture(imported, attributes, name, unknown):
    found = imported(system(pci("0x038000", f"<gpu {attributes}/>")))
    assert found.server["gpu"] == name and unknown in found.warnings and bool(unknown) == bool(found.warnings)


@pytest.mark.parametrize("device, interconnect", [("0x2324", "nvswitch"), ("0x2321", "pcie"), ("0x233b", "pcie")])
def test_a_clouds_file_gets_the_usual_interconnect(imported, device, interconnect):
    assert imported(system(gpu(device, inside="") * 4)).server["interconnect"] == interconnect
