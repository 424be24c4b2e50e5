"""Under `torchext run`: puts the front end in place of torch.utils.cpp_extension's own."""

from typing import Any

from . import jit
from .build_ext import BuildExtension


def reroute(module: Any) -> None:
    module.BuildExtension = BuildExtension
    for name in ["load", "load_inline"]:
        ours = getattr(jit, name)
        ours.torchs_own = getattr(module, name)  # for what it hands over
        setattr(module, name, ours)
