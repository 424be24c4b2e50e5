"""A stand-in for torch.utils.cpp_extension that builds through torch_add_extension."""

from __future__ import annotations

import importlib
from typing import Any

from ._front_end import cuda_home
from ._front_end.jit import load, load_inline

__all__ = [  # noqa: F822 (from __getattr__)
    "CUDA_HOME",
    "BuildExtension",
    "CUDAExtension",
    "CppExtension",
    "include_paths",
    "library_paths",
    "load",
    "load_inline",
]


def __getattr__(name: str) -> Any:
    """The rest needs torch's module, which imports setuptools: too slow for a cached load."""
    if name.startswith("__"):
        raise AttributeError(name)
    torchs = importlib.import_module("torch.utils.cpp_extension")
    cuda_home.complete(torchs)
    if name == "BuildExtension":
        from ._front_end.build_ext import BuildExtension

        return BuildExtension
    return getattr(torchs, name)
