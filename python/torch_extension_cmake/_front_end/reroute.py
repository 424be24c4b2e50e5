"""Under `torchext run`: puts the front end in place of torch.utils.cpp_extension's own."""

from typing import Any

from . import cuda_home, jit
from .build_ext import BuildExtension


def reroute(module: Any) -> None:
    cuda_home.complete(module)
    module.BuildExtension = BuildExtension
    for name in ["load", "load_inline"]:
        ours = getattr(jit, name)
        ours.torchs_own = getattr(module, name)  # for what it hands over
        setattr(module, name, ours)
