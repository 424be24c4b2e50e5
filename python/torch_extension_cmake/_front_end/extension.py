"""Turns a setuptools extension into a target."""

from __future__ import annotations

import itertools
import os
import re
from pathlib import Path
from typing import Any

import torch
from torch.utils import cpp_extension as torchs

from .cmake import TORCH_FOLDER
from .mend import mend_flags
from .paths import anchored, plain_path
from .target import Target
from .torchs_cuda import edits_to_common_nvcc_flags

# What torch's constructors add, and the imported targets bring by themselves.
_CUDA_LIBRARIES = {"cudart", "c10_cuda", "torch_cuda"}
_LIBRARIES = {"c10", "torch", "torch_cpu", "torch_python", *_CUDA_LIBRARIES}
# sycl and hipcc serve sources that are never built here.
_FLAG_KEYS = {"cxx", "nvcc", "nvcc_dlink", "sycl", "hipcc"}


def _words(values: Any) -> list[str]:
    return [os.fspath(value) for value in values or []]


def _flags_of(command: list[str]) -> list[str]:
    return list(itertools.dropwhile(lambda word: not word.startswith("-"), command))


def uses_torch(extension: Any) -> bool:
    folders = map(os.path.abspath, extension.include_dirs)
    return "torch" in extension.libraries or f"{TORCH_FOLDER}/include" in folders


def links(extension: Any, other: Any) -> bool:
    """Whether `extension` may link the library that `other` builds."""
    name = re.escape(re.sub(r"^lib", "", other.name.rpartition(".")[2]))
    words = _words([*extension.libraries, *extension.extra_objects, *extension.extra_link_args])
    return any(re.search(rf"(^|-l|[/:])(lib)?{name}($|\.)", word) for word in words)


def _own_folders(folders: Any, uses_cuda: bool) -> list[str]:
    """The folders, without torch's and CUDA_HOME's, which find_package adds."""
    known = [
        f"{TORCH_FOLDER}/{one}" for one in ["include", "include/torch/csrc/api/include", "lib"]
    ]
    known += [f"{torchs.CUDA_HOME}/{one}" for one in ["include", "lib", "lib64"] if uses_cuda]
    return [
        one for one in _words(folders) if os.path.normpath(one) not in map(os.path.normpath, known)
    ]


def _behind_torchs_headers(flags: list[str]) -> list[str]:
    """torch's builder searches these folders after its own, but -I comes before our -isystem.

    That matters only to one that has a namesake of torch's, such as another pybind11. The others
    stay as they are, and keep their warnings.
    """
    torchs_names = set(os.listdir(f"{TORCH_FOLDER}/include"))

    def competes(folder: str) -> bool:
        is_own = os.path.isdir(folder) and os.path.realpath(folder) != "/usr/include"
        return is_own and not torchs_names.isdisjoint(os.listdir(folder))

    words = []
    for flag, following in zip(flags, [*flags[1:], ""]):
        moves = flag.startswith("-I") and competes(flag[2:] or following)
        words += ["-isystem", flag[2:]] if moves else [flag]
    return [word for word in words if word]


def _macro_flag(macro: tuple[Any, ...]) -> str:
    if len(macro) == 1:
        return f"-U{macro[0]}"
    return f"-D{macro[0]}" if macro[1] is None else f"-D{macro[0]}={macro[1]}"


def _past_nvcc(flag: str) -> str:
    """nvcc splits at commas and takes off a backslash, and its shell takes off another."""
    escapes = {",": r"\,", '"': r"\"", "\\": "\\" * 4, "$": r"\\$", "`": r"\\`"}
    # Projects that define a list for nvcc have escaped its commas already.
    return re.sub(r"\\,|.", lambda found: escapes.get(found[0], found[0]), flag)


def _take_version(target: Target, macro: str, shift: int) -> str:
    """The version in the user's own definition of a macro that a keyword defines. It is removed."""
    version = ""
    for flags in target.flags.values():
        for flag in list(flags):
            if found := re.fullmatch(rf"-D{macro}=(0x[0-9a-f]+)[ul]*", flag, re.IGNORECASE):
                number = int(found[1], 16) >> shift
                version = f"{number >> 8}.{number & 255}"
                flags.remove(flag)
    return version


def _promise_stable_abis(target: Target, extension: Any) -> None:
    """So that the fingerprint allows what the project means to allow."""
    if torch.__version__ >= "2.10" and (floor := _take_version(target, "TORCH_TARGET_VERSION", 48)):
        target.keywords += ["STABLE_ABI", floor]
    if not extension.py_limited_api or "torch_python" in extension.libraries:
        return
    if default := getattr(torchs, "min_supported_cpython", None):
        target.flags["CXX"].insert(0, f"-DPy_LIMITED_API={default}")
    floor = _take_version(target, "Py_LIMITED_API", 16)
    target.keywords += ["USE_SABI", floor or "3.9"]
    for flags in [] if floor else target.flags.values():
        flags.append("-UPy_LIMITED_API")  # torch 2.6 does not define it.


def _compile_flags(compiler: Any, given: dict[str, Any], uses_cuda: bool) -> dict[str, list[str]]:
    extra = given["extra_postargs"]
    extra = extra if isinstance(extra, dict) else {"cxx": extra, "nvcc": extra}
    if unknown := [key for key in extra if extra[key] and key not in _FLAG_KEYS]:
        raise ValueError(f"extra_compile_args takes cxx, nvcc and nvcc_dlink, but has {unknown[0]}")
    folders = _words([*given["include_dirs"], *compiler.include_dirs])
    torchs_place = [*map(os.path.abspath, folders), f"{TORCH_FOLDER}/include"].index(
        f"{TORCH_FOLDER}/include"
    )
    early, late = (
        [f"-I{plain_path(folder)}" for folder in _own_folders(part, uses_cuda)]
        for part in (folders[:torchs_place], folders[torchs_place:])
    )
    common = [_macro_flag(macro) for macro in [*given["macros"], *compiler.macros]]
    common += early + _behind_torchs_headers(late)
    common += ["-DTORCH_API_INCLUDE_EXTENSION_H", *["-g"] * bool(given["debug"])]
    own = {key: _behind_torchs_headers(anchored(_words(extra.get(key)))) for key in ["cxx", "nvcc"]}
    return {
        "CXX": _flags_of(compiler.compiler_so) + common + own["cxx"],
        "CUDA": [*map(_past_nvcc, common), *edits_to_common_nvcc_flags(), *own["nvcc"]],
    }


def _link_flags(compiler: Any, given: dict[str, Any], uses_cuda: bool) -> list[str]:
    def both(name: str) -> list[str]:
        return _words([*(given[name] or []), *getattr(compiler, name)])

    return [
        *anchored(_flags_of(compiler.linker_so)),
        *map(os.path.abspath, both("objects")),
        *[f"-L{os.path.abspath(one)}" for one in _own_folders(both("library_dirs"), uses_cuda)],
        *[word for one in both("runtime_library_dirs") for word in ["-Xlinker", f"-rpath={one}"]],
        *[f"-l{name}" for name in both("libraries") if name not in _LIBRARIES],
        *anchored(_words(given["extra_postargs"])),
    ]


def _device_link_flags(extra: Any) -> list[str] | None:
    if not isinstance(extra, dict) or "nvcc_dlink" not in extra:
        return None
    return [flag for flag in anchored(_words(extra["nvcc_dlink"])) if flag != "-dlink"]


def target_of(
    extension: Any, compiler: Any, compiled: dict[str, Any], linked: dict[str, Any]
) -> Target:
    """`compiled` and `linked` are what setuptools would pass to `compiler` for the two steps."""
    sources = [os.path.abspath(source) for source in compiled["sources"]]
    uses_cuda = bool(_CUDA_LIBRARIES.intersection(extension.libraries))
    target = Target(
        name=Path(linked["path"]).name.partition(".")[0],
        kind="either",
        sources=sources,
        flags=_compile_flags(compiler, compiled, uses_cuda),
        link_flags=_link_flags(compiler, linked, uses_cuda),
        links_cuda=uses_cuda,
        device_link_flags=_device_link_flags(extension.extra_compile_args),
    )
    _promise_stable_abis(target, extension)
    mend_flags(target)
    return target
