"""Runs CMake and Ninja on targets."""

from __future__ import annotations

import dataclasses
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Callable

import torch

from .._installation import prefix
from .._tool import cause_in
from .paths import plain_path
from .target import Target
from .toolchain import compiler_settings, launcher_settings, native_processor, programs_found

# CMake reads these from the environment once, or the compilers do with no flag that shows it.
# A change needs a new build folder.
_SETTINGS = """CC CXX CUDACXX CUDAToolkit_ROOT CUDAARCHS TORCH_CUDA_ARCH_LIST TORCH_EXTENSION_CUDA
TORCH_EXTENSION_LEAN_HEADERS NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS CPATH CPLUS_INCLUDE_PATH
C_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH COMPILER_PATH GCC_EXEC_PREFIX SOURCE_DATE_EPOCH"""
# CMake would take these too, where torch's build does not, or has them in another way already.
_IGNORED = """CFLAGS CXXFLAGS CUDAFLAGS LDFLAGS CMAKE_BUILD_TYPE CUDA_HOME CUDA_PATH CUDAHOSTCXX"""
# In direct mode a compiler cache does not notice a new header that hides the one it remembers.
_NO_DIRECT_MODE = {"CCACHE_NODIRECT": "1", "SCCACHE_DIRECT": "false"}
TORCH_FOLDER = os.path.dirname(os.path.abspath(torch.__file__))


class BuildError(RuntimeError):
    def __init__(self, log: str, cause: str) -> None:
        """`cause` is the finding that the log should end with, or ""."""
        super().__init__(f"{log}\n{cause}" if cause else log)
        self.cause = cause


def is_supported() -> bool:
    return sys.platform == "linux" and not getattr(torch.version, "hip", None)


def circumstances(targets: list[Target]) -> list[object]:
    """Besides the targets and the files that they read, all that decides a build."""
    return [
        [compiler_settings(targets), programs_found(targets), native_processor(targets)],
        [str(torch.__version__), torch.version.cuda, torch.compiled_with_cxx11_abi()],
        [getattr(torch.version, "git_version", ""), sys.executable, sys.version],
        [TORCH_FOLDER, os.path.realpath(TORCH_FOLDER)],
        [os.environ.get(name) for name in _SETTINGS.split()],
        # Reinstalling this package invalidates the build.
        [__file__, os.stat(__file__).st_mtime_ns],
    ]


def write_if_changed(path: Path, text: str) -> None:
    data = os.fsencode(text)
    if not path.exists() or path.read_bytes() != data:
        path.write_bytes(data)


def _program(name: str) -> str:
    """That which pip installed with this package, whether or not its environment is active."""
    return shutil.which(name, path=f"{prefix() / 'bin'}:{os.environ.get('PATH', '')}") or name


def _labelled(targets: list[Target]) -> list[tuple[str, Target]]:
    return [
        (re.sub(r"\W", "_", f"{target.name}_{number}", flags=re.ASCII), target)
        for number, target in enumerate(targets, 1)
    ]


class Build:
    def __init__(self, folder: Path, report: Callable[[str], object], interface: str) -> None:
        """`report` gets each line of the tools' output. `interface` is setup.py or jit."""
        self.interface = interface
        folder.mkdir(parents=True, exist_ok=True)
        self.source = Path(plain_path(folder))
        self.folder = self.source / "build"
        self.report = report
        self.ninja = _program("ninja")
        self._own_paths = (f"{self.source}/", f"{self.source.resolve()}/")

    def holds(self, path: str) -> bool:
        """Whether the path and its real path are in the build's folder, which links to headers."""
        return f"{path}/".startswith(self._own_paths) and f"{os.path.realpath(path)}/".startswith(
            self._own_paths
        )

    def configure(self, targets: list[Target], settings: list[str]) -> None:
        """A relative source is one in the build's own folder."""
        self.folder.mkdir(exist_ok=True)
        text = "cmake_minimum_required(VERSION 4.4)\nproject(extensions CXX)\n"
        text += "find_package(TorchExtension REQUIRED COMPONENTS Python)\n"
        # torch's builder, too, lets the linker drop an archive's registrations. The audit warns.
        text += "set(TORCH_EXTENSION_ALLOW ops-missing)\n"
        for label, target in _labelled(targets):
            sources = [os.path.join(self.source, source) for source in target.sources]
            text += "\n" + dataclasses.replace(target, sources=sources).cmake_text(label)
            (self.folder / f"{label}.link").write_bytes(os.fsencode(target.link_file_text()))
        write_if_changed(self.source / "CMakeLists.txt", text)

        self._call(
            _program("cmake"),
            f"-S{self.source}",
            f"-B{self.folder}",
            "-GNinja",
            "-Wno-unused-cli",
            f"-DCMAKE_MAKE_PROGRAM={self.ninja}",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
            # Every build configures anyway, and Ninja would loop on a file from the future.
            "-DCMAKE_SUPPRESS_REGENERATION=ON",
            f"-DTorchExtension_DIR={prefix() / 'share/cmake/TorchExtension'}",
            f"-DPython_EXECUTABLE={sys.executable}",
            f"-DTorch_ROOT={TORCH_FOLDER}",
            *compiler_settings(targets),
            *launcher_settings(),
            *settings,
        )

    def compile_and_link(self, targets: list[Target], verbose: bool) -> list[Path]:
        """Build them in one graph, and return their files."""
        files = [self.folder / label / one.output_name() for label, one in _labelled(targets)]
        for file in [*files, *self.folder.glob("CMakeFiles/*/cmake_device_link.o")]:
            file.unlink(missing_ok=True)  # A library that it links may have changed.
        self._call(self.ninja, "-C", str(self.folder), *["-v"] * verbose)
        return files

    def _call(self, *command: str) -> None:
        lines = []
        env = {name: value for name, value in os.environ.items() if name not in _IGNORED.split()}
        env.update(_NO_DIRECT_MODE, TORCHEXT_INTERFACE=self.interface)
        with subprocess.Popen(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as process:
            for line in process.stdout or []:
                lines.append(line)
                self.report(line)
        if process.returncode != 0:
            raise BuildError("".join(lines), cause_in("".join(lines), env=env))
