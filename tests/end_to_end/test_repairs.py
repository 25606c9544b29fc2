"""explain names what to repair before it advises hardware."""

import pytest

RING = "jobs: {ar: {kind: collective, op: all-reduce, algorithm: ring, size: 1 GB, gpus: 32, repeat: 100}}\n"
SLOW_NIC = "{gpu: h100-sxm, gpus: 1, interconnect: pcie, nics: {rate: 100 Gb/s}}"
TEXTBOOK = "simulation: {calibration: none}\n"


def dgx(count, links="", fabric="{kind: fat-tree}"):
    nodes = f"{{c: {{server: dgx-h100, count: {count}}}}}"
    return f"cluster: {{nodes: {nodes}, fabric: {fabric}, degraded_links: [{links}]}}\n"


def single_gpus(count, links="", fabric="{}"):
    return TEXTBOOK + dgx(count, links, fabric).replace("dgx-h100", SLOW_NIC)


def ring(gpus, more=""):
    return f"jobs: {{ar: {{kind: collective, op: all-reduce, algorithm: ring, size: 8 GB, gpus: {gpus}, {more}}}}}\n"


def gain_by_hand(clustersim, given, repaired):
    before, after = (clustersim.json("run", "-", input=text)["makespan_s"] for text in (given, repaired))
    return pytest.approx(before / after - 1, rel=1e-6)


def test_a_degraded_link_comes_before_hardware_which_is_judged_without_it(clustersim):
    slow = dgx(4, "{from: node2/nic3, speed: 10%}") + RING
    study = clustersim.json("explain", "-", input=slow)
    [repair] = study["repairs"]
    assert study["bottleneck"] == repair["kind"] == "degraded_link"
    assert repair["gain"] == gain_by_hand(clustersim, slow, dgx(4) + RING)
    assert 8 < repair["gain"] <= 9
    sound = clustersim.json("explain", "-", input=dgx(4) + RING)
    assert sound["repairs"] == [] and study["upgrades"] == sound["upgrades"]
    for form in ("table", "markdown", "csv"):
        text = clustersim("explain", "-", "--format", form, input=slow).stdout
        assert text.index("node2/nic3") < text.index("twice")


def test_links_that_hide_each_other_are_both_named_and_harmless_ones_are_not(clustersim):
    idle = ", ".join(f"{{from: node{node}/nic0, speed: 5%}}" for node in range(8, 16))
    links = f"{{from: node1/nic0, speed: 25%}}, {idle}, {{from: node5/nic0, speed: 50%}}"
    study = clustersim.json("explain", "-", input=single_gpus(16, links) + ring(8))
    # A ring goes at the pace of its slowest link.
    assert study["repaired_gain"] == pytest.approx(3, rel=0.01)
    first, second = study["repairs"]
    assert "node1/nic0" in first["change"] and "node5/nic0" in second["change"]
    assert [first["gain"], first["gain_alone"]] == pytest.approx([3, 1], rel=0.01)
    assert [second["gain"], second["gain_alone"]] == pytest.approx([1, 0], abs=0.01)


def test_a_repair_that_gains_under_a_percent_is_not_named(clustersim):
    study = clustersim.json("explain", "-", input=single_gpus(8, "{from: node1/nic0, speed: 99.5%}") + ring(8))
    assert study["repairs"] == [] and study["bottleneck"] == "nic"


@pytest.mark.parametrize(
    "links, failures",
    [("{from: spine0}", ""), ("", "failures: {events: [{at: 0 s, link: {from: spine0}}]}\n")],
)
def test_a_dead_switch_is_named(clustersim, links, failures):
    fabric = "{kind: fat-tree, switch_ports: 4}"
    job = "jobs: {all: {kind: collective, op: all-to-all, size: 8 GB, gpus: 8}}\n"
    given = single_gpus(8, links, fabric) + job + failures
    [repair] = clustersim.json("explain", "-", input=given)["repairs"]
    assert "dead links of spine0" in repair["change"]
    assert repair["gain"] == gain_by_hand(clustersim, given, single_gpus(8, "", fabric) + job)


def training(more):
    work = "kind: training, model: llama-3.1-8b, gpus: 16, seq_len: 2048, batch_per_replica: 4, steps: 2"
    return f"jobs: {{t: {{{work}, {more}}}}}\n"


THIN = single_gpus(8, fabric="{kind: fat-tree, nodes_per_leaf: 4, uplinks: {count: 1, rate: 25 Gb/s}}")
TP8 = "parallel: {tensor: 8}"
STRAGGLER = TP8 + ", slow_gpus: [{gpu: 11, slowdown: 2}]"


@pytest.mark.parametrize(
    "given, repaired, kind, words",
    [
        (THIN + ring(4, "placement: {policy: spread}"), THIN + ring(4), "placement", "in place of spread"),
        (THIN + ring(4, "placement: {node_ids: [2, 3, 4, 5]}"), THIN + ring(4), "placement", "node_ids [2, 3, 4, 5]"),
        (dgx(8) + ring(8, "placement: {gpus_per_node: 1}"), dgx(8) + ring(8), "placement", "gpus_per_node 1"),
        (dgx(2) + training("parallel: {tensor: 8, order: [data]}"), dgx(2) + training(TP8), "rank_order", "order"),
        (dgx(2) + training(STRAGGLER), dgx(2) + training(TP8), "slow_gpu", "GPU 11"),
    ],
    ids=["spread", "node_ids", "gpus_per_node", "order", "slow_gpu"],
)
def test_a_jobs_own_fault_is_named_with_the_gain_of_mending_it_by_hand(clustersim, given, repaired, kind, words):
    study = clustersim.json("explain", "-", input=given)
    [repair] = study["repairs"]
    assert study["bottleneck"] == repair["kind"] == kind and words in repair["change"]
    assert repair["gain"] == gain_by_hand(clustersim, given, repaired)


def test_a_job_that_a_neighbour_pushes_across_leaves_is_moved(clustersim):
    given = THIN + ring(4).replace("{ar:", "{first: {kind: fixed, gpus: 2, duration: 1 min}, ar:")
    [repair] = clustersim.json("explain", "-", "--job", "ar", input=given)["repairs"]
    # Its ring leaves the uplink of 25 Gb/s, and runs at the NICs' 100.
    assert "for 'ar'" in repair["change"] and repair["gain"] == pytest.approx(3, rel=0.01)


def test_a_template_of_a_stream_is_repaired(clustersim):
    job = "{kind: collective, op: all-reduce, algorithm: ring, size: 8 GB, gpus: 4, placement: {policy: spread}}"
    load = "count: 2, arrival: {kind: closed, concurrency: 1}"
    stream = f"jobs: {{s: {{kind: stream, {load}, mix: {{sum: {{job: {job}}}}}}}}}\n"
    [repair] = clustersim.json("explain", "-", input=THIN + stream)["repairs"]
    assert "template 'sum'" in repair["change"] and repair["gain"] > 2.9


@pytest.mark.parametrize(
    "fabric, words",
    [("routing: ecmp", "leaving out fabric.routing"), ("technology: roce, switch: {ports: 8}", "queue_pairs 16")],
)
def test_collisions_are_mended_by_routing_that_the_switches_have(clustersim, fabric, words):
    cluster = single_gpus(16, fabric=f"{{kind: fat-tree, switch_ports: 8, {fabric}}}")
    job = "jobs: {all: {kind: collective, op: all-to-all, size: 8 GB, gpus: 16}}\n"
    [repair] = clustersim.json("explain", "-", input=cluster + job)["repairs"]
    assert repair["kind"] == "routing" and words in repair["change"]


def test_a_poor_layout_is_named_but_hardware_is_judged_on_the_written_one(clustersim):
    job = "model: llama-3.1-8b, gpus: 8, seq_len: 2048, global_batch: 8, steps: 2, parallel: {pipeline: 8}"
    scenario = dgx(1) + f"jobs: {{t: {{kind: training, {job}}}}}\n"
    study = clustersim.json("explain", "-", input=scenario)
    [repair] = study["repairs"]
    tuned = clustersim.json("tune", "-", input=scenario)
    most = tuned["given"]["step_time_s"] / tuned["layouts"][0]["step_time_s"] - 1
    assert repair["kind"] == "layout" and most / 2 < repair["gain"] < most * 1.01
    assert study["repaired_gain"] == 0 and study["bottleneck"] == study["upgrades"][0]["resource"]
