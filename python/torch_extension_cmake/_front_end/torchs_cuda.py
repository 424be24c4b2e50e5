"""What torch's own builder takes from the process for CUDA, besides its arguments."""

from __future__ import annotations

import os
import re
import sys

import torch

from .._installation import rule
from .target import Target


def edits_to_common_nvcc_flags() -> list[str]:
    """Some scripts change that list of torch's, mostly to get CUDA's half operators back."""
    ours = rule("CUDA_FLAGS").split()
    module = sys.modules.get("torch.utils.cpp_extension")
    now = getattr(module, "COMMON_NVCC_FLAGS", ours)
    removed = [f"-U{flag[2:]}" for flag in ours if flag not in now and flag[:2] == "-D"]
    return removed + [flag for flag in now if flag not in ours]


def settings_for_visible_gpus(targets: list[Target]) -> list[str]:
    """If nothing names an architecture: these GPUs', up to the newest that torch knows."""
    flags = [" ".join(target.flags["CUDA"]) for target in targets if "CUDA" in target.languages()]
    if (
        os.environ.get("TORCH_CUDA_ARCH_LIST", "") not in ("", "native")
        or all(re.search(r"arch[= ]", text) for text in flags)
        or not torch.cuda.device_count()
    ):
        return []
    newest = max(int(re.sub(r"\D", "", code)) for code in torch.cuda.get_arch_list())
    found = map(torch.cuda.get_device_capability, range(torch.cuda.device_count()))
    gpus = sorted({min(gpu, divmod(newest, 10)) for gpu in found})
    return [f"-DTORCH_CUDA_ARCH_LIST={' '.join(f'{major}.{minor}' for major, minor in gpus)}+PTX"]
