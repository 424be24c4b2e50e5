"""The ways of building a case. Each writes its files, and gives its cold and warm commands."""

from __future__ import annotations

import importlib.util
import sys
from pathlib import Path
from typing import Callable, List, Tuple

from cases import Case

Commands = List[List[str]]
Route = Callable[[Case, Path, Path], Tuple[Commands, Commands]]

ROOT = Path(__file__).resolve().parents[1]
PROJECT = "cmake_minimum_required(VERSION 4.4)\nproject(bench CXX)\n"
TORCHEXT_RUN = [str(Path(sys.executable).with_name("torchext")), "run", "--"]
BUILD = ["cmake", "--build", "build"]


def with_setup_py(
    case: Case, folder: Path, cxx: list[str], nvcc: list[str], *launcher: str
) -> tuple[Commands, Commands]:
    flags = {"cxx": [*cxx, *case.cxx_flags], "nvcc": [*nvcc, *case.nvcc_flags]}
    includes = [str(folder / name) for name in case.include_dirs]
    has_cuda = any(name.endswith(".cu") for names in case.extensions.values() for name in names)
    kind = "CUDAExtension" if has_cuda else "CppExtension"
    extensions = [
        f"{kind}({name!r}, {sources!r}, include_dirs={includes!r}, extra_compile_args={flags!r})"
        for name, sources in case.extensions.items()
    ]
    for name in ["pyproject.toml", "setup.cfg"]:
        (folder / name).unlink(missing_ok=True)
    (folder / "setup.py").write_text(
        "from setuptools import setup\nfrom torch.utils.cpp_extension import *\n"
        f"setup(name='bench', packages=[], ext_modules=[{', '.join(extensions)}],"
        " cmdclass={'build_ext': BuildExtension})\n"
    )
    command = [[*launcher, sys.executable, "setup.py", "build_ext", "--build-lib", "build"]]
    return command, command


def cpp_extension(case: Case, folder: Path, prefix: Path) -> tuple[Commands, Commands]:
    # -g0 undoes the -g of Python's own flags, which the CMake routes do not have.
    return with_setup_py(case, folder, ["-O3", "-g0"], ["-O3"])


def default_flags(case: Case, folder: Path, prefix: Path) -> tuple[Commands, Commands]:
    return with_setup_py(case, folder, [], [])


def front_end(case: Case, folder: Path, prefix: Path) -> tuple[Commands, Commands]:
    return with_setup_py(case, folder, [], [], *TORCHEXT_RUN)


def with_cmake(folder: Path, body: str, *options: str) -> tuple[Commands, Commands]:
    (folder / "CMakeLists.txt").write_text(PROJECT + body)
    return [
        ["cmake", "-G", "Ninja", "-B", "build", f"-DPython_EXECUTABLE={sys.executable}", *options],
        BUILD,
    ], [BUILD]


def find_package_torch(case: Case, folder: Path, prefix: Path) -> tuple[Commands, Commands]:
    spec = importlib.util.find_spec("torch")
    assert spec and spec.origin, "this interpreter has no torch"
    torch = Path(spec.origin).parent
    body = (
        "find_package(Python REQUIRED Interpreter Development.Module)\n"
        "find_package(Torch REQUIRED)\n" + case.cmake_settings()
    )
    for name, sources in case.extensions.items():
        body += (
            f"add_library({name} SHARED {' '.join(sources)})\n"
            f"target_compile_definitions({name} PRIVATE TORCH_EXTENSION_NAME={name})\n"
            f'target_link_libraries({name} torch Python::Module "{torch}/lib/libtorch_python.so")\n'
        )
    return with_cmake(folder, body, f"-DCMAKE_PREFIX_PATH={torch}")


def installed(case: Case, folder: Path, prefix: Path) -> tuple[Commands, Commands]:
    body = "find_package(TorchExtension REQUIRED)\n" + case.cmake_calls()
    return with_cmake(folder, body, f"-DTorchExtension_ROOT={prefix}")


def fetched(case: Case, folder: Path, prefix: Path) -> tuple[Commands, Commands]:
    body = (
        f'include(FetchContent)\nFetchContent_Declare(TorchExtension SOURCE_DIR "{ROOT}")\n'
        "FetchContent_MakeAvailable(TorchExtension)\nfind_package(TorchExtension REQUIRED)\n"
    )
    return with_cmake(folder, body + case.cmake_calls())


def pip(case: Case, folder: Path, prefix: Path) -> tuple[Commands, Commands]:
    installed(case, folder, prefix)
    (folder / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "torch_extension_cmake.backend"\n'
        '[project]\nname = "bench"\nversion = "1"\n'
    )
    command = [[sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "."]]
    return command, command


ROUTES: dict[str, Route] = {
    "cpp_extension": cpp_extension,
    "find_package(Torch)": find_package_torch,
    "TorchExtension": installed,
    "FetchContent": fetched,
    "setup.py": default_flags,
    "torchext run": front_end,
    "pip": pip,
}
