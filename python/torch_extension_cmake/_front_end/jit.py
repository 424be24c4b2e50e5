"""`load` and `load_inline`, with torch's arguments."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import inspect
import json
import os
import re
import shlex
import shutil
import uuid
from pathlib import Path
from typing import Any, Callable, Sequence

import torch

from .cmake import TORCH_FOLDER, BuildError, circumstances, is_supported
from .jit_cache import Entry
from .jit_import import load_result
from .jit_limit import limit_in_bytes, trim
from .paths import anchored, cache_folder, digest, plain_path
from .target import Target, language_of
from .torchs_cuda import edits_to_common_nvcc_flags, settings_for_visible_gpus


def _as_list(value: Any) -> list[str]:
    return [os.fspath(one) for one in ([value] if isinstance(value, (str, Path)) else value or [])]


def _split(flag: str) -> list[str]:
    """torch hands these to a shell. A flag is split or unquoted only if it counts on that."""
    is_text = re.match(r"""-D[^= ]*=(?!\\"|'").*['"]""", flag)
    try:
        words = shlex.split(flag)
    except ValueError:
        return [flag]
    are_arguments = all(
        word.startswith("-") or re.fullmatch(r"--?[A-Za-z-]+", previous) or os.path.exists(word)
        for previous, word in zip(words, words[1:])
    )
    is_path = os.path.exists(re.sub(r"^-[IL]|^-.*[,=]", "", flag))
    return words if are_arguments and not is_text and not is_path else [flag]


def _flags(flags: Any) -> list[str]:
    return anchored([word for flag in _as_list(flags) for word in _split(flag.strip())])


def _hand_over(name: str, function: Any, arguments: dict[str, Any]) -> Any:
    """Defaults are left out, since an older torch lacks some of the parameters."""
    defaults = inspect.signature(function).parameters
    given = {key: value for key, value in arguments.items() if value is not defaults[key].default}
    torchs = getattr(importlib.import_module("torch.utils.cpp_extension"), name)
    return getattr(torchs, "torchs_own", torchs)(**given)


def _unoptimised_for_debugger(flags: list[str]) -> list[str]:
    """torch does not optimise. This package does, unless the flags show a wish to debug."""
    debugs = any(re.fullmatch(r"-[gG]|-g[23]|-ggdb\d?|--(device-)?debug", flag) for flag in flags)
    has_level = any(re.search(r"(^|[=,])(-O|--optimize)", flag) for flag in flags)
    return ["-O0", *flags] if debugs and not has_level else flags


def _target(arguments: dict[str, Any], files: list[str], texts: dict[str, str]) -> Target:
    name, is_module = arguments["name"], arguments["is_python_module"]
    is_program = arguments.get("is_standalone", False)
    if is_module and is_program:
        raise ValueError("is_standalone needs is_python_module=False")
    if not re.fullmatch(r"\w[\w-]*", name, re.ASCII):
        raise ValueError(f"{name!r} cannot name an extension: give an identifier")
    for file in files:
        if not os.path.isfile(file):
            raise FileNotFoundError(f"the source {file} of {name} does not exist")

    folders = _as_list(arguments["extra_include_paths"])
    folders += _as_list(texts and arguments["build_directory"])
    link_flags = _flags(arguments["extra_ldflags"])
    if torch.__version__ < "2.7":
        folders.append(f"{TORCH_FOLDER}/include/THC")
    if cudnn := os.environ.get("CUDNN_HOME") or os.environ.get("CUDNN_PATH"):
        folders.append(f"{cudnn}/include")
        link_flags.append(f"-L{cudnn}/lib64")
    includes = [f"-I{plain_path(folder)}" for folder in folders]
    uses_cuda = arguments["with_cuda"] or "CUDA" in map(language_of, [*files, *texts])
    if uses_cuda and os.environ.get("CUDA_INC_PATH", "") not in ("", "/usr/include"):
        includes += ["-isystem", plain_path(os.environ["CUDA_INC_PATH"])]
    cxx_flags = includes + _flags(arguments["extra_cflags"])
    cuda_flags = includes + edits_to_common_nvcc_flags() + _flags(arguments["extra_cuda_cflags"])
    return Target(
        name=name,
        kind="program" if is_program else "module" if is_module else "ops",
        sources=[*map(os.path.abspath, files), *texts],
        flags={
            "CXX": _unoptimised_for_debugger(cxx_flags),
            "CUDA": _unoptimised_for_debugger(cuda_flags),
        },
        link_flags=link_flags,
        links_cuda=bool(arguments["with_cuda"]),
    )


def _build_and_load(arguments: dict[str, Any], files: list[str], texts: dict[str, str]) -> Any:
    target = _target(arguments, files, texts)
    name, own_folder, is_program = (
        target.name,
        arguments["build_directory"],
        target.kind == "program",
    )
    settings = settings_for_visible_gpus([target])
    root = Path(os.environ.get("TORCH_EXTENSIONS_DIR") or cache_folder("jit")).absolute()
    key = digest([circumstances([target]), settings, dataclasses.asdict(target)])
    entry = Entry(Path(own_folder or root / name, key).absolute(), target, texts)
    result = entry.fresh_result()
    if not result:
        limit = limit_in_bytes()
        try:
            result = entry.build(settings, arguments["verbose"])
        except BuildError as error:
            raise RuntimeError(f"Error building extension '{name}':\n{error}") from None
        finally:
            trim([entry.folder.parent] if own_folder else root.glob("*"), entry.in_use, limit)
    if own_folder:
        _link_as(result, Path(own_folder, name if is_program else f"{name}.so"))
    return str(result) if is_program else load_result(result, name, target.kind == "module")


def _link_as(result: Path, path: Path) -> None:
    """Callers who name the folder may look there for the file that torch would have made."""
    if path.exists() and (path.samefile(result) or path.read_bytes() == result.read_bytes()):
        return
    draft = result.with_name(f"draft-{uuid.uuid4().hex}")
    try:
        os.link(result, draft)  # A copy would load as a second library.
    except OSError:  # as on SMB and many FUSE mounts
        shutil.copy(result, draft)
    draft.replace(path)


def _in_this_torchs_order(function: Callable[..., Any]) -> Callable[..., Any]:
    """torch 2.7 put its SYCL parameters between the others."""
    if torch.__version__ >= "2.7":
        return function
    names = [name for name in inspect.signature(function).parameters if "sycl" not in name]

    @functools.wraps(function)
    def call(*positional: Any, **named: Any) -> Any:
        return function(**dict(zip(names, positional)), **named)

    return call


@_in_this_torchs_order
def load(
    name: str,
    sources: str | Sequence[str],
    extra_cflags: Sequence[str] | None = None,
    extra_cuda_cflags: Sequence[str] | None = None,
    extra_sycl_cflags: Sequence[str] | None = None,
    extra_ldflags: Sequence[str] | None = None,
    extra_include_paths: Sequence[str] | None = None,
    build_directory: str | None = None,
    verbose: bool = False,
    with_cuda: bool | None = None,
    with_sycl: bool | None = None,
    is_python_module: bool = True,
    is_standalone: bool = False,
    keep_intermediates: bool = True,
) -> Any:
    """Build the files if need be, and return the module, or the path of the library or program."""
    arguments = dict(locals())
    files = _as_list(sources)
    if not is_supported() or with_sycl or any(file.endswith(".sycl") for file in files):
        return _hand_over("load", load, arguments)
    return _build_and_load(arguments, files, {})


def _bindings(functions: Any, translates_errors: bool, gil_not_used: bool) -> list[str]:
    if functions is None:
        return []
    if not isinstance(functions, dict):
        functions = {function: function for function in _as_list(functions)}
    wrap = "torch::wrap_pybind_function" if translates_errors else ""
    definitions = [
        f'  m.def("{name}", {wrap}({name}), {json.dumps(text, ensure_ascii=False)});'
        for name, text in functions.items()
    ]
    option = ", pybind11::mod_gil_not_used()" if gil_not_used else ""
    return [f"PYBIND11_MODULE(TORCH_EXTENSION_NAME, m{option}) {{", *definitions, "}"]


@_in_this_torchs_order
def load_inline(
    name: str,
    cpp_sources: str | Sequence[str],
    cuda_sources: str | Sequence[str] | None = None,
    sycl_sources: str | Sequence[str] | None = None,
    functions: str | Sequence[str] | dict[str, str] | None = None,
    extra_cflags: Sequence[str] | None = None,
    extra_cuda_cflags: Sequence[str] | None = None,
    extra_sycl_cflags: Sequence[str] | None = None,
    extra_ldflags: Sequence[str] | None = None,
    extra_include_paths: Sequence[str] | None = None,
    build_directory: str | None = None,
    verbose: bool = False,
    with_cuda: bool | None = None,
    with_sycl: bool | None = None,
    is_python_module: bool = True,
    with_pytorch_error_handling: bool = True,
    keep_intermediates: bool = True,
    use_pch: bool = False,
    no_implicit_headers: bool = False,
    gil_not_used: bool = False,
) -> Any:
    """`load` for sources that are given as text. Headers are precompiled whatever use_pch says."""
    arguments = dict(locals())
    if not is_supported() or with_sycl or sycl_sources:
        return _hand_over("load_inline", load_inline, arguments)

    def text(headers: list[str], parts: list[str]) -> str:
        includes = [f"#include <{header}>" for header in headers if not no_implicit_headers]
        return "\n".join([*includes, *parts, ""])

    bindings = _bindings(functions, with_pytorch_error_handling, gil_not_used)
    texts = {"main.cpp": text(["torch/extension.h"], _as_list(cpp_sources) + bindings)}
    if cuda_sources:
        headers = ["torch/types.h", "cuda.h", "cuda_runtime.h"]
        texts["cuda.cu"] = text(headers, _as_list(cuda_sources))
    return _build_and_load(arguments, [], texts)
