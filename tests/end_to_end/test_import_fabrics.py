"""Each layout of a fabric's file gives the same cluster."""

import os

import pytest
import yaml

TREE = "SwitchName=top Switches=leaf[1-2]\nSwitchName=leaf1 Nodes=gpu[1-4]\nSwitchName=leaf2 Nodes=gpu[5-8]\n"
BLOCKS = "BlockName=r1 Nodes=t[01-18]\nBlockName=r2 Nodes=t[19-36]\nBlockSizes=18,36\n"
YAML_TREE = """- topology: main
  tree:
    switches:
      - {switch: top, children: "leaf[1-2]"}
      - switch: leaf1
        nodes: gpu[1-4]
      - {switch: leaf2, children: '', nodes: [gpu5, "gpu[6-8]"]}
"""
YAML_BLOCKS = """- topology: racks
  cluster_default: true
  flat: false
  tree: {}
  block:
    block_sizes: [18, 36]
    blocks: [{block: r1, nodes: "t[01-18]"}, {block: r2, nodes: "t[19-36]"}]
"""
YAML_FLAT = "- topology: plain\n  cluster_default: true\n  flat: true\n"
SCONTROL = """BlockName=r1 BlockIndex=0 Nodes=t[01-18] BlockSize=18
BlockName=r2 BlockIndex=1 Nodes=t[19-36] BlockSize=18
AggregatedBlock=r[1-2] BlockIndex=2 Nodes=t[01-36] BlockSize=36
"""


@pytest.fixture
def cluster(clustersim):
    return lambda text, *flags: yaml.safe_load(clustersim("import", "-", *flags, input=text).stdout)["cluster"]


@pytest.mark.parametrize(
    "text, flags, conf, nodes",
    [
        (YAML_TREE, [], TREE, 8),
        ("---\n" + YAML_BLOCKS, [], BLOCKS, 36),
        (YAML_TREE + YAML_BLOCKS, [], BLOCKS, 36),
        (YAML_TREE + YAML_BLOCKS, ["--topology", "main"], TREE, 8),
        (YAML_FLAT + YAML_TREE, [], TREE, 8),
        (SCONTROL, [], BLOCKS, 36),
    ],
)
def test_slurms_layouts_agree(cluster, text, flags, conf, nodes):
    found = cluster(text, *flags)
    assert found == cluster(conf) and found["nodes"]["compute"]["count"] == nodes


def test_says_which_topologies_it_left_out(clustersim):
    assert "'racks' is read, and not 'main'" in clustersim("import", "-", input=YAML_TREE + YAML_BLOCKS).stderr


def test_a_flat_topology_takes_its_size_from_the_flag(clustersim, cluster):
    found = cluster(YAML_FLAT, "--nodes", "4")
    assert (found["nodes"]["compute"]["count"], found["fabric"]["kind"]) == (4, "fat-tree")
    assert "--nodes" in clustersim("import", "-", input=YAML_FLAT).stderr


def test_includes_are_relative_to_the_file_that_names_them(clustersim, cluster, tmp_path):
    top, first, second = TREE.splitlines(keepends=True)
    (tmp_path / "etc/racks").mkdir(parents=True)
    (tmp_path / "etc/topology.conf").write_text("Include racks/all.conf  # generated\n")
    (tmp_path / "etc/racks/all.conf").write_text(top + "include one.conf\n" + second)
    (tmp_path / "etc/racks/one.conf").write_text(first)
    assert yaml.safe_load(clustersim("import", "etc/topology.conf").stdout)["cluster"] == cluster(TREE)


@pytest.mark.parametrize(
    "included, message",
    [
        ("Include topology.conf\n", "other.conf:1:9: 'topology.conf' includes itself"),
        ("Include missing.conf\n", "other.conf:1:9: cannot include 'missing.conf'"),
        ("Include pipe\n", "no plain file"),
        ("Include empty\n" * 1000, "up to 1000 files"),
        ("\nSwitchName=a Nodes=n[2-1]\n", "other.conf:2:22: expected a number"),
    ],
    ids=["loop", "missing", "pipe", "many", "range"],
)
def test_says_what_is_wrong_in_an_included_file(clustersim, tmp_path, included, message):
    (tmp_path / "topology.conf").write_text("Include other.conf\n")
    (tmp_path / "other.conf").write_text(included)
    (tmp_path / "empty").touch()
    os.mkfifo(tmp_path / "pipe")
    assert message in clustersim("import", "topology.conf", status=2).stderr


def ports(cables):
    """What `ibnetdiscover -p` prints, for cables of (rate, end, end). An end is (type, port, GUID, description)."""
    lines = [f"{a[0]}     5 {a[1]:2} 0x{a[2]:016x} 4x {rate} - {b[0]}     2 {b[1]:2} 0x{b[2]:016x} "
             f"( '{a[3]}' - '{b[3]}' )\n"
             for rate, *ends in cables for a, b in (ends, ends[::-1])]
    return "".join(lines) + f"SW     2 40 0x{1:016x} 4x ???{'':36}'leaf1'\n"


def leaf(number, port):
    return "SW", port, number, f"MF0;leaf{number}:MQM8700/U1"


def hosts(rates):
    return [(rate, ("CA", 1, 256 * host + nic, f"gpu{host} mlx5_{nic}"), leaf(host, nic + 1))
            for host in (1, 2) for nic, rate in enumerate(rates)]


UPLINKS = [("EDR", leaf(1, port), leaf(2, port)) for port in (30, 31)]
SHARP = [("HDR", leaf(1, 41), ("CA", 1, 9, "Mellanox Technologies Aggregation Node"))]
PORTS = ports(hosts(["HDR"]) + UPLINKS + SHARP)


@pytest.mark.parametrize("kept", [("SW", "CA"), ("SW",)])
def test_reads_the_ports_of_ibnetdiscover(clustersim, cluster, kept):
    text = "".join(line for line in PORTS.splitlines(keepends=True) if line.startswith(kept))
    found = cluster(text)
    assert found["nodes"]["compute"]["server"]["nics"] == {"count": 1, "rate": "200 Gb/s"}
    assert found["fabric"]["links"] == [
        {"from": "node0", "to": "leaf1"},
        {"from": "node1", "to": "leaf2"},
        {"from": "leaf1", "to": "leaf2", "count": 2, "rate": "100 Gb/s"},
    ]
    assert ("only one end" in clustersim("import", "-", input=text).stderr) == ("CA" not in kept)


@pytest.mark.parametrize("storage", ["EDR", "NDR"])
def test_adapters_that_differ_in_every_host_are_for_storage(clustersim, cluster, storage):
    text = ports(hosts(["HDR"] * 8 + [storage] * 2) + UPLINKS)
    found = cluster(text)
    assert found["nodes"]["compute"]["server"]["nics"] == {"count": 8, "rate": "200 Gb/s"}
    assert "degraded_links" not in found and "'mlx5_8', 'mlx5_9'" in clustersim("import", "-", input=text).stderr


@pytest.mark.parametrize("description", [" mlx5_0", "localhost.localdomain HCA-1", "QLogic Infiniband HCA"])
def test_adapters_without_a_hosts_name_are_not_one_host(cluster, description):
    group = cluster(ports([("QDR", ("CA", 1, 256 + i, description), leaf(1, i)) for i in range(4)]))["nodes"]["compute"]
    assert (group["count"], group["server"]["nics"]["count"]) == (4, 1)


def test_warns_of_more_adapters_than_the_server_has_for_compute(clustersim):
    assert "up to 10 adapters" in clustersim("import", "-", input=ports(hosts(["HDR"] * 10) + UPLINKS)).stderr


@pytest.mark.parametrize(
    "text, flags, message",
    [
        (PORTS[:80], [], ":1:1: this line is cut short"),
        (PORTS + PORTS, [], "listed twice"),
        (PORTS.replace("HDR", "ZDR"), [], "no width and speed"),
        (SCONTROL.split("\n", 1)[1], [], "no BlockName defines 'r1'"),
        (YAML_TREE.replace("nodes: gpu", "node: gpu"), [], ":6:9: unknown key 'node'"),
        (YAML_TREE.replace("[6-8]", "[8-6]"), [], ":7:58: expected a number"),
        (YAML_TREE, ["--topology", "mian"], "'main'"),
        (TREE, ["--topology", "main"], "needs Slurm's topology.yaml"),
        ("- topology: a\n  ring: {rings: [{ring: r, nodes: n1}]}\n", [], "Rings and toruses are not read"),
        ("topology: a\n", [], "is a list"),
    ],
)
def test_says_what_is_wrong(clustersim, text, flags, message):
    assert message in clustersim("import", "-", *flags, input=text, status=2).stderr
