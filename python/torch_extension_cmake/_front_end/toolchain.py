"""The compilers, compiler cache and toolkit that torch's own builder would use."""

from __future__ import annotations

import os
import re
import shutil
import sys
from pathlib import Path

import torch

from .._compilers import host_compiler, split_command
from .target import Target

# What a compiler, or a script that stands for one, may go on to find on PATH.
_PROGRAMS = ["c++", "cc", "g++", "gcc", "clang++", "clang", "as", "ld"]


def _cxx() -> tuple[list[str], str, list[str]]:
    return split_command(os.environ.get("CXX") or "c++")


def _compiler_cache() -> list[str]:
    if torch.__version__ < "2.14" or os.environ.get("TORCH_NO_COMPILER_WRAPPER"):
        return []
    found = shutil.which("ccache") or shutil.which("sccache")
    return [os.path.abspath(found)] if found else []


def _host_compiler(targets: list[Target]) -> str:
    flags = "\0".join(flag for target in targets for flag in target.flags["CUDA"])
    named = re.search(r"(?:^|\0)(?:-ccbin|--compiler-bindir)[=\0]([^\0]+)", flags)
    return host_compiler(named[1] if named else "")


def cuda_home() -> str:
    """A script may have set it. Importing torch's module is too slow for a cached load."""
    for name in ["torch_extension_cmake.cpp_extension", "torch.utils.cpp_extension"]:
        if home := name in sys.modules and vars(sys.modules[name]).get("CUDA_HOME"):
            return os.path.abspath(str(home))
    nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    home = os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH")
    return os.path.abspath(home or os.path.dirname(os.path.dirname(nvcc)))


def compiler_settings(targets: list[Target]) -> list[str]:
    _, compiler, flags = _cxx()
    settings = [f"-DCMAKE_CXX_COMPILER={';'.join([compiler, *flags])}"]
    if not any(target.uses_cuda() for target in targets):
        return [*settings, "-DTORCH_EXTENSION_CUDA=OFF"]
    if not (os.environ.get("CUDACXX") or os.environ.get("CUDAToolkit_ROOT")):  # noqa: SIM112
        settings.append(f"-D_TORCHEXT_PREFERRED_NVCC={cuda_home()}/bin/nvcc")
    if host := _host_compiler(targets):
        settings.append(f"-DCMAKE_CUDA_HOST_COMPILER={host}")
    if any("-allow-unsupported-compiler" in " ".join(one.flags["CUDA"]) for one in targets):
        settings.append("-DCMAKE_CUDA_FLAGS=-allow-unsupported-compiler")
    return settings


def launcher_settings() -> list[str]:
    launchers = {"CXX": _cxx()[0] or _compiler_cache(), "CUDA": _compiler_cache()}
    variables = {f"CMAKE_{name}_COMPILER_LAUNCHER": words for name, words in launchers.items()}
    return [
        f"-D{name}={os.environ.get(name) or ';'.join(words)}" for name, words in variables.items()
    ]


def programs_found(targets: list[Target]) -> list[str]:
    """Where each name leads now. It changes with PATH, and with the links on the way."""
    launcher, compiler, _ = _cxx()
    names = [*launcher, compiler, split_command(os.environ.get("CC") or "cc")[1], *_PROGRAMS]
    if any(target.uses_cuda() for target in targets):
        names += [_host_compiler(targets), f"{cuda_home()}/bin/nvcc"]
    return [os.path.realpath(found) for found in map(shutil.which, names) if found]


def native_processor(targets: list[Target]) -> list[str]:
    """What -march=native means here. The machines of a cluster may share one cache."""
    flags = (flag for target in targets for words in target.flags.values() for flag in words)
    if not any(re.search(r"-m\w+=native", flag) for flag in [*flags, *_cxx()[2]]):
        return []
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    return re.findall(r"^(?:model name|flags|Features|CPU part)\s*:.*", first, re.M)
