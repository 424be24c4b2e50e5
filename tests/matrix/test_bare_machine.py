"""A machine that has only torch: the system's toolkit is hidden, and toolkits come from real indexes."""

import functools
import re
import subprocess
from pathlib import Path

import pytest

from support import ENVS, ROOT, fingerprint, run, write
from support.docs import examples
from support.packaging import Environment

HIDE = """for toolkit in /usr/local/cuda-*; do mount -t tmpfs none "$toolkit"; done
for nvcc in /usr/local/bin/nvcc /usr/bin/nvcc; do [ ! -e $nvcc ] || mount --bind /dev/null $nvcc; done
unset LIBRARY_PATH; exec "$@"
"""
# For each: whether it builds CUDA code with no GPU in sight.
SDISTS = {
    "torchlpc==0.7.2": False,
    "torchmaxflow==0.0.7": False,
    "fastgeodis==1.0.5": True,
    "torchsort==0.1.10": True,
    "torch-discounted-cumsum==1.1.0": True,
    "spatial-correlation-sampler==0.5.0": True,
    "chamferdist==1.0.3": True,
    "torch-spline-conv==1.2.2": True,
    "inplace-abn==1.1.0": True,
    "pytorch-fast-transformers==0.4.0": True,
    "torch-cluster==1.6.3": True,
    "torch-scatter==2.1.2": True,
}
# Their Python code calls torch.jit.script, which torch 2.16 lacks.
USE_TORCHSCRIPT = ["torch-spline-conv==1.2.2"]

pytestmark = pytest.mark.skipif(
    subprocess.run(["sh", "-c", "unshare --mount true"], capture_output=True).returncode != 0,
    reason="hiding the toolkit needs a mount namespace",
)


class Machine(Environment):
    def __init__(self, folder, torch, package_wheel):
        super().__init__(folder / "env", ENVS / torch / "bin/python")
        self.folder = folder
        self.install("--ignore-installed", "pip", "pytest", package_wheel)

    def shell(self, *command, status=0, **settings):
        env = {
            **self.activated(),
            "XDG_CACHE_HOME": self.folder / "cache",
            "TORCH_NO_COMPILER_WRAPPER": 1,
            **settings,
        }
        return run(
            "unshare",
            "--mount",
            "sh",
            "-ec",
            HIDE,
            "sh",
            *command,
            cwd=self.folder,
            env=env,
            status=status,
        )

    def libraries(self):
        return set(self.site.rglob("*.so"))


ONE_GPU = {"TORCH_CUDA_ARCH_LIST": "9.0"}


@pytest.mark.parametrize("torch", ["pip-newest", "pip-2.11"])
def test_the_readmes_three_commands_build_the_cuda_kernel(tmp_path, package_wheel, torch):
    machine = Machine(tmp_path, torch, package_wheel)
    machine.shell("torchext", "toolkit", status=1)
    script = examples("README.md", "sh")[0].replace("/path/to/TorchExtension", str(package_wheel))
    assert " passed" in machine.shell("bash", "-ec", script)
    assert "sm_90" in fingerprint(machine.site / "myops/lib_C.so")["cuda"]["architectures"]
    assert not list(machine.site.glob("nvidia*"))


BUILDS = {
    "cmake": "cmake -B build -G Ninja && cmake --build build",
    "setup.py": "python setup.py build_ext",
    "jit": """python -c 'from torch_extension_cmake.cpp_extension import *; load("e", ["kernel.cu"], is_python_module=False)'""",
}


@pytest.mark.parametrize("torch", ["pip-2.5", "pip-2.11"])
def test_each_interface_names_the_command_and_then_finds_its_toolkit(
    tmp_path, package_wheel, torch
):
    machine = Machine(tmp_path, torch, package_wheel)
    write(tmp_path / "kernel.cu", "__global__ void kernel() {}\n")
    write(
        tmp_path / "CMakeLists.txt",
        "cmake_minimum_required(VERSION 4.4)\nproject(e CXX)\nfind_package(TorchExtension REQUIRED)\ntorch_add_extension(e SOURCES kernel.cu)\n",
    )
    setup = """from setuptools import setup
from torch_extension_cmake.cpp_extension import BuildExtension, CUDAExtension
setup(name="e", packages=[], ext_modules=[CUDAExtension("e", ["kernel.cu"], libraries=["cublas"])], cmdclass={"build_ext": BuildExtension})"""
    write(tmp_path / "setup.py", setup)
    commands = set()
    for build in BUILDS.values():
        end = machine.shell("sh", "-c", build, status=1, **ONE_GPU).splitlines()[-15:]
        commands.add(re.findall("Run: (.*)", "\n".join(end))[-1])
    assert not (tmp_path / "cache/torchextension/toolkits").exists()
    machine.shell("sh", "-c", commands.pop())
    for build in BUILDS.values():
        machine.shell("sh", "-c", build, **ONE_GPU)


def test_a_system_compiler_that_nvcc_rejects_is_replaced_from_conda(tmp_path, package_wheel):
    machine = Machine(tmp_path, "pip-2.5", package_wheel)
    (compiler,) = ENVS.glob("gcc-15/bin/*-linux-gnu-g++")
    folder = Path(
        machine.shell("torchext", "toolkit", "--install", CUDAHOSTCXX=compiler).splitlines()[-1]
    )
    assert list(folder.glob("bin/*-conda-linux-gnu-g++"))
    build = f"cmake -S '{ROOT}/examples/ops' -B build -G Ninja && cmake --build build && ctest --test-dir build -R load"
    assert "100% tests passed" in machine.shell("sh", "-c", build, CUDAHOSTCXX=compiler, **ONE_GPU)


def test_after_an_upgrade_of_torch_the_command_that_doctor_prints_mends_a_package(
    tmp_path, package_wheel
):
    machine = Machine(tmp_path, "pip-2.11", package_wheel)
    machine.shell("torchext", "install", "torchlpc==0.7.2")
    link = machine.site / "torch.pth"
    link.write_text(link.read_text().replace("pip-2.11", "pip-newest"))
    reference = ROOT / "tests/real/torchlpc/reference.py"
    machine.shell("python", reference, status=1)
    (command,) = re.findall(
        r"\((torchext install .*?)\)", machine.shell("torchext", "doctor", status=1)
    )
    machine.shell("sh", "-c", command)
    assert "matches on cpu" in machine.shell("python", reference)


@pytest.fixture(scope="module")
def machine_with(tmp_path_factory, package_wheel):
    return functools.cache(
        lambda torch: Machine(tmp_path_factory.mktemp("machine"), torch, package_wheel)
    )


@pytest.mark.parametrize("requirement", SDISTS)
def test_install_of_a_real_sdist(machine_with, requirement):
    shared_machine = machine_with("pip-2.11" if requirement in USE_TORCHSCRIPT else "pip-newest")
    before = shared_machine.libraries()
    shared_machine.shell("torchext", "install", requirement, **ONE_GPU)
    built = [fingerprint(path) for path in shared_machine.libraries() - before]
    assert (
        any(one and one["cuda"] and one["cuda"]["architectures"] for one in built)
        == SDISTS[requirement]
    )
    reference = ROOT / "tests/real" / requirement.partition("=")[0] / "reference.py"
    assert "matches on cpu" in shared_machine.shell("torchext", "run", "--", "python", reference)
    assert not list(shared_machine.site.glob("torch-[0-9]*"))
