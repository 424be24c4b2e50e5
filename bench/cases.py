"""What the benchmark builds, and the proof compiles with and without lean headers."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass, field
from pathlib import Path

INPUTS = Path(__file__).resolve().parent / "inputs"
DOWNLOADS = Path.home() / ".cache/torchextension/envs/sdists"


def download(requirement: str, downloads: Path, python: object = sys.executable) -> Path:
    """A project's sdist, fetched once. `python` needs torch, to run its setup.py."""
    place = downloads / requirement
    if not list(place.glob("*.tar.gz")):
        options = ["--quiet", "--no-deps", "--no-binary", ":all:", "--no-build-isolation"]
        pip = [str(python), "-m", "pip", "download", *options, "--dest", str(place)]
        subprocess.run([*pip, requirement], check=True)
    return next(place.glob("*.tar.gz"))


@dataclass
class Case:
    extensions: dict[str, list[str]]  # the sources of each
    is_module: bool = False
    architectures: str = "9.0"
    sdist: str = ""  # a requirement on PyPI, or nothing for the sources in inputs/
    cxx_flags: list[str] = field(default_factory=list)
    nvcc_flags: list[str] = field(default_factory=list)
    include_dirs: list[str] = field(default_factory=list)

    def copy_sources(self, folder: Path, downloads: Path, python: object = sys.executable) -> None:
        if not self.sdist:
            shutil.copytree(INPUTS, folder)
            return
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(download(self.sdist, downloads, python)) as archive:
            archive.extractall(folder.parent, filter="data")
            (folder.parent / archive.getnames()[0].split("/")[0]).rename(folder)

    def cmake_settings(self) -> str:
        """The flags, for every target that follows."""
        flags = {"CXX": ";".join(self.cxx_flags), "CUDA": ";".join(self.nvcc_flags)}
        options = [f'"$<$<COMPILE_LANGUAGE:{name}>:-O3;{text}>"' for name, text in flags.items()]
        return (
            f"add_compile_options({' '.join(options)})\n"
            f"include_directories({' '.join(self.include_dirs)})\n"
        )

    def cmake_calls(self) -> str:
        kind = "PYTHON_MODULE" if self.is_module else ""
        return self.cmake_settings() + "".join(
            f"torch_add_extension({name} {kind} SOURCES {' '.join(sources)})\n"
            for name, sources in self.extensions.items()
        )


SMALL = {
    "cpu-op": Case({"op": ["op.cpp"]}),
    "cuda-op": Case({"op": ["op.cpp", "op_cuda.cu"]}),
    "six-architectures": Case(
        {"op": ["op.cpp", "op_cuda.cu"]}, architectures="7.5 8.0 8.6 9.0 10.0 12.0"
    ),
    "module": Case({"module": ["module.cpp"]}, is_module=True),
}

# What another project builds after each of those.
NEXT = {
    "cpu-op": Case({"peaks": ["next_op.cpp"]}),
    "module": Case({"blend": ["next_module.cpp"]}, is_module=True),
}

REAL = {
    "torchsort": Case(
        {
            "isotonic_cpu": ["torchsort/isotonic_cpu.cpp"],
            "isotonic_cuda": ["torchsort/isotonic_cuda.cu"],
        },
        is_module=True,
        sdist="torchsort==0.1.10",
        cxx_flags=["-ffast-math"],
    ),
    "torch-scatter": Case(
        {
            "_version": ["csrc/version.cpp"],
            **{
                f"_{op}": [f"csrc/{op}.cpp", f"csrc/cpu/{op}_cpu.cpp", f"csrc/cuda/{op}_cuda.cu"]
                for op in ["scatter", "segment_coo", "segment_csr"]
            },
        },
        sdist="torch-scatter==2.1.2",
        cxx_flags=["-DWITH_CUDA"],
        nvcc_flags=["-DWITH_CUDA"],
        include_dirs=["csrc"],
    ),
    "causal-conv1d": Case(
        {
            "causal_conv1d_cuda": [
                f"csrc/causal_conv1d{name}" for name in [".cpp", "_fwd.cu", "_bwd.cu", "_update.cu"]
            ]
        },
        is_module=True,
        sdist="causal-conv1d==1.7.0",
        nvcc_flags=[
            "--expt-extended-lambda",
            "--use_fast_math",
            "-U__CUDA_NO_HALF_OPERATORS__",
            "-U__CUDA_NO_HALF_CONVERSIONS__",
            "-U__CUDA_NO_BFLOAT16_CONVERSIONS__",
        ],
    ),
    "torch-linear-assignment": Case(
        {
            "_backend": [
                f"src/torch_linear_assignment{name}" for name in ["_cuda.cpp", "_cuda_kernel.cu"]
            ]
        },
        is_module=True,
        sdist="torch-linear-assignment==0.0.6",
    ),
    "spatial-correlation-sampler": Case(
        {
            "sampler": [
                f"Correlation_Module/correlation{name}"
                for name in [".cpp", "_sampler.cpp", "_cuda_kernel.cu"]
            ]
        },
        is_module=True,
        sdist="spatial-correlation-sampler==0.5.0",
        cxx_flags=["-DUSE_CUDA", "-fopenmp"],
        nvcc_flags=["-DUSE_CUDA"],
    ),
}
