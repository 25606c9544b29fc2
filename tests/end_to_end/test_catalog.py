"""Every entry of the catalog says where its figures come from, and runs."""

import json
import re

import jsonschema
import pytest
import yaml
from conftest import ROOT

DATE = r"[A-Z][a-z]+ 20\d\d"
SMALL_SERVICE = {
    "kind": "serving",
    "model": "llama-3.2-1b",
    "requests": {"count": 2, "arrival": {"kind": "closed", "concurrency": 1}, "input_tokens": 500, "output_tokens": 8},
}


def names(kind):
    return sorted(path.stem for path in (ROOT / "scenarios/catalog" / kind).glob("*.yaml"))


def entry(clustersim, kind, name):
    return yaml.safe_load(clustersim("catalog", kind, name).stdout)


def sentence(text, label):
    """What follows `label:` in an entry's source."""
    found = re.search(rf"\b{label}: (.*?)\.(?: [A-Z]|$)", text.strip())
    assert found, f"no '{label}:' in: {text}"
    return found[1]


def one_card(gpu):
    return {"gpu": gpu, "gpus": 1, "interconnect": "pcie"}


def scenario(server, job, count=1):
    return json.dumps({"cluster": {"nodes": {"all": {"server": server, "count": count}}}, "jobs": {"job": job}})


def test_has_the_hardware_and_models_of_2026():
    gpus = "b300 gb300 h200-nvl h800 h20 l4 l20 t4 v100-sxm-32gb rtx-5090 rtx-3090 mi355x"
    servers = "dgx-b300 hgx-h200 hgx-b200 gb300-nvl72-tray oam-8x-mi325x oam-8x-mi355x pcie-8x-rtx-pro-6000"
    for kind, wanted in {"gpus": gpus, "servers": servers, "models": "gpt-oss-120b gpt-oss-20b kimi-k2"}.items():
        assert set(wanted.split()) <= set(names(kind))


@pytest.mark.parametrize("name", names("gpus"))
def test_a_gpu_has_a_dated_price_and_rent(clustersim, name):
    gpu = entry(clustersim, "gpus", name)
    assert float(gpu["price"].split()[0]) > 0 and float(gpu["rental_price"].split()[0]) > 0
    for label in ["Price", "Rent"]:
        assert re.search(rf"(an estimate|list price in \S+/\S+).* {DATE}", sentence(gpu["source"], label))


@pytest.mark.parametrize("name", names("gpus"))
def test_a_gpu_has_a_little_less_memory_than_its_nominal_size(clustersim, name):
    gpu = entry(clustersim, "gpus", name)
    nominal = int(re.search(r"(\d+) GB", gpu["description"])[1])
    assert 0.9 * nominal < float(gpu["memory"].removesuffix(" GiB")) <= nominal
    assert re.search("PyTorch|an estimate", sentence(gpu["source"], "Memory"))


@pytest.mark.parametrize("name", names("servers"))
def test_a_server_quotes_the_price_and_rent_of_its_parts(clustersim, name):
    server = entry(clustersim, "servers", name)
    price = re.match(rf"about ([\d,]+) USD, an estimate of {DATE}", sentence(server["source"], "Price"))
    rent = re.match(rf"([\d.]+) USD/h, an estimate of {DATE}", sentence(server["source"], "Rent"))
    summary = clustersim.json("run", "-", input=scenario(name, {"kind": "fixed", "gpus": 1, "duration": "1 s"}))
    group = summary["site"]["groups"]["all"]
    assert float(price[1].replace(",", "")) == pytest.approx(group["server_price"], abs=500)
    gpu_rent = float(entry(clustersim, "gpus", server["gpu"])["rental_price"].removesuffix(" USD/h"))
    assert float(rent[1]) == pytest.approx(server["gpus"] * gpu_rent)
    assert sentence(server["source"], "Height") and group["rack_units"] == server["rack_units"]


@pytest.mark.parametrize("name, height", {"dgx-a100": 6, "dgx-h100": 8, "dgx-b200": 10, "dgx-b300": 10}.items())
def test_a_dgx_has_its_advertised_height(clustersim, name, height):
    assert entry(clustersim, "servers", name)["rack_units"] == height


@pytest.mark.parametrize("name", names("architectures"))
def test_no_architecture_runs_at_the_roofline(clustersim, name):
    server = one_card({"base": "l4", "architecture": name})
    resolved = clustersim.json("check", "-", input=scenario(server, SMALL_SERVICE))
    constants = resolved["cluster"]["nodes"]["all"]["server"]["gpu"]["architecture"]
    assert all(constants[f"{kernel}_efficiency"] < 1 for kernel in ["attention", "memory", "kv_cache", "convolution"])
    assert "generic" in resolved["jobs"]["job"]["software"]["architectures"]


@pytest.mark.parametrize("name", names("gpus"))
def test_a_gpu_serves_a_small_model(clustersim, name):
    summary = clustersim.json("run", "-", input=scenario(one_card(name), SMALL_SERVICE))
    assert summary["jobs"]["job"]["tpot_s"]["mean"] > 0


@pytest.mark.parametrize("name", names("servers"))
def test_two_servers_train_a_small_model(clustersim, name):
    gpus = 2 * entry(clustersim, "servers", name)["gpus"]
    job = {"kind": "training", "model": "llama-3.2-1b", "gpus": gpus, "seq_len": 512, "global_batch": gpus, "steps": 1}
    assert clustersim.json("run", "-", input=scenario(name, job, count=2))["jobs"]["job"]["step_time_s"] > 0


@pytest.mark.parametrize("model, gpus", {"gpt-oss-20b": 1, "gpt-oss-120b": 1, "kimi-k2": 8}.items())
def test_a_b300_server_serves_a_large_mixture_of_experts(clustersim, model, gpus):
    job = SMALL_SERVICE | {"model": model, "parallel": {"tensor": gpus}, "precision": {"weights": "fp8"}}
    assert clustersim.json("run", "-", input=scenario("dgx-b300", job))["jobs"]["job"]["tpot_s"]["mean"] > 0


def test_an_rtx_5090_decodes_at_most_as_fast_as_it_reads_the_weights(clustersim):
    requests = SMALL_SERVICE["requests"] | {"count": 20, "output_tokens": 100}
    job = SMALL_SERVICE | {"model": "llama-3.1-8b", "requests": requests}
    reading = 2 * 7.5e9 / 1792e9  # all weights but the input embedding
    tpot = clustersim.json("run", "-", input=scenario(one_card("rtx-5090"), job))["jobs"]["job"]["tpot_s"]["mean"]
    assert reading < tpot < 1.6 * reading


@pytest.mark.parametrize("gpu", ["t4", "v100-sxm-32gb"])
def test_a_gpu_without_bf16_times_it_as_fp16_and_only_unpacks_fp8(clustersim, gpu):
    def serving(precision):
        return scenario(one_card(gpu), SMALL_SERVICE | {"precision": {"weights": precision}})

    bf16, fp16 = (clustersim.json("run", "-", input=serving(each))["jobs"]["job"] for each in ["bf16", "fp16"])
    assert bf16["tpot_s"] == fp16["tpot_s"]
    fp8 = clustersim.json("run", "-", input=serving("fp8"))["jobs"]["job"]
    assert fp16["tpot_s"]["mean"] / 2 < fp8["tpot_s"]["mean"] < fp16["tpot_s"]["mean"]


def in_case(spell):
    """A scenario that names an entry of every kind."""
    server = {"base": spell("dgx-h100"), "cpu": spell("epyc-9654"), "nics": {"base": spell("connectx-7"), "count": 8},
              "gpu": {"base": [spell("h100-sxm")], "architecture": spell("hopper")}}
    fabric = {"technology": spell("roce"), "switch": spell("sn5600")}
    software = {"base": spell("megatron-core"), "architectures": {spell("hopper"): {"gemm_speed": 0.5}}}
    model = spell("llama-3.2-1b")
    jobs = {"train": {"kind": "training", "model": model, "software": software, "gpus": 8, "global_batch": 8,
                      "seq_len": 512, "steps": 2},
            "serve": {**SMALL_SERVICE, "model": model, "software": spell("sglang")}}
    return json.dumps({"cluster": {"nodes": {"all": {"server": server, "count": 2}}, "fabric": fabric},
                       "collectives": spell("nccl"), "jobs": jobs})


@pytest.mark.parametrize("spell", [str.upper, str.title])
def test_names_are_accepted_in_any_letter_case(clustersim, spell):
    def results(spell):
        run = clustersim.json("run", "-", "--set", f"cluster.nodes.all.server.cpu={spell('xeon-8570')}",
                              input=in_case(spell))
        return run["jobs"], run["cluster"], clustersim("check", "-", input=in_case(spell)).stdout

    assert results(spell) == results(str.lower)
    jsonschema.validate(json.loads(in_case(spell)), json.loads(clustersim("schema").stdout))


@pytest.mark.parametrize(
    "command",
    [
        "catalog {dgx-h100}",
        "catalog {gpus} {h100-sxm}",
        "import - --server {dgx-h200} --gpu {h100-sxm}",
        "choose --serve {llama-3.2-1b} --gpu {l4} --server {pcie-4x-a100} --max-gpus 4",
    ],
)
def test_commands_take_names_in_any_letter_case(clustersim, command):
    def output(spell):
        words = re.sub(r"{(.*?)}", lambda name: spell(name[1]), command).split()
        return clustersim(*words, input="SwitchName=a Nodes=n[1-2]\n").stdout

    assert output(str.upper) == output(str.lower)


def test_a_calibration_names_entries_in_any_letter_case(clustersim, tmp_path):
    def time(constants, status=0):
        (tmp_path / "fit.yaml").write_text(f"links: {{{constants}}}")
        text = scenario("DGX-H100", {"kind": "collective", "op": "all-reduce", "size": "1 GB", "gpus": 16}, 2)
        done = clustersim("run", "-", "--json", "--set", "simulation.calibration=fit.yaml", input=text, status=status)
        return done.stderr if status else json.loads(done.stdout)["jobs"]["job"]["time_s"]

    assert time("InfiniBand: {efficiency: 0.1}") == time("infiniband: {efficiency: 0.1}") > 2 * time("")
    assert "given twice" in time("InfiniBand: {efficiency: 0.1}, infiniband: {efficiency: 0.2}", status=2)
