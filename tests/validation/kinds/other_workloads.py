"""Vision, BERT, recommenders, diffusion, video and fine-tuning.

The sources say less than those of the other tables, so each guess at what ran is a rule here, made for all rows alike.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simulation import Settings, Simulation
from tables import Kind, Prediction, Row, cell_matches

# The table's name, the catalog's, and the figure that it counts towards. Other models are not in the catalog.
MODELS = {
    "ResNet-50*": ("resnet-50", "resnet"),
    "BERT-large*": ("bert-large", "bert"),
    "ViT-B/16*": ("vit-b-16", "vit"),
    "ViT-L/16": ("vit-l-16", "vit"),
    "DLRM large*": ("dlrm", "dlrm"),
    "SD 1.*": ("stable-diffusion-1.5", "stable_diffusion"),
    "SDXL*": ("sdxl", "sdxl"),
    "Wan2.1 T2V-1.3B*": ("wan-2.1-1.3b", "wan"),
    "Wan2.1 T2V-14B*": ("wan-2.1-14b", "wan"),
    "Llama 3.1 8B": ("llama-3.1-8b", "lora"),
    "Llama 3.1 70B": ("llama-3.1-70b", "lora"),
    "Llama 3.1 405B": ("llama-3.1-405b", "lora"),
    "Llama 3.2 3B": ("llama-3.2-3b", "lora"),
}
# The first match holds. A GPU named without its variant is the 80 GB SXM part.
GPUS = {
    "A100*PCIe": "a100-pcie-80gb",
    "A100*40GB": "a100-sxm-40gb",
    "*A100*": "a100-sxm-80gb",
    "H100*PCIe*": "h100-pcie",
    "*H100*": "h100-sxm",
    "*A6000": "rtx-a6000",
    "*4090": "rtx-4090",
    "*4080": "rtx-4080",
}
LONG_RUN = 1000  # denoising steps, so many that the text encoder and the decoder do not count


def model_of(row: Row) -> tuple[str, str]:
    return next((names for pattern, names in MODELS.items() if cell_matches(row["model"], pattern)), ("", ""))


def noted(row: Row, pattern: str) -> int | None:
    found = re.search(pattern, row["notes"] or "")
    return int(found[1]) if found else None


def denoising_steps(row: Row) -> int | None:
    return noted(row, r"(\d+) steps")


def measured(row: Row) -> dict[str, float]:
    """Rates in the table's own unit, but that a batch's time becomes samples a second."""
    figure = model_of(row)[1]
    if figure == "lora":
        if row["task"] == "full_finetune":  # these change the recipe row by row, in ways that have no key
            return {}
        # Its GB are GiB. On several GPUs the source does not say whose tokens it counts.
        return {"lora_memory": row["peak_memory_gb"] * 2**30} | ({"lora": row["value"]} if row["gpus"] == 1 else {})
    if not figure or (row["task"] == "inference" and row["gpus"] > 1):
        return {}
    if row["metric"].startswith("s per"):
        return {figure: row["batch_per_gpu"] / row["value"]} if denoising_steps(row) else {}
    return {figure: row["value"]}


def training(row: Row) -> Settings:
    batch = 1024 * int(row["batch_per_gpu"][:-1]) if isinstance(row["batch_per_gpu"], str) else row["batch_per_gpu"]
    settings = {
        "kind": "training", "gpus": row["gpus"], "steps": 10, "seq_len": row["seq_len"], "micro_batch": batch,
        "batch_per_replica": noted(row, r"accumulated batch/GPU (\d+)") or batch,
        "precision": "tf32" if row["precision"] == "tf32" else "bf16",
        "resolution": 384 if "384px" in row["model"] else None,
    }
    if row["source"] == "torchtune":
        # Its recipes recompute and keep 16-bit moments. Its chunked loss keeps the logits whole, as a fused one does.
        return settings | {
            "finetune": row["task"], "recompute": "full", "optimizer": "adam-bf16",
            "offload.activations": "cumulative" in row["notes"],
            "software.base": "pytorch-compiled", "loss": "fused",
        }
    if "SQuAD" in row["model"]:
        settings |= {"loss": "chunked"}  # the nearest to a head that has no logits over the vocabulary
    if "CUDA graphs" in (row["notes"] or ""):
        settings |= {"cuda_graphs": True, "software.step_overhead": 0}
    # NVIDIA's examples and XLA fuse operators. These BERTs are older than FlashAttention.
    software = "pytorch-eager" if row["source"] == "lambda" else "pytorch-compiled"
    return settings | {"software.base": software, "zero": 0, "flash_attention": False}


# These compilers fuse as TensorRT does, but keep cuDNN's convolutions.
CUDNN_ENGINE = {"base": "triton", "convolution_efficiency": None}


def inference(row: Row) -> Settings:
    compiled = re.match("torch.compile|stable-fast", row["notes"])
    settings = {
        "kind": "serving", "replicas": 1, "software": CUDNN_ENGINE if compiled else "pytorch-eager",
        "batching": "static", "max_batch": row["batch_per_gpu"], "requests.count": row["batch_per_gpu"],
        "requests.arrival.kind": "at-once", "requests.denoising_steps": denoising_steps(row),
    }
    return settings | ({"requests.denoising_steps": LONG_RUN} if row["metric"] == "denoising steps/s" else {})


def job(row: Row) -> Settings:
    return {"model": model_of(row)[0]} | (inference(row) if row["task"] == "inference" else training(row))


def summary_keys(row: Row) -> dict[str, str]:
    rate = "requests_per_s" if row["task"] == "inference" else "samples_per_s"
    keys = {"lora_memory": "allocated_bytes", "lora": "tokens_per_s"}
    return {figure: keys.get(figure, rate) for figure in measured(row)}


def with_cluster(row: Row) -> Row:
    """Servers of up to eight GPUs; more than one are DGX A100s."""
    gpu = next(name for pattern, name in GPUS.items() if cell_matches(row["gpu"], pattern))
    return row | {
        "gpu": gpu, "gpus_per_node": min(row["gpus"], 8), "interconnect": "nvswitch" if "sxm" in gpu else "pcie",
        "nics_per_node": 8 if row["gpus"] > 8 else None, "nic_gbps": 200, "fabric": "infiniband",
    }


def predict(program: Path, rows: Sequence[Row], calibration: str) -> list[Prediction]:
    simulation = Simulation(lambda row: max(int(row["gpus"]) // 8, 1), job, summary_keys)
    predictions = simulation(program, [with_cluster(row) for row in rows], calibration)
    return [
        replace(each, figures={figure: rate * LONG_RUN for figure, rate in each.figures.items()},
                intervals={figure: [end * LONG_RUN for end in ends] for figure, ends in each.intervals.items()})
        if row["metric"] == "denoising steps/s" else each
        for row, each in zip(rows, predictions)
    ]


KIND = Kind("other-workloads", measured, predict, is_rate=lambda row, figure: figure != "lora_memory")
