"""Runs CMake and Ninja on targets."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Callable

import torch

from ._installation import prefix
from ._paths import plain_path
from ._target import Target

# CMake reads these from the environment once, and keeps them. A change needs a new build folder.
_SETTINGS = """CC CXX CUDACXX CUDAHOSTCXX CUDA_HOME CUDA_PATH
CUDAToolkit_ROOT CUDAARCHS TORCH_CUDA_ARCH_LIST TORCH_EXTENSION_CUDA TORCH_EXTENSION_LEAN_HEADERS
NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS CPATH CPLUS_INCLUDE_PATH"""
# CMake would take these too, where torch's build does not, or has them from setuptools already.
_IGNORED = {"CFLAGS", "CXXFLAGS", "CUDAFLAGS", "LDFLAGS", "CMAKE_BUILD_TYPE"}
TORCH_FOLDER = os.path.dirname(os.path.abspath(torch.__file__))


class BuildError(RuntimeError):
    pass


def is_supported() -> bool:
    return sys.platform == "linux" and not getattr(torch.version, "hip", None)


def circumstances() -> list[object]:
    """Besides the targets, all that decides a build: the fingerprint follows from these."""
    return [
        [str(torch.__version__), torch.version.cuda, torch.compiled_with_cxx11_abi()],
        [getattr(torch.version, "git_version", ""), TORCH_FOLDER, sys.executable, sys.version],
        [os.environ.get(name) for name in _SETTINGS.split()],
        # Another install of this package.
        [__file__, os.stat(__file__).st_mtime_ns],
    ]


def write_if_changed(path: Path, text: str) -> None:
    data = os.fsencode(text)
    if not path.exists() or path.read_bytes() != data:
        path.write_bytes(data)


def _program(name: str) -> str:
    """That which pip installed with this package, whether or not its environment is active."""
    return shutil.which(name, path=f"{prefix() / 'bin'}:{os.environ.get('PATH', '')}") or name


def _host_compiler(targets: list[Target]) -> str:
    """As torch has it: -ccbin, else CC."""
    flags = "\0".join(flag for target in targets for flag in target.flags["CUDA"])
    named = re.search(r"(?:^|\0)(?:-ccbin|--compiler-bindir)[=\0]([^\0]+)", flags)
    compiler = named[1] if named else os.environ.get("CC", "")
    return shutil.which(f"{compiler}/g++" if os.path.isdir(compiler) else compiler) or ""


class Build:
    def __init__(self, folder: Path, report: Callable[[str], object]) -> None:
        """`report` gets each line of the tools' output."""
        folder.mkdir(parents=True, exist_ok=True)
        self.source = Path(plain_path(folder))
        self.folder = self.source / "build"
        self.report = report

    def run(self, targets: list[Target], *settings: str, verbose: bool) -> list[Path]:
        """Build them in one graph, and return their files."""
        labels = [
            re.sub(r"\W", "_", f"{target.name}_{number}", flags=re.ASCII)
            for number, target in enumerate(targets, 1)
        ]
        self.folder.mkdir(exist_ok=True)
        text = "cmake_minimum_required(VERSION 3.25)\nproject(extensions CXX)\n"
        text += "find_package(TorchExtension REQUIRED COMPONENTS Python)\n"
        for label, target in zip(labels, targets):
            text += "\n" + target.cmake_text(label)
            # Written each time, so that each build links: a library that it names may have changed.
            (self.folder / f"{label}.link").write_bytes(os.fsencode(target.link_file_text()))
        write_if_changed(self.source / "CMakeLists.txt", text)

        if not any(target.uses_cuda() for target in targets):
            settings += ("-DTORCH_EXTENSION_CUDA=OFF",)
        elif host := _host_compiler(targets):
            settings += (f"-DCMAKE_CUDA_HOST_COMPILER={host}",)
        if any("-allow-unsupported-compiler" in " ".join(one.flags["CUDA"]) for one in targets):
            settings += ("-DCMAKE_CUDA_FLAGS=-allow-unsupported-compiler",)
        self._call(
            _program("cmake"),
            f"-S{self.source}",
            f"-B{self.folder}",
            "-GNinja",
            f"-DCMAKE_MAKE_PROGRAM={_program('ninja')}",
            f"-DTorchExtension_DIR={prefix() / 'share/cmake/TorchExtension'}",
            f"-DPython_EXECUTABLE={sys.executable}",
            f"-DTorch_ROOT={TORCH_FOLDER}",
            "-UTORCH_EXTENSION_CUDA",
            *settings,
        )
        self._call(_program("ninja"), "-C", str(self.folder), *["-v"] * verbose)
        return [self.folder / label / one.output_name() for label, one in zip(labels, targets)]

    def inputs(self) -> set[str]:
        """Every source and header of the objects that have been built."""
        command = [_program("ninja"), "-t", "deps"]
        output = subprocess.run(command, cwd=self.folder, capture_output=True).stdout
        lines = os.fsdecode(output).splitlines()
        return {os.path.join(self.folder, line[4:]) for line in lines if line.startswith("    ")}

    def _call(self, *command: str) -> None:
        lines = []
        env = {name: value for name, value in os.environ.items() if name not in _IGNORED}
        with subprocess.Popen(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as process:
            for line in process.stdout or []:
                lines.append(line)
                self.report(line)
        if process.returncode != 0:
            raise BuildError("".join(lines))
